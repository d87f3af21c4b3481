-- Part E: nested keys that end like a personal name. A row counts once, however many of its items have the key.
named_members AS (
  SELECT DISTINCT day, event, source, app_version, scope, property, root_json, row_count,
         {{ sql.replace_all('path', caps.id_pattern | bind('id_pattern'), "'" ~ caps.id_mask ~ "'") }} AS path,
         {{ sql.first_match('LOWER(member_key)', (personal_key_pattern ~ '$') | bind('personal_ending_pattern')) }} AS ending
  FROM nested_rows
  WHERE value_type NOT IN ('null', 'boolean')
    AND NOT {{ inventory.is_one_of('value', inventory.sentinels + ['0', '1', 'true', 'false', '{}', '[]']) }}
),

part_nested_keys AS (
  SELECT day, event, source, app_version, scope, property,
         CASE WHEN place <= {{ caps.top_values }} AND {{ quoting.is_named('path') | indent(14) }}
              THEN SUBSTR(path, 1, 500) ELSE '.*.' || ending END AS nested_path,
         SUM(row_count) AS row_count
  FROM (
    SELECT day, event, source, app_version, scope, property, path, ending, SUM(row_count) AS row_count,
           DENSE_RANK() OVER (PARTITION BY day, event, scope, property ORDER BY path) AS place
    FROM named_members
    WHERE ending IS NOT NULL
    GROUP BY day, event, source, app_version, scope, property, path, ending
  ) AS ranked
  GROUP BY day, event, source, app_version, scope, property, nested_path
)
