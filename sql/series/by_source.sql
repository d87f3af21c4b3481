{# The stored rows that are `kept`, for the whole event, and again for each `segment` of an event with several sources. #}
several_sources AS (
  SELECT event FROM detailed WHERE part = 'events' GROUP BY event HAVING COUNT(DISTINCT source) > 1
),

by_source AS MATERIALIZED (
  SELECT part, day, event, COALESCE(scope, 'event') AS dimension, property, segment, value_form, value_size,
         SUM(row_count) AS row_count,
         -- Two rows share a value by chance.
         CASE WHEN SUM(top_rows) > 2 THEN SUM(top_rows) ELSE 0 END AS top_rows
  FROM (
    SELECT * EXCLUDE (dimension, segment),
           unnest(CASE WHEN source <> '' AND event IN (FROM several_sources) THEN ['', source] ELSE [''] END) AS segment
    FROM detailed
    WHERE property <> '' AND {{ kept }}
  )
  GROUP BY ALL
)
