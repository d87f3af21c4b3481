{# One event property of a staged row, as text, where several must be read from the same row. #}
{% from 'sources/ga4.sql' import text_of %}

{% macro _cell(file, shard, wanted, key) -%}
{% set columns = shard.details.cells if file == 'sources/ga4.sql' else shard.details.properties %}
{% for cell in columns.cells(wanted.keys, wanted.properties) if cell.scope == 'event' and cell.key == key and shard.layout != 'tracks' -%}
{{ sql.replace_all(cell.name, "'^\"|\"$'", "''") if loop.first }}
{%- endfor %}
{%- endmacro %}

{% macro text(file, shard, wanted, key) -%}
{% if not key %}{{ sql.null('text') }}
{%- elif file == 'sources/single_table.sql' %}
  {%- set parent, _, member = key.partition('.') %}
  {%- if member %}COALESCE({{ sql.json_text('event_json', key) }}, {{ sql.json_text(sql.json_member('event_json', parent), member) }})
  {%- else %}{{ sql.json_text('event_json', key) }}{% endif %}
{%- elif file == 'sources/ga4.sql' and not shard.details.cells %}
  {%- set name = "'" ~ key ~ "'" if key.isascii() and key.isidentifier() else key | bind('key') %}
  {{- text_of(sql.value_of('event_params', name), shard.details.slots.get('event_params', ())) }}
{%- else %}{{ _cell(file, shard, wanted, key) or sql.null('text') }}{% endif %}
{%- endmacro %}

{# Empty for one of Segment's tables that has none of these properties. #}
{% macro may_hold(file, shard, wanted, keys) -%}
{% if file != 'sources/segment.sql' %}yes
{%- elif shard.layout != 'tracks' %}{{ shard.details.properties.cells(wanted.keys, wanted.properties) | map(attribute='key') | select('in', keys) | join }}{% endif %}
{%- endmacro %}
