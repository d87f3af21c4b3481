-- Segments against their tool and their event. Devices are counted where there are any, because one
-- visitor's rows come together. The busiest event's devices stand for all the devices of a segment.
WITH {% include 'merge/segments.sql' %},

-- The empty event is the whole tool.
subjects AS MATERIALIZED (
  SELECT day, event, dimension, segment, row_count, devices FROM events WHERE event <> '' AND dimension NOT IN ('', 'version')
  UNION ALL
  SELECT day, '', dimension, segment, SUM(row_count), MAX(devices) FROM events WHERE dimension NOT IN ('', 'version') GROUP BY ALL
),

shares AS (
  SELECT event, dimension, segment, day, COALESCE(s.devices, 0) AS devices, all_devices, COALESCE(s.row_count, 0) AS row_count, all_rows
  FROM (SELECT event, dimension, day, SUM(devices) AS all_devices, SUM(row_count) AS all_rows FROM subjects GROUP BY ALL)
  JOIN (SELECT DISTINCT event, dimension, segment FROM subjects WHERE segment <> '[other]') USING (event, dimension)
  LEFT JOIN subjects AS s USING (event, dimension, segment, day)
),

versions AS MATERIALIZED (
  SELECT day, source, segment, MAX(devices) AS devices, MIN(day) OVER (PARTITION BY segment) AS first_day,
         list_transform(regexp_extract_all(segment, '[0-9]+'), lambda number: TRY_CAST(number AS HUGEINT)) AS release
  FROM counts WHERE dimension = 'version' AND NOT contains(segment, '[')
  GROUP BY day, source, segment
),

-- A version is compared with its whole app before it came out, and is judged until a later one is larger:
-- old versions lose the events of new users.
version_days AS (
  SELECT day, source, segment, segment AS counted, devices FROM versions AS v
  WHERE NOT EXISTS (SELECT 1 FROM versions AS later
                    WHERE later.day = v.day AND later.source = v.source AND later.release > v.release AND later.devices > v.devices)
  UNION ALL
  SELECT earlier.day, source, v.segment, earlier.segment, earlier.devices
  FROM versions AS v JOIN versions AS earlier USING (source)
  WHERE v.day = v.first_day AND earlier.day < v.first_day
)

SELECT CASE WHEN event = '' THEN 'traffic' ELSE 'event' END AS measure, event, dimension, segment, day,
       devices AS numerator, all_devices AS denominator
FROM shares
UNION ALL BY NAME
SELECT 'rows' AS measure, event, dimension, segment, day, row_count AS numerator, all_rows AS denominator FROM shares
UNION ALL BY NAME
-- One tester is enough to give away a test site, so there rows count.
SELECT CASE WHEN is_test THEN 'test_host' ELSE 'host' END AS measure, dimension, segment, day,
       CASE WHEN is_test THEN row_count ELSE devices END AS numerator, CASE WHEN is_test THEN all_rows ELSE all_devices END AS denominator
FROM (
  SELECT *, regexp_matches(segment, '(^|[.-])(localhost|stag(e|ing)|stg|dev|test|qa|uat|preprod|preview|sandbox)[0-9]*[.-]|^localhost$|[.]local$')
            AND NOT ends_with(segment, '.translate.goog') AS is_test
  FROM shares WHERE event = '' AND dimension = 'host'
)
UNION ALL BY NAME
SELECT 'version' AS measure, sent.event, 'version' AS dimension, v.segment, v.day,
       SUM(COALESCE(own.devices, 0)) AS numerator, SUM(v.devices) AS denominator
FROM version_days AS v
JOIN counts AS sent ON sent.day = v.day AND sent.source = v.source AND sent.dimension = ''
LEFT JOIN counts AS own ON own.day = v.day AND own.event = sent.event AND own.dimension = 'version' AND own.segment = v.counted
GROUP BY ALL
UNION ALL BY NAME
SELECT 'version' AS measure, event, day, devices AS numerator, MAX(devices) OVER (PARTITION BY day) AS denominator
FROM events WHERE dimension = ''
UNION ALL BY NAME
SELECT 'filled' AS measure, event, property, dimension, segment, day, devices * (1 - rate) AS numerator, devices AS denominator
FROM segment_defects WHERE defect = 'missing'
UNION ALL BY NAME
SELECT 'filled' AS measure, event, property, 'version' AS dimension, v.segment, d.day,
       d.devices * (1 - rate) AS numerator, d.devices AS denominator
FROM segment_defects AS d
JOIN versions AS v ON v.source = d.source AND v.day = v.first_day AND d.day < v.first_day
SEMI JOIN (SELECT event, property, segment FROM defects WHERE dimension = 'version') AS known
  ON known.event = d.event AND known.property = d.property AND known.segment = v.segment
WHERE defect = 'missing' AND d.dimension = ''
