-- Part E: rows whose value looks personal, by what it looks like. The patterns are in sql/personal.sql.
part_personal AS (
  SELECT day, event, source, app_version, scope, property, personal_kind,
         SUM(row_count) AS row_count, SUM(value_count) AS value_count
  FROM property_rows
  WHERE personal_kind IS NOT NULL
  GROUP BY day, event, source, app_version, scope, property, personal_kind
)
