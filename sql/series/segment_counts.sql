-- Not judged: these show which segment holds a finding. The empty dimension is all segments.
WITH {% include 'merge/segments.sql' %},

subjects AS MATERIALIZED (
  SELECT * FROM events WHERE segment <> '[other]'
  UNION ALL
  SELECT day, '', dimension, segment, SUM(row_count), MAX(devices), SUM(unidentified) FROM events WHERE segment <> '[other]' GROUP BY ALL
)

SELECT defect AS measure, event, property, dimension, segment, day, rate * base_count AS numerator, base_count AS denominator
FROM segment_defects
UNION ALL BY NAME
-- An event against the visitors, whose number a doubled or lost event hardly moves.
SELECT 'rows' AS measure, event, dimension, segment, day, own.row_count AS numerator, tool.devices AS denominator
FROM (SELECT day, dimension, segment, devices FROM subjects WHERE event = '') AS tool
JOIN (SELECT DISTINCT event, dimension, segment FROM subjects) AS known USING (dimension, segment)
LEFT JOIN subjects AS own USING (day, event, dimension, segment)
UNION ALL BY NAME
SELECT 'unidentified' AS measure, event, dimension, segment, day, unidentified AS numerator, row_count AS denominator FROM subjects
UNION ALL BY NAME
SELECT 'devices' AS measure, event, day, devices AS numerator, row_count AS denominator FROM subjects WHERE dimension = ''
