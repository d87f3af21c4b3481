{% from 'series/early_days.sql' import is_early %}
{% set kept = "(part = 'item_sums' OR (part = 'forms' AND value_form IN ('positive', 'negative', 'zero', 'not a number')))" %}
-- MON-02: rows by what is odd about their amount. `dimension` is the property's scope.
WITH {% include 'merge/days.sql' %},

{% include 'series/by_source.sql' %},

-- The sizes below which a fifth, a half and four fifths of the rows lie on a typical early day.
usual_sizes AS (
  SELECT part, event, dimension, property, segment, median(low) AS low, median(middle) AS middle, median(high) AS high
  FROM (
    SELECT part, day, event, dimension, property, segment, MIN(value_size) FILTER (reached >= 0.2) AS low,
           MIN(value_size) FILTER (reached >= 0.5) AS middle, MIN(value_size) FILTER (reached >= 0.8) AS high
    FROM (
      SELECT *, SUM(row_count) OVER (one_day ORDER BY value_size) / SUM(row_count) OVER one_day AS reached
      FROM by_source
      WHERE value_size IS NOT NULL
      WINDOW one_day AS (PARTITION BY part, day, event, dimension, property, segment)
    )
    GROUP BY part, day, event, dimension, property, segment
    QUALIFY {{ is_early('part, event, dimension, property, segment') | indent(8) }}
  )
  GROUP BY ALL
),

-- A size is a power of two in `forms`, and a step of 4% in `item_sums`.
measured AS (
  SELECT part, day, event, dimension, property, segment, SUM(row_count) AS denominator,
         CASE part WHEN 'forms' THEN MAP {
           'negative': SUM(row_count) FILTER (value_form = 'negative'),
           'zero': SUM(row_count) FILTER (value_form = 'zero'),
           'not a number': SUM(row_count) FILTER (value_form = 'not a number'),
           'large': SUM(row_count) FILTER (value_size >= middle + 3),
           'small': SUM(row_count) FILTER (value_size <= middle - 3),
           'repeated': MAX(top_rows)
         } ELSE MAP {
           'above items': SUM(row_count) FILTER (value_size > high),
           'below items': SUM(row_count) FILTER (value_size < low)
         } END AS numerators
  FROM by_source LEFT JOIN usual_sizes USING (part, event, dimension, property, segment)
  GROUP BY part, day, event, dimension, property, segment
)

SELECT unnest(map_keys(numerators)) AS measure, event, property, dimension, segment, day,
       unnest(map_values(numerators)) AS numerator, denominator
FROM measured
