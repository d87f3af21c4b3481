{# Reading the columns of a connector's flat table, whichever type the loader gave them.
   A column that the table lacks is none, and reads as NULL. A table that was not synced has no rows. #}

{% macro table(table) %}{{ sql.table(table.table) if table else '(SELECT 1 AS absent LIMIT 0) AS absent' }}{% endmacro %}

{# A select list. Each argument is a column that Python has found for that name, and says how to read it. #}
{% macro columns(table) -%}
{% set readers = {'text': text, 'lower': lower, 'id': id, 'number': number, 'day': day, 'instant': instant, 'micros': micros, 'flag': is_true, 'filled': is_filled} %}
{% for name, type in kwargs.items() %}{{ readers[type](table[name]) }} AS {{ name }}{{ ',\n    ' if not loop.last }}{% endfor %}
{%- endmacro %}

{% macro nulls(type) %}{% for name in varargs %}{{ sql.null(type) }} AS {{ name }}{{ ', ' if not loop.last }}{% endfor %}{% endmacro %}

{% macro text(column) -%}
{% if column %}NULLIF(TRIM({{ sql.as_text(sql.column(column)) }}), ''){% else %}{{ sql.null('text') }}{% endif %}
{%- endmacro %}

{# An ID is text, and one that a loader stored as 111.0 is 111. #}
{% macro id(column) -%}
{% if column and column.type == 'number' %}{{ sql.as_text(sql.as_integer(sql.column(column))) }}{% else %}{{ text(column) }}{% endif %}
{%- endmacro %}

{% macro lower(column) %}LOWER({{ text(column) }}){% endmacro %}

{% macro number(column) %}{{ sql.as_number(sql.column(column)) if column else sql.null('number') }}{% endmacro %}

{% macro instant(column) %}{{ sql.as_timestamp(sql.column(column)) if column else sql.null('timestamp') }}{% endmacro %}

{# Airbyte's files have milliseconds since 1970, and its tables a timestamp. #}
{% macro micros(column) %}{{ sql.column(column) ~ ' * 1000' if column and column.type == 'integer' else sql.micros(instant(column)) }}{% endmacro %}

{# A null flag is not set. #}
{% macro is_true(column) %}COALESCE({{ sql.as_boolean(sql.column(column)) if column else sql.null('boolean') }}, FALSE){% endmacro %}

{# A checkbox that is off counts as empty. #}
{% macro is_filled(column) %}COALESCE(LOWER({{ text(column) }}), 'false') <> 'false'{% endmacro %}

{# In history mode a record has a row per version, and a deleted one has no active row. #}
{% macro is_active(table) -%}
{% if table.active %}COALESCE({{ sql.as_boolean(sql.column(table.active)) }}, TRUE){% else %}TRUE{% endif %}
{%- endmacro %}

{% macro is_deleted(table) %}({% for column in table.deleted %}{{ is_true(column) }} OR {% endfor %}FALSE){% endmacro %}

{% macro is_current(table) %}{{ is_active(table) }}{{ ' AND NOT ' ~ is_deleted(table) if table.deleted }}{% endmacro %}

{% macro digits_of_day(column) %}REPLACE(SUBSTR({{ text(column) }}, 1, 10), '-', ''){% endmacro %}

{# As 20261028, whatever the column's type. #}
{% macro day(column) -%}
{% if column.type in ('date', 'timestamp') %}REPLACE({{ sql.as_text(sql.as_date(sql.column(column))) }}, '-', ''){% else %}{{ digits_of_day(column) }}{% endif %}
{%- endmacro %}

{# The last day of a text such as 2026-10-05 - 2026-10-11. #}
{% macro end_of_range(column) -%}
{% if column.type == 'text' %}REPLACE(TRIM({{ sql.first_match(text(column), "' [0-9]{4}-[0-9]{2}-[0-9]{2}$'") }}), '-', ''){% else %}{{ sql.null('text') }}{% endif %}
{%- endmacro %}

{% macro is_bad_day(column) -%}
{% if not column %}FALSE
{%- elif column.type in ('date', 'timestamp') %}{{ sql.is_misread(sql.column(column)) or 'FALSE' }}
{%- else %}NOT COALESCE({{ sql.matches(digits_of_day(column), '^(19|20)[0-9][0-9][01][0-9][0-3][0-9]$' | bind('day_pattern')) }}, FALSE)
{%- endif %}
{%- endmacro %}

{# Not a number, or not a finite one. #}
{% macro is_bad_number(column) %}({{ text(column) }} IS NOT NULL AND NOT COALESCE(ABS({{ number(column) }}) < 1e300, FALSE)){% endmacro %}

{# A spreadsheet saves a long ID as 1.2021E+17, which has lost its last digits. #}
{% macro is_rounded_id(table, column) -%}
{{ 'ABS(' ~ sql.column(column) ~ ') > 9e15' if column and column.type == 'number' and table.table.files else 'FALSE' }}
{%- endmacro %}

{# Every warehouse compares a text literal with a date or with any kind of timestamp, so the column
   stays bare and prunes. A day that cannot be read is let through, so that its row is counted as unreadable. #}
{% macro between(column, first, after=none) -%}
{% set is_text = column.type not in ('date', 'timestamp') %}
{% set day, form = (digits_of_day(column), '%Y%m%d') if is_text else (sql.column(column), '%Y-%m-%d') %}
{% set is_bad = is_bad_day(column) %}
({{ day }} >= '{{ first.strftime(form) }}'
{%- if after %} AND {{ day }} < '{{ after.strftime(form) }}'{% endif %}
{%- if is_bad != 'FALSE' %} OR {{ is_bad }}{% endif %})
{%- endmacro %}

{% macro within(column, days) %}{{ between(column, days.start, days.end + days.end.resolution) if column else 'TRUE' }}{% endmacro %}

{% macro since(column, day) %}{{ between(column, day) }}{% endmacro %}
