-- The one pass over whole events.
event_groups AS (
  SELECT day, event, source, app_version, is_excluded, user_class, device_class,
         COUNT(*) AS row_count,
         COUNT(message_id) - COUNT(DISTINCT message_id) AS transport_rows,
         COUNT(CASE WHEN custom_parameters >= {{ tool.parameter_limit }} THEN 1 END) AS crowded_rows,
         MAX(custom_parameters) AS most_parameters
  FROM (
    {% for shard in shards %}
    SELECT day, event, source, is_excluded,
           {% if shard.is_detailed %}
           app_version, message_id, custom_parameters,
           {% else %}
           '' AS app_version, {{ sql.null('text') }} AS message_id, {{ sql.null('integer') }} AS custom_parameters,
           {% endif %}
           {% if shard.is_detailed and 'identifiers' in parts %}
           {{ inventory.identifier_class('user_id') | indent(11) }} AS user_class,
           {{ inventory.identifier_class('device_id') | indent(11) }} AS device_class
           {% else %}
           {{ sql.null('text') }} AS user_class, {{ sql.null('text') }} AS device_class
           {% endif %}
    FROM staged_{{ loop.index0 }}
    {% if not loop.last %}
    UNION ALL
    {% endif %}
    {% endfor %}
  ) AS staged_events
  GROUP BY day, event, source, app_version, is_excluded, user_class, device_class
  {{ sql.held('event_groups') }}
),

event_names AS (
  {{ quoting.names('event_groups', 'event', wanted.events, caps) | indent(2) }}
),

event_rows AS (
  SELECT g.day, n.name AS event, g.source, {{ quoting.version('g.app_version') | indent(9) }} AS app_version,
         g.user_class, g.device_class, g.row_count, g.transport_rows, g.crowded_rows, g.most_parameters
  FROM event_groups AS g
  JOIN event_names AS n ON n.day = g.day AND n.raw_name = g.event
  WHERE NOT g.is_excluded
)
