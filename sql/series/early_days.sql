{# A series' first week, and its days before the last two weeks. A break that is still news cannot set a usual size there. #}
{% macro is_early(series) -%}
ROW_NUMBER() OVER (PARTITION BY {{ series }} ORDER BY day) <= 7
OR day <= MAX(day) OVER (PARTITION BY {{ series }}) - 14
{%- endmacro %}
