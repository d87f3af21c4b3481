{# One CTE per table, in the common shape. JSON is materialized, because parsing it again costs more. #}
{% for shard in shards %}
staged_{{ loop.index0 }} AS {{ sql.streamed() if shard.table.format != 'json' }}(
  SELECT *
  FROM (
    {{ vendor.events(shard, wanted, tool) | trim | indent(4) }}
  ) AS vendor_rows
  WHERE {{ inventory.among('day', shard.days) }}{{ ' AND ' ~ sql.in_list('event', only.events, 'events') if only }}
){{ ',' if not loop.last }}
{% endfor %}
