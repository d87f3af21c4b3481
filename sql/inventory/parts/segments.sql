-- Each event's rows and devices in each segment. A device counts once for each host or version that it was on.
part_segments AS (
  SELECT day, event, source, dimension, segment, SUM(row_count) AS row_count, SUM(device_count) AS device_count,
         SUM(unidentified_count) AS unidentified_count
  FROM segment_rows
  GROUP BY day, event, source, dimension, segment
)
