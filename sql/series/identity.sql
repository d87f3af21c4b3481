-- Identifiers and consent, for each source as a whole and, for what rows lack, for each event.
WITH {% include 'merge/days.sql' %},

-- A day of many tables is read by several statements, which each give these counts.
counts AS MATERIALIZED (
  SELECT day, source, event, measure, CASE WHEN starts_with(measure, 'most_') THEN MAX(row_count) ELSE SUM(row_count) END AS total
  FROM detailed WHERE part = 'identity'
  GROUP BY day, source, event, measure
),

lacking AS (
  SELECT day, source, event, measure, COALESCE(total, 0) AS total, row_count, devices
  FROM (SELECT day, source, event, SUM(row_count) AS row_count, SUM(device_count) AS devices
        FROM detailed WHERE part = 'segments' AND dimension = '' GROUP BY ALL)
  CROSS JOIN (VALUES ('no_device'), ('no_session'), ('denied')) AS lacks (measure)
  LEFT JOIN counts USING (day, source, event, measure)
)

SELECT measure, event, 'source' AS dimension, source AS segment, day, total AS numerator, row_count AS denominator FROM lacking
UNION ALL
SELECT measure, '', 'source', source, day, SUM(total), SUM(row_count) FROM lacking GROUP BY ALL
UNION ALL
SELECT part.measure, '', 'source', source, day, part.total, whole.total
FROM counts AS part JOIN counts AS whole USING (day, source)
WHERE (part.measure, whole.measure) IN (
  ('devices', 'device_rows'), ('sessions', 'session_rows'), ('most_device_rows', 'device_rows'), ('most_user_devices', 'devices')
)
