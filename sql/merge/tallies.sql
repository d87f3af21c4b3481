-- Each count that a finding may rest on, cut three ways: by day, by source and by app version.
WITH {% include 'merge/days.sql' %},

{% include 'merge/personal_rows.sql' %},

-- Few keys are on more than one day, and only they need sorting.
recurring AS MATERIALIZED (
  SELECT key_hash FROM detailed WHERE part = 'keys' AND key_hash IS NOT NULL GROUP BY key_hash HAVING COUNT(*) > 1
),

-- A key's first occurrence is no repeat, and neither is a message that came again on a later day.
key_days AS (
  SELECT day, event, source, row_count, name_count, FALSE AS is_capped,
         day = MIN(day) OVER (PARTITION BY event, key_hash) AS is_first,
         message_hash IS NOT NULL AND day > MIN(day) OVER (PARTITION BY event, key_hash, message_hash) AS is_retry,
         source = 'several' OR source <> FIRST_VALUE(source) OVER (PARTITION BY event, key_hash ORDER BY day) AS is_across
  FROM detailed SEMI JOIN recurring USING (key_hash)
  WHERE part = 'keys'
  UNION ALL
  SELECT day, event, source, SUM(row_count), SUM(name_count), key_hash IS NULL AS is_capped,
         TRUE AS is_first, FALSE AS is_retry, source = 'several' AS is_across
  FROM detailed ANTI JOIN recurring USING (key_hash)
  WHERE part = 'keys'
  GROUP BY day, event, source, is_capped
),

counts AS (
  -- Days before the window are read without versions, so those that were stored with them lose them.
  SELECT CASE WHEN day < {{ sql.date(period.start) }} THEN 'earlier' ELSE 'rows' END AS kind, event,
         NULL AS scope, NULL AS property, source AS label, day, source,
         CASE WHEN day >= {{ sql.date(detail_start) }} THEN app_version END AS app_version, row_count
  FROM stored WHERE part = 'events'
  UNION ALL
  SELECT 'crowded', event, NULL, NULL, NULL, day, source, app_version, crowded_rows
  FROM period WHERE part = 'events'
  UNION ALL
  SELECT part, event, scope, property,
         CASE WHEN part = 'gaps' THEN source WHEN part IN ('identifiers', 'nested_keys') OR label = 'unknown' THEN label END,
         day, source, app_version, row_count
  FROM period
  -- A filter on one column runs inside the scan, and these two drop most rows.
  WHERE COALESCE(is_defect, TRUE) AND COALESCE(label, '') <> 'allowed'
    AND (part IN ('transport', 'gaps', 'nested_keys', 'values') OR (part = 'types' AND is_defect)
         OR (part = 'identifiers' AND (scope <> 'identity' OR label <> 'fine')))
  UNION ALL
  SELECT part, event, scope, property, NULL, day, source, app_version, row_count FROM personal_rows
  UNION ALL
  SELECT one.kind, event, NULL, NULL, NULL, day, NULLIF(source, 'several'), NULL, one.row_count
  FROM (
    SELECT day, event, source, row_count - is_retry::INTEGER AS occurrences,
           occurrences - CASE WHEN is_first THEN name_count ELSE 0 END AS repeats,
           unnest([{kind: 'occurrences', row_count: occurrences},
                   {kind: 'repeats', row_count: repeats},
                   {kind: 'across_sources', row_count: CASE WHEN is_across THEN repeats END},
                   {kind: 'capped', row_count: CASE WHEN is_capped THEN occurrences END},
                   {kind: 'transport', row_count: is_retry::INTEGER}]) AS one
    FROM key_days WHERE day >= {{ sql.date(period.start) }}
  )
),

cuts AS (
  SELECT kind, event, scope, property, label, day, source, app_version, SUM(row_count)::BIGINT AS row_count
  FROM (
    SELECT * REPLACE (COALESCE(source, '') AS source, COALESCE(app_version, '') AS app_version)
    FROM counts WHERE row_count > 0
  )
  GROUP BY kind, event, scope, property, label, GROUPING SETS (day, source, app_version)
)

SELECT kind, event, scope, property, label,
       list({{ sql.date(period.end) }} - day ORDER BY day) FILTER (day IS NOT NULL) AS days_ago,
       list(row_count ORDER BY day) FILTER (day IS NOT NULL) AS day_rows,
       list((source, row_count) ORDER BY source) FILTER (source IS NOT NULL) AS sources,
       list((app_version, row_count) ORDER BY app_version) FILTER (app_version IS NOT NULL) AS versions
FROM cuts
GROUP BY ALL
ORDER BY event, kind, scope, property, label
