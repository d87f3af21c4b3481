-- The keys of a JSON file's first rows, and those of their `properties`. No type is inferred, so no value is in the way.
WITH first_rows AS (
  SELECT json FROM read_json_objects({{ table.files | list | bind('files') }}, format = 'auto') LIMIT 1000
)

SELECT lower(unnest(json_keys(json))) AS name FROM first_rows
UNION
SELECT 'properties.' || lower(unnest(json_keys(json, '$.properties'))) AS name FROM first_rows
