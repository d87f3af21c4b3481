-- Part C: the values of enum properties. Every row is counted; only some values are named.
enum_values AS (
  SELECT day, event, source, app_version, scope, judged_as AS property, value, row_count,
         COALESCE(value_status, 'outside') AS value_status,
         CASE WHEN value_status IS NULL AND other_values = 'named'
              THEN {{ quoting.is_named('value') | indent(19) }}
              ELSE FALSE END AS may_be_named,
         SUM(row_count) OVER (PARTITION BY day, event, scope, judged_as, value) AS value_rows
  FROM property_rows
  WHERE other_values IS NOT NULL AND judged_as IS NOT NULL
),

ranked_values AS (
  SELECT *, DENSE_RANK() OVER (PARTITION BY day, event, scope, property, may_be_named ORDER BY value_rows DESC, value) AS place
  FROM enum_values
),

-- Among many values a rare one is likely to be free text, so it is not named.
named_values AS (
  SELECT day, event, source, scope, property, value_status, row_count,
         CASE WHEN value_status <> 'allowed' THEN app_version END AS app_version,
         CASE WHEN value_status = 'allowed' THEN value
              WHEN NOT may_be_named OR place > {{ caps.top_values }} THEN NULL
              WHEN value_rows >= {{ caps.rare_rows }}
                   OR MAX(place) OVER (PARTITION BY day, event, scope, property, may_be_named) <= {{ caps.top_values }}
              THEN SUBSTR(value, 1, 100) END AS value
  FROM ranked_values
),

part_values AS (
  SELECT day, event, source, app_version, scope, property, value_status, value, value_status <> 'allowed' AS is_tallied,
         SUM(row_count) AS row_count
  FROM named_values
  GROUP BY day, event, source, app_version, scope, property, value_status, value
)
