{# The stored counts by segment. #}
{% include 'merge/days.sql' %},

counts AS MATERIALIZED (
  -- Each app numbers its own versions.
  SELECT day, event, source, dimension, CASE WHEN dimension = 'version' THEN trim(source || ' ' || segment) ELSE segment END AS segment,
         SUM(row_count) AS row_count, SUM(CASE WHEN has_devices THEN device_count ELSE row_count END) AS devices,
         SUM(unidentified_count) AS unidentified
  FROM (SELECT *, MAX(device_count) OVER (PARTITION BY day, event, source) > 0 AS has_devices FROM detailed WHERE part = 'segments')
  GROUP BY ALL
),

events AS MATERIALIZED (
  SELECT day, event, dimension, segment, SUM(row_count) AS row_count, SUM(devices) AS devices, SUM(unidentified) AS unidentified
  FROM counts GROUP BY ALL
),

defects AS MATERIALIZED (
  SELECT day, event, source, scope, property, defect, dimension, row_count, base_count,
         CASE WHEN dimension = 'version' THEN trim(source || ' ' || segment) ELSE segment END AS segment
  FROM detailed WHERE part = 'segment_defects'
),

-- A segment that was not returned on a day has no more than its event's rate, and is given that.
segment_defects AS MATERIALIZED (
  SELECT whole.day, whole.event, whole.source, whole.property, whole.defect, known.dimension, known.segment, own.devices,
         COALESCE(part.base_count, whole.base_count * own.row_count / everyone.row_count) AS base_count,
         COALESCE(part.row_count / part.base_count, whole.row_count / whole.base_count) AS rate
  FROM defects AS whole
  JOIN (SELECT DISTINCT event, property, defect, dimension, segment FROM defects WHERE segment <> '[other]') AS known
    USING (event, property, defect)
  JOIN counts AS own USING (day, event, source)
  JOIN counts AS everyone USING (day, event, source)
  LEFT JOIN defects AS part
    ON (part.day, part.event, part.source, part.scope, part.property, part.defect, part.dimension, part.segment)
     = (whole.day, whole.event, whole.source, whole.scope, whole.property, whole.defect, known.dimension, known.segment)
  WHERE whole.dimension = '' AND everyone.dimension = '' AND own.dimension = known.dimension AND own.segment = known.segment
)
