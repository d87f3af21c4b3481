-- The hosts that have a hundredth of the rows or more: the site's own.
WITH {% include 'merge/days.sql' %}

SELECT segment AS host
FROM detailed
WHERE part = 'segments' AND dimension = 'host'
GROUP BY segment
QUALIFY SUM(row_count) >= 0.01 * SUM(SUM(row_count)) OVER ()
ORDER BY ALL
