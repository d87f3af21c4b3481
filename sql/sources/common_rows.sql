-- The last step of every staging query: the common names, and whether a row is test traffic.
SELECT *,
       COALESCE(event_name, '') AS event,
       {% if shard.is_detailed %}
       COALESCE(sent_version, '') AS app_version,
       NULLIF(message_key, '') AS message_id,
       {% endif %}
       COALESCE(FALSE
         {% for name, values, ignores_case in tool.exclude.by_column %}
         OR {{ sql.in_list('LOWER(' ~ name ~ ')' if ignores_case else name, values, 'excluded_' ~ name) }}
         {% endfor %}
         , FALSE) AS is_excluded
FROM common_rows
