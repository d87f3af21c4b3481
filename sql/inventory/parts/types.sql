-- Part B: rows by value type. The app version is kept only where the type is not the planned one.
part_types AS (
  SELECT day, event, source, mismatch_version AS app_version, scope, property, value_type, is_mismatch AS is_tallied,
         SUM(row_count) AS row_count
  FROM (SELECT *, CASE WHEN is_mismatch THEN app_version END AS mismatch_version FROM property_rows) AS typed
  GROUP BY day, event, source, mismatch_version, scope, property, value_type, is_mismatch
)
