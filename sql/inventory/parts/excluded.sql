-- Part A: rows of test traffic.
part_excluded AS (
  SELECT day, SUM(row_count) AS row_count FROM event_groups WHERE is_excluded GROUP BY day
)
