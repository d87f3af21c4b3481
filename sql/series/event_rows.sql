-- Each event's rows by source, and from the window on the devices that sent them.
WITH {% include 'merge/days.sql' %},

-- Rows without a device are taken to repeat as often as the others.
devices AS (
  SELECT day, event, source,
         SUM(device_count) * SUM(row_count) / NULLIF(SUM(row_count - unidentified_count), 0) AS devices
  FROM detailed WHERE part = 'segments' AND dimension = '' GROUP BY ALL
)

SELECT day, event, COALESCE(NULLIF(source, ''), 'unknown') AS source, row_count::DOUBLE AS rows, COALESCE(devices, 0)::DOUBLE AS devices
FROM (SELECT day, event, source, SUM(row_count) AS row_count FROM stored WHERE part = 'events' GROUP BY ALL)
LEFT JOIN devices USING (day, event, source)
ORDER BY ALL
