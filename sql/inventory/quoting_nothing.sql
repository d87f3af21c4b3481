{# Replaces quoting.sql in narrowed.sql, which reads only names that a finding already shows, and returns no value. #}
{% macro names(relation, column, planned, caps) -%}
SELECT DISTINCT day, {{ column }} AS raw_name, {{ column }} AS name FROM {{ relation }}
{%- endmacro %}
{% macro version(version) %}{{ version }}{% endmacro %}
{% macro is_named(value) %}FALSE{% endmacro %}
