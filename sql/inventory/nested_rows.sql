{# The members of objects, and of objects in arrays, a level at a time. A path is like `[].address.city`. #}
{% set root = 'day, event, source, app_version, scope, property, root_json, row_count' %}
nested_0 AS (
  SELECT day, event, source, app_version, scope, property, nested_json AS root_json, SUM(row_count) AS row_count,
         '' AS path, nested_json AS value
  FROM property_rows
  WHERE nested_json IS NOT NULL
  GROUP BY day, event, source, app_version, scope, property, nested_json
),
{% for level in range(1, caps.nested_levels + 1) %}

-- An object is read as an array of one.
nested_arrays_{{ level }} AS (
  SELECT {{ root }}, path || CASE WHEN SUBSTR(value, 1, 1) = '[' THEN '[]' ELSE '' END AS parent_path,
         {{ sql.as_json("CASE WHEN SUBSTR(value, 1, 1) = '[' THEN value ELSE '[' || value || ']' END", 'text') }} AS array_json
  FROM nested_{{ level - 1 }}
  WHERE SUBSTR(value, 1, 1) IN ('[', '{')
),

nested_objects_{{ level }} AS (
  SELECT {{ root }}, parent_path, element_json
  FROM {{ sql.each_element('nested_arrays_' ~ level, 'array_json') }} AS array_elements
  WHERE {{ sql.is_json_object('element_json') }}
),

nested_{{ level }} AS (
  SELECT {{ root }}, parent_path || '.' || member_key AS path, member_key, member_type AS value_type, member_text AS value
  FROM {{ sql.each_member('nested_objects_' ~ level, 'element_json') | indent(7) }} AS object_members
),
{% endfor %}

nested_rows AS (
  {% for level in range(1, caps.nested_levels + 1) %}
  SELECT * FROM nested_{{ level }}{{ ' UNION ALL' if not loop.last }}
  {% endfor %}
)
