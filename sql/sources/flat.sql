{# Reading the columns of a connector's flat table, whichever type the loader gave them.
   A column that the table lacks is passed as none. #}

{% macro text(column) -%}
{% if column %}NULLIF(TRIM({{ sql.as_text(sql.column(column)) }}), ''){% else %}{{ sql.null('text') }}{% endif %}
{%- endmacro %}

{# An ID is text, and one that a loader stored as 111.0 is 111. #}
{% macro id(column) -%}
{% if column and column.type == 'number' %}{{ sql.as_text(sql.as_integer(sql.column(column))) }}{% else %}{{ text(column) }}{% endif %}
{%- endmacro %}

{% macro number(column) %}{{ sql.as_number(sql.column(column)) }}{% endmacro %}

{% macro instant(column) %}{{ sql.as_timestamp(sql.column(column)) }}{% endmacro %}

{# A null flag is not set. #}
{% macro is_true(column) %}COALESCE({{ sql.as_boolean(sql.column(column)) }}, FALSE){% endmacro %}

{# A checkbox that is off is as good as empty. #}
{% macro is_filled(column) %}COALESCE(LOWER({{ text(column) }}), 'false') <> 'false'{% endmacro %}

{# In history mode a record has a row per version, and a deleted one has no active row. #}
{% macro is_active(table) -%}
{% if table.active %}COALESCE({{ sql.as_boolean(sql.column(table.active)) }}, TRUE){% else %}TRUE{% endif %}
{%- endmacro %}

{% macro is_current(table) -%}
{{ is_active(table) }}
{%- for column in table.deleted %} AND NOT {{ is_true(column) }}{% endfor %}
{%- endmacro %}

{% macro digits_of_day(column) %}REPLACE(SUBSTR({{ text(column) }}, 1, 10), '-', ''){% endmacro %}

{# As 20261028, whatever the column's type. #}
{% macro day(column) -%}
{% if column.type in ('date', 'timestamp') %}REPLACE({{ sql.as_text(sql.as_date(sql.column(column))) }}, '-', ''){% else %}{{ digits_of_day(column) }}{% endif %}
{%- endmacro %}

{% macro is_bad_day(column) -%}
{% if column.type in ('date', 'timestamp') %}{{ sql.is_misread(sql.column(column)) or 'FALSE' }}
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
   stays bare and prunes. A day that cannot be read is let through, so that its row is never passed over. #}
{% macro between(column, first, after=none) -%}
{% set is_text = column.type not in ('date', 'timestamp') %}
{% set day, form = (digits_of_day(column), '%Y%m%d') if is_text else (sql.column(column), '%Y-%m-%d') %}
{% set is_bad = is_bad_day(column) %}
({{ day }} >= '{{ first.strftime(form) }}'
{%- if after %} AND {{ day }} < '{{ after.strftime(form) }}'{% endif %}
{%- if is_bad != 'FALSE' %} OR {{ is_bad }}{% endif %})
{%- endmacro %}

{% macro within(column, days) %}{{ between(column, days.start, days.end + days.end.resolution) }}{% endmacro %}

{% macro since(column, day) %}{{ between(column, day) }}{% endmacro %}
