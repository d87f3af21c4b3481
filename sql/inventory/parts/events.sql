-- Part A: rows per event, and the most custom parameters on a row.
part_events AS (
  SELECT day, event, source, app_version, SUM(row_count) AS row_count,
         SUM(crowded_rows) AS crowded_rows, MAX(most_parameters) AS most_parameters
  FROM event_rows
  GROUP BY day, event, source, app_version
)
