-- Part B: how many names each replaced name stands for. Masked names are counted across days, by a salted hash.
part_property_names AS (
  SELECT day, name AS property, name_kind, CASE WHEN name_kind = 'masked' THEN {{ personal.hashed('raw_name', salt) }} END AS name_hash,
         COUNT(*) AS name_count
  FROM property_names
  WHERE name_kind <> 'plain'
  GROUP BY day, name, name_kind, name_hash
)
