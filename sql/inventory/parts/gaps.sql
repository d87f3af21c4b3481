-- Part B: rows that lack a required property. It is expected on each event, or on each of its items.
-- A property with no name stands for an item, or (scope 'unread') for an event whose properties were not exported.
expected_rows AS (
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
    FROM expected_rows AS c
    JOIN planned_properties AS p ON p.event = c.event
    WHERE p.presence = 'required' AND c.is_item = (p.scope = 'item')
    UNION ALL
    SELECT day, event, source, app_version, scope, property, -row_count AS change
    FROM property_rows
    WHERE presence = 'required' AND is_present
  ) AS expected_less_present
  GROUP BY day, event, source, app_version, scope, property
  HAVING SUM(change) > 0
)
