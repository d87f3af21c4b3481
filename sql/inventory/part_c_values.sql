-- Part C: the values of enum properties. Every row is counted; only some values are named.
enum_values AS (
  SELECT day, event, source, app_version, scope, property, value, other_values, row_count,
         CASE WHEN allowed_as IS NOT NULL THEN allowed_as
              WHEN {{ personal.is_harmless('value', 'value') | indent(19) }} THEN 'other'
              ELSE 'redacted' END AS standing,
         SUM(row_count) OVER (PARTITION BY day, event, scope, property, value) AS value_rows
  FROM property_rows
  WHERE other_values IS NOT NULL AND is_present AND value_type NOT IN ('array', 'object')
),

ranked_values AS (
  SELECT *, DENSE_RANK() OVER (PARTITION BY day, event, scope, property, standing ORDER BY value_rows DESC, value) AS place
  FROM enum_values
),

-- Among many values a rare one is likely to be someone's own words, so it stays in the tail.
labelled_values AS (
  SELECT day, event, source, app_version, scope, property, value, row_count,
         CASE WHEN standing <> 'other' THEN standing
              WHEN other_values = 'withheld' OR place > {{ caps.top_values }} THEN 'tail'
              WHEN value_rows < {{ caps.rare_rows }}
                   AND MAX(place) OVER (PARTITION BY day, event, scope, property, standing) > {{ caps.top_values }} THEN 'tail'
              ELSE 'other' END AS label
  FROM ranked_values
),

part_values AS (
  SELECT day, event, source, CASE WHEN label <> 'allowed' THEN app_version END AS app_version, scope, property, label,
         CASE label WHEN 'allowed' THEN value WHEN 'other' THEN SUBSTR(value, 1, 100) END AS value,
         SUM(row_count) AS row_count
  FROM labelled_values
  GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
)
