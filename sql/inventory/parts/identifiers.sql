-- Part F: identifiers by class: the tool's own two, and the properties that hold one.
identifier_rows AS (
  SELECT day, event, source, app_version, 'identity' AS scope, own.property,
         CASE own.property WHEN 'user_id' THEN user_class ELSE device_class END AS identifier_class, row_count
  FROM event_rows
  CROSS JOIN (SELECT 'user_id' AS property UNION ALL SELECT 'device_id' AS property) AS own
  UNION ALL
  SELECT day, event, source, app_version, scope, property, identifier_class, row_count
  FROM property_rows
),

part_identifiers AS (
  SELECT day, event, source, defect_version AS app_version, scope, property, identifier_class,
         scope <> 'identity' OR identifier_class <> 'fine' AS is_tallied, SUM(row_count) AS row_count
  FROM (SELECT *, CASE WHEN identifier_class <> 'fine' THEN app_version END AS defect_version FROM identifier_rows) AS classed
  WHERE identifier_class IS NOT NULL
  GROUP BY day, event, source, defect_version, scope, property, identifier_class
)
