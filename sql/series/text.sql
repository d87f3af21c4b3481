{% from 'series/early_days.sql' import is_early %}
{% set kept = "part = 'forms' AND (value_form IN ('text', 'variable') OR value_form LIKE 'id:%')" %}
-- MON-03: rows by the form of their text. `dimension` is the property's scope.
WITH {% include 'merge/days.sql' %},

{% include 'series/by_source.sql' %},

-- The commonest length on a typical early day.
usual_lengths AS (
  SELECT event, dimension, property, segment, quantile_disc(length, 0.5) AS usual_length
  FROM (
    SELECT day, event, dimension, property, segment, arg_max(value_size, (row_count, value_size)) AS length
    FROM by_source
    WHERE value_size IS NOT NULL
    GROUP BY day, event, dimension, property, segment
    QUALIFY {{ is_early('event, dimension, property, segment') | indent(8) }}
  )
  GROUP BY ALL
),

texts AS MATERIALIZED (
  SELECT day, event, dimension, property, segment, SUM(row_count) AS row_count, MAX(top_rows) AS top_rows,
         SUM(row_count) FILTER (value_form LIKE 'id:%') AS id_rows,
         SUM(row_count) FILTER (abs(value_size - usual_length) >= GREATEST(3, usual_length / 5)) AS odd_length_rows
  FROM by_source LEFT JOIN usual_lengths USING (event, dimension, property, segment)
  GROUP BY ALL
),

id_forms AS (
  SELECT day, event, dimension, property, value_form, SUM(row_count) AS row_count
  FROM by_source WHERE segment = '' AND value_form LIKE 'id:%' GROUP BY ALL
)

SELECT 'repeated' AS measure, event, property, dimension, segment, day, top_rows AS numerator, row_count AS denominator
FROM texts
UNION ALL
-- A variable can take the place of a number too, so it is counted among all the rows that have the property.
SELECT 'variable', event, property, scope, '', day, CASE WHEN value_form = 'variable' THEN row_count END, row_count
FROM (FROM detailed WHERE part = 'forms')
SEMI JOIN (FROM detailed WHERE part = 'forms' AND value_form = 'variable') USING (event, scope, property)
UNION ALL
SELECT 'length', event, property, dimension, segment, day, odd_length_rows, id_rows FROM texts WHERE id_rows > 0
UNION ALL
-- Here `segment` is the form.
SELECT 'form', event, property, dimension, substr(value_form, 4), day, id_forms.row_count, id_rows
FROM (SELECT DISTINCT event, dimension, property, value_form FROM id_forms) AS seen
JOIN (FROM texts WHERE segment = '' AND id_rows > 0) AS days USING (event, dimension, property)
LEFT JOIN id_forms USING (day, event, dimension, property, value_form)
