-- Part A: how many names each replaced name stands for. Masked names are counted across days, by a salted hash.
part_event_names AS (
  SELECT day, name AS event, name_kind, CASE WHEN name_kind = 'masked' THEN {{ personal.hashed('raw_name', salt) }} END AS name_hash,
         COUNT(*) AS name_count
  FROM event_names
  WHERE name_kind <> 'plain'
  GROUP BY day, name, name_kind, name_hash
)
