{# Part of Q20: the condition under which a row breaks one rule of `columns`. NULL counts as not broken. #}
{% import 'sources/flat.sql' as flat %}

{# Snowflake unloads a time with a space before its offset. #}
{% macro load_time(column) -%}
{% if column.type == 'text' %}REPLACE(REPLACE(REPLACE({{ sql.column(column) }}, ' +', '+'), ' -', '-'), ' Z', 'Z')
{%- else %}{{ sql.column(column) }}{% endif %}
{%- endmacro %}

{% macro has_value(column) -%}
{% if not column %}FALSE{% else %}({{ flat.text(column) if column.type == 'text' else sql.column(column) }} IS NOT NULL){% endif %}
{%- endmacro %}

{% macro text(column) %}{{ sql.as_text(sql.column(column)) }}{% endmacro %}

{% macro number(column) %}{{ sql.as_number(text(column)) }}{% endmacro %}

{# Nine or ten digits are seconds since 1970. #}
{% macro micros(column) -%}
{% if column.type in ('timestamp', 'date') %}{{ sql.micros(flat.instant(column)) }}
{%- else %}CASE WHEN {{ number(column) }} BETWEEN 1e8 AND 1e10 THEN {{ number(column) }} * 1000000
  {%- if column.type == 'text' %} WHEN {{ number(column) }} IS NULL THEN {{ sql.micros(sql.as_timestamp(load_time(column))) }}{% endif %} END
{%- endif %}
{%- endmacro %}

{% macro is_among(column, values) -%}
{% if not column %}FALSE
{%- elif column.type == 'number' %}{{ sql.as_number(sql.column(column)) }} IN ({% for value in values %}{{ sql.as_number(value | bind('allowed')) }}{{ ', ' if not loop.last }}{% endfor %})
{%- elif column.type == 'boolean' %}{{ sql.in_list(flat.lower(column), values | map('lower') | list, 'allowed') }}
{%- else %}{{ sql.in_list(text(column), values, 'allowed') }}
{%- endif %}
{%- endmacro %}

{% macro is_broken(test) -%}
{% set column, kind, argument = test.column, test.kind, test.argument %}
{% if kind == 'required' %}NOT {{ has_value(column) }}
{%- elif kind == 'required_if' %}NOT {{ has_value(column) }} AND {{ is_among(test.others[0], argument) if argument else has_value(test.others[0]) }}
{%- elif kind == 'required_unless' %}NOT {{ has_value(column) }}{% for other in test.others %} AND NOT {{ has_value(other) }}{% endfor %}
{%- elif kind == 'allowed_values' %}{{ has_value(column) }} AND NOT COALESCE({{ is_among(column, argument) }}, FALSE)
{%- elif kind == 'pattern' %}{{ has_value(column) }} AND NOT {{ sql.matches(text(column), argument | bind('pattern')) }}
{%- elif kind == 'number' %}{{ has_value(column) }} AND NOT COALESCE(ABS({{ number(column) }}) < 1e300, FALSE)
{%- elif kind == 'min_number' %}{{ number(column) }} < {{ argument | bind('least') }}
{%- elif kind == 'max_number' %}{{ number(column) }} > {{ argument | bind('greatest') }}
{%- elif kind == 'time' %}{{ has_value(column) }} AND {{ micros(column) }} IS NULL
{%- elif kind == 'min_time' %}{{ micros(column) }} < {{ argument | bind('earliest') }}
{%- elif kind == 'max_time' %}{{ micros(column) }} > {{ argument | bind('latest') }}
{%- endif %}
{%- endmacro %}
