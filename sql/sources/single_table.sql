{# What the tools share that keep every event in one table, with its properties as JSON.
   `shard.details` comes from events/vendors/single_table.py. #}
{% import 'inventory/macros.sql' as inventory %}
{% import 'sources/senders.sql' as senders %}

{# The first of these columns that has a value. Exports differ in which they have. #}
{% macro text(shard) -%}
{% set held = varargs | select('in', shard.columns) | list %}
{% if not held %}{{ sql.null('text') }}
{%- else %}{{ 'COALESCE(' if held[1:] }}{% for name in held %}{{ sql.as_text(sql.column(shard.columns[name])) }}{{ ', ' if not loop.last }}{% endfor %}{{ ')' if held[1:] }}
{%- endif %}
{%- endmacro %}

{% macro json(shard, name) -%}
{{ sql.as_json(sql.column(shard.columns[name]), shard.columns[name].type) if name in shard.columns else sql.as_json(sql.null('text'), 'text') }}
{%- endmacro %}

{# Properties that are not a JSON object become one property that says so, for the report to show. #}
{% macro json_object(shard, name) -%}
{% set column = shard.columns[name] %}
CASE WHEN {{ sql.is_json_object(json(shard, name)) }} THEN {{ json(shard, name) }}
     WHEN {{ text(shard, name) if column.type == 'text' else sql.as_json_text(sql.column(column)) }} NOT IN ('', 'null', '[]')
     THEN {{ sql.as_json("'{\"[not a JSON object]\": true}'", 'text') }} END
{%- endmacro %}

{# Seconds, milliseconds or microseconds since 1970: no date after 1973 fits two of them. #}
{% macro from_epoch(value) -%}
{% set number = sql.as_number(value) %}
{% set micros %}FLOOR({{ number }} * CASE WHEN {{ number }} < 1e11 THEN 1e6 WHEN {{ number }} < 1e14 THEN 1e3 ELSE 1 END){% endset %}
CASE WHEN {{ number }} BETWEEN 0 AND 1e17 THEN {{ sql.from_micros('CAST(' ~ micros ~ ' AS BIGINT)') }} END
{%- endmacro %}

{# Snowflake writes a space before the offset, which no cast takes. #}
{% macro from_text(value) %}{{ sql.as_timestamp("REPLACE(REPLACE(REPLACE(" ~ value ~ ", ' +', '+'), ' -', '-'), ' Z', 'Z')") }}{% endmacro %}

{# A time without a zone is in UTC. #}
{% macro moment(shard, name) -%}
{% set column = sql.column(shard.columns[name]) %}
{% if shard.columns[name].type in ('timestamp', 'date') %}{{ sql.as_timestamp(column) }}
{%- else %}COALESCE({{ from_epoch(column) }}, {{ from_text(sql.as_text(column)) }})
{%- endif %}
{%- endmacro %}

{# Text constants compare with a DATE, a DATETIME and a TIMESTAMP alike, and leave the column bare. #}
{% macro within(column, ranges) -%}
{% set form = '%Y-%m-%d' if column.type == 'date' else '%Y-%m-%d %H:%M:%S' %}
{% for start, end in ranges %}({{ sql.column(column) }} >= '{{ start.strftime(form) }}'
{%- if end %} AND {{ sql.column(column) }} < '{{ end.strftime(form) }}'{% endif %}){{ ' OR ' if not loop.last }}{% endfor %}
{%- endmacro %}

{# A row that is still being streamed has no partition yet. #}
{% macro bounds(shard) -%}
{% set details = shard.details %}
{% if details.times %}({{ within(details.time, details.times) }}){% else %}TRUE{% endif %}
{%- if details.partition %} AND ({{ within(details.partition, details.partitions) }}{{ ' OR ' if details.partitions }}{{ sql.column(details.partition) }} IS NULL){% endif %}
{%- endmacro %}

{% macro loaded_at(shard) %}{{ sql.column(shard.details.loaded_at) }}{% endmacro %}

{# The common shape. The body of the call selects the vendor's columns under these names, with `platform`,
   `library` and `os` in lower case; `event_json`, its properties, is there for it to read. #}
{% macro events(shard, tool, properties, carried) %}
SELECT day, COALESCE(event, '') AS event,
       CASE WHEN platform IN ('web', 'ios', 'android', 'server') THEN platform
            ELSE {{ senders.source('library', 'os') | indent(17) }} END AS source,
       {% call(key) inventory.is_excluded(tool.exclude, senders.hostname('page'), sql.null('text'), 'app', 'user_id') %}
         {% if 'user_json' in carried %}COALESCE({{ sql.json_text('event_json', key) }}, {{ sql.json_text('user_json', key) }})
         {% else %}{{ sql.json_text('event_json', key) }}{% endif %}
       {% endcall %} AS is_excluded
       {%- if shard.is_detailed %},
       COALESCE(app_version, '') AS app_version, user_id, device_id, NULLIF(message_id, '') AS message_id,
       {{ sql.null('integer') }} AS custom_parameters, {{ (['event_json'] + carried) | join(', ') }}
       {%- endif %}

FROM (
  {{ caller() | trim | indent(2) }}
  FROM (
    SELECT *, {{ json_object(shard, properties) | indent(14) }} AS event_json
    FROM {{ sql.table(shard.table) }}
    WHERE {{ bounds(shard) }}
  ) AS parsed
) AS named
{% endmacro %}

{% macro property(scope, key, type, value) -%}
SELECT day, event, source, app_version, is_excluded, message_id, '{{ scope }}' AS scope,
       {{ key }} AS property, {{ type }} AS value_type, {{ value }} AS value
{%- endmacro %}

{# `copies` repeat the row's user or device ID, and a defect in one is reported once, as the identifier's. #}
{% macro members(staged, json, scope, wanted, copies=[]) -%}
{% set unplanned = copies | reject('in', wanted.keys) | list %}
{{ property(scope, 'member_key', 'member_type', 'member_text') }}
FROM {{ sql.each_member(staged, json) | indent(5) }} AS {{ scope }}_members
{% if unplanned %}
WHERE NOT COALESCE(member_key IN ('{{ unplanned | join("', '") }}') AND (member_text = user_id OR member_text = device_id), FALSE)
{% endif %}
{%- endmacro %}

{# A row per group type. Where an event is in several groups of one type, the first stands for them. #}
{% macro groups(staged) -%}
{{ property('group', 'member_key', "CASE WHEN group_id IS NULL THEN 'null' ELSE 'string' END", 'group_id') }}
FROM (
  SELECT *, CASE member_type WHEN 'array' THEN {{ sql.json_text(sql.as_json('member_text', 'text'), 0) }} ELSE member_text END AS group_id
  FROM {{ sql.each_member(staged, 'group_json') | indent(7) }} AS group_members
) AS group_ids
{%- endmacro %}
