-- Part B: rows or list entries that lack a required property.
-- The scope 'unread' stands for an event whose properties were not exported.
expected_rows AS (
  SELECT day, event, source, app_version, row_count
  FROM part_events
  WHERE {{ inventory.among('day', detailed_days) }}
  UNION ALL
  SELECT day, event, source, app_version, -row_count
  FROM property_rows
  WHERE scope = 'unread'
),

part_gaps AS (
  SELECT day, event, source, app_version, scope, property, SUM(change) AS row_count
  FROM (
    SELECT c.day, c.event, c.source, c.app_version, p.scope, p.property, c.row_count AS change
    FROM expected_rows AS c
    JOIN planned_properties AS p ON p.event = c.event
    WHERE p.presence = 'required' AND p.carrier IS NULL
    UNION ALL
    SELECT day, event, source, app_version, scope, property, row_count AS change
    FROM entry_rows
    WHERE presence = 'required'
    UNION ALL
    SELECT day, event, source, app_version, scope, property, -row_count AS change
    FROM property_rows
    WHERE presence = 'required' AND is_present
    {% if wanted.conditions %}
    UNION ALL
    SELECT day, event, source, app_version, scope, property, missing AS change
    FROM condition_rows
    {% endif %}
  ) AS expected_less_present
  GROUP BY day, event, source, app_version, scope, property
  HAVING SUM(change) > 0
)
