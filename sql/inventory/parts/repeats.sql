-- Part D: occurrences after the first of each key, among the days that are read. A message that came again on a later
-- day is a retry. Rows with no hash stand for keys that are on one day only.
key_days AS (
  SELECT day, event, source, occurrences - retries AS occurrences, retries, is_across_sources,
         occurrences - retries - first_occurrences AS repeats
  FROM (
    SELECT day, event, source, occurrences,
           CASE WHEN key_hash IS NULL OR day = MIN(day) OVER (PARTITION BY event, key_hash) THEN key_count ELSE 0 END AS first_occurrences,
           CASE WHEN message_hash IS NOT NULL AND day > MIN(day) OVER (PARTITION BY event, key_hash, message_hash) THEN 1 ELSE 0 END AS retries,
           source = 'several' OR (key_hash IS NOT NULL
             AND source <> FIRST_VALUE(source) OVER (PARTITION BY event, key_hash ORDER BY day)) AS is_across_sources
    FROM part_keys
  ) AS ordered_keys
),

part_repeats AS (
  SELECT day, event, source, SUM(repeats) AS row_count FROM key_days WHERE repeats > 0 GROUP BY day, event, source
)
