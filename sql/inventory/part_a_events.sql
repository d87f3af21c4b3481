-- Part A: rows per event, and the most custom parameters on a row.
part_events AS (
  SELECT day, event, source, app_version, SUM(row_count) AS row_count,
         SUM(crowded_rows) AS crowded_rows, MAX(most_parameters) AS most_parameters
  FROM event_rows
  GROUP BY day, event, source, app_version
),

part_excluded AS (
  SELECT day, SUM(row_count) AS row_count FROM event_groups WHERE is_excluded GROUP BY day
),

-- How many names stand behind each one that was replaced. Masked names are counted across days, by a salted hash.
part_event_names AS (
  SELECT day, name AS event, kind AS label, COUNT(*) AS name_count,
         CASE WHEN kind = 'masked' THEN {{ personal.hashed('raw_name', salt) }} END AS key_hash
  FROM event_names
  WHERE kind <> 'plain'
  GROUP BY 1, 2, 3, 5
)
