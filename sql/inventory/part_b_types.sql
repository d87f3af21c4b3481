-- Part B: rows by value type. The app version is kept only for the rows with a defect.
part_types AS (
  SELECT day, event, source, CASE WHEN is_mismatch THEN app_version END AS app_version,
         scope, property, value_type AS label, is_mismatch AS is_defect, SUM(row_count) AS row_count
  FROM property_rows
  GROUP BY 1, 2, 3, 4, 5, 6, 7, 8
),

-- What should carry a required property: each event, or each of its items. An item is staged as a property with no name.
-- So is an event whose properties were not exported, and nothing is expected of it.
carriers AS (
  SELECT day, event, source, app_version, FALSE AS is_item, row_count
  FROM part_events
  WHERE {{ inventory.among('day', detailed_days) }}
  UNION ALL
  SELECT day, event, source, app_version, FALSE AS is_item, -row_count
  FROM property_rows
  WHERE scope = 'unread'
  {% if wanted.reads_items %}
  UNION ALL
  SELECT day, event, source, app_version, TRUE AS is_item, row_count
  FROM property_rows
  WHERE scope = 'item' AND property = ''
  {% endif %}
),

part_gaps AS (
  SELECT day, event, source, app_version, scope, property, SUM(change) AS row_count
  FROM (
    SELECT c.day, c.event, c.source, c.app_version, p.scope, p.property, c.row_count AS change
    FROM carriers AS c
    JOIN planned_properties AS p ON p.event = c.event
    WHERE p.presence = 'required' AND c.is_item = (p.scope = 'item')
    UNION ALL
    SELECT day, event, source, app_version, scope, property, -row_count AS change
    FROM property_rows
    WHERE presence = 'required' AND is_present
  ) AS expected_less_present
  GROUP BY day, event, source, app_version, scope, property
  HAVING SUM(change) > 0
),

part_property_names AS (
  SELECT day, name AS property, kind AS label, COUNT(*) AS name_count,
         CASE WHEN kind = 'masked' THEN {{ personal.hashed('raw_name', salt) }} END AS key_hash
  FROM property_names
  WHERE kind <> 'plain'
  GROUP BY 1, 2, 3, 5
)
