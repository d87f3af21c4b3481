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
filled AS MATERIALIZED (
  SELECT day, event, scope, property, SUM(row_count) AS row_count, SUM(row_count) FILTER (value_form = 'empty') AS empty_rows
  FROM detailed
  WHERE part = 'forms' AND property <> '' AND NOT contains(property, '[]')
  GROUP BY ALL
)

SELECT 'filled' AS measure, p.event, p.property, p.scope AS dimension, c.day, f.row_count AS numerator, c.row_count AS denominator
FROM (SELECT event, scope, property, MIN(day) AS first_day FROM filled GROUP BY ALL) AS p
JOIN carriers AS c ON c.event = p.event AND c.is_item = (p.scope = 'item') AND c.day >= p.first_day
LEFT JOIN filled AS f ON f.day = c.day AND f.event = p.event AND f.scope = p.scope AND f.property = p.property
UNION ALL
SELECT 'empty', event, property, scope, day, empty_rows, row_count
FROM filled
QUALIFY MAX(empty_rows) OVER (PARTITION BY event, scope, property) > 0
