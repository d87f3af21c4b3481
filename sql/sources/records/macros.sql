{# What the tool's side and the system of record's must do alike, so that their hashes agree. #}
{% import 'personal.sql' as personal %}

{% set same_group = 'PARTITION BY day, event, property, currency, order_group' %}

{# 12.0 is the same key as 12. #}
{% macro key(text) -%}
CASE WHEN {{ sql.matches(text, "'^[0-9]+[.]0+$'") }} THEN {{ sql.replace_all(text, "'[.]0+$'", "''") }} ELSE {{ text }} END
{%- endmacro %}

{# NULL for a number too large to be a price, which could overflow a sum. #}
{% macro hundredths(number) %}CASE WHEN ABS({{ number }}) < 1e12 THEN {{ sql.as_integer('ROUND(' ~ number ~ ' * 100)') }} END{% endmacro %}

{# The key itself goes in, and not its hash. The state has no keys, so guessed amounts cannot be tried against it. #}
{% macro amount_hash(key, hundredths, salt) %}{{ personal.hashed(key ~ " || ' amount ' || " ~ sql.as_text(hundredths), salt) }}{% endmacro %}

{# Anything but a code is left out, because it could be any text. #}
{% macro currency(text) %}CASE WHEN {{ sql.matches(text, "'^[A-Za-z]{3}$'") }} THEN UPPER({{ text }}) ELSE '' END{% endmacro %}
