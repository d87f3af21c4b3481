-- Part D: repeats of one message.
part_transport AS (
  SELECT day, event, source, app_version, SUM(transport_rows) AS row_count
  FROM event_rows
  WHERE transport_rows > 0
  GROUP BY day, event, source, app_version
)
