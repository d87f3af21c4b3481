-- Each session's distinct attributions.
touches AS (
  SELECT day, source, device_id || ' ' || session_id AS session_key, basis, utm_source, utm_medium, campaign, campaign_id, channel,
         MIN(event_time) AS first_at, MAX(click_id) AS click_id, COUNT(*) AS row_count,
         COUNT(CASE WHEN {{ sql.in_list('event', wanted.key_events, 'key_events') }} THEN 1 END) AS key_events
  FROM (
    {% for shard in shards if shard.is_detailed %}
    {{ vendor.traffic('staged_' ~ loop.index0, shard) | trim | indent(4) }}
    {% if not loop.last %}
    UNION ALL
    {% endif %}
    {% endfor %}
  ) AS staged_traffic
  WHERE NOT is_excluded
  GROUP BY day, source, session_key, basis, utm_source, utm_medium, campaign, campaign_id, channel
  {{ sql.held('touches') }}
)
