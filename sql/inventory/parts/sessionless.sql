-- Q15: rows with no pseudo ID or no session ID.
part_sessionless AS (
  SELECT day, source, SUM(row_count) AS row_count, SUM(key_events) AS key_events
  FROM touches
  WHERE session_key IS NULL
  GROUP BY day, source
)
