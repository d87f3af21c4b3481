-- The counts that are needed only as a period's total.
WITH {% include 'merge/days.sql' %},

{% include 'merge/personal_rows.sql' %},

totals AS MATERIALIZED (
  SELECT part AS kind, event, scope, property, label, value, SUM(row_count)::BIGINT AS total,
         MIN(day) AS first_day, MAX(day) AS last_day
  FROM period
  WHERE (part = 'types' AND property <> '') OR (part = 'values' AND label IN ('allowed', 'other'))
  GROUP BY part, event, scope, property, label, value
)

SELECT * FROM totals WHERE label <> 'other'
UNION ALL BY NAME
-- Values that were few on each day can be many in a period, and then the rare ones go unnamed too.
SELECT * FROM totals WHERE label = 'other'
QUALIFY total >= {{ caps.rare_rows }} OR COUNT(*) OVER (PARTITION BY event, scope, property) <= {{ caps.top_values }}
UNION ALL BY NAME
SELECT part AS kind, event, scope, property, label FROM personal_rows GROUP BY ALL
UNION ALL BY NAME
SELECT scope AS kind, event, source AS label, SUM(row_count)::BIGINT AS total
FROM period WHERE part = 'types' AND scope IN ('item', 'unread') AND property = '' GROUP BY ALL
UNION ALL BY NAME
SELECT 'most_parameters' AS kind, event, MAX(most_parameters) AS total
FROM period WHERE part = 'events' AND most_parameters IS NOT NULL GROUP BY ALL
UNION ALL BY NAME
SELECT part AS kind, event, property, label,
       GREATEST(MAX(name_count) FILTER (day >= {{ sql.date(period.start) }}),
                COUNT(DISTINCT key_hash) FILTER (day >= {{ sql.date(period.start) }})) AS total
FROM stored WHERE name_count > 0 AND part IN ('event_names', 'property_names') GROUP BY ALL
ORDER BY event, kind, scope, property, label, value
