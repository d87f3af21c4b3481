-- MON-01: rows that have a property, from the first day on which any had it. `dimension` is the property's scope.
WITH {% include 'merge/days.sql' %},

carriers AS (
  SELECT day, event, scope IS NOT DISTINCT FROM 'item' AS is_item,
         SUM(CASE WHEN scope = 'unread' THEN -row_count ELSE row_count END) AS row_count
  FROM detailed
  WHERE part = 'events' OR (part = 'types' AND scope = 'unread') OR (part = 'forms' AND scope = 'item' AND property = '')
  GROUP BY ALL
),

-- A path with [] counts the entries of a list, not rows.
filled AS NOT MATERIALIZED (FROM detailed WHERE part = 'forms' AND property <> '' AND NOT contains(property, '[]'))

SELECT 'filled' AS measure, event, property, scope AS dimension, day, row_count AS numerator, 0 AS denominator FROM filled
UNION ALL
SELECT 'filled', p.event, p.property, p.scope, c.day, 0, c.row_count
FROM (SELECT event, scope, property, MIN(day) AS first_day FROM filled GROUP BY ALL) AS p
JOIN carriers AS c ON c.event = p.event AND c.is_item = (p.scope = 'item') AND c.day >= p.first_day
UNION ALL
SELECT 'empty', event, property, scope, day, CASE WHEN value_form = 'empty' THEN row_count END, row_count
FROM filled SEMI JOIN (FROM filled WHERE value_form = 'empty') USING (event, scope, property)
