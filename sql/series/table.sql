-- A family's series, one to a row. Days count from the first of the window. A day may be listed several times, and is then summed.
SELECT COALESCE(COLUMNS(['measure', 'event', 'property', 'dimension', 'segment']), ''), list(day - {{ sql.date(detail_start) }}) AS days,
       list(COALESCE(numerator, 0)::DOUBLE) AS numerators, list(COALESCE(denominator, 0)::DOUBLE) AS denominators
FROM (
  ({% include 'series/' ~ family ~ '.sql' %})
  UNION ALL BY NAME
  SELECT '' AS property, '' AS segment WHERE FALSE
)
GROUP BY ALL
