{# What a value looks like, for the monitors. A form and a size say too little to give a value away. #}

{% macro _ends_with(words, then='') -%}
'(^|[^A-Za-z])({{ words | join('|') }}){{ then }}$|(^|[^A-Z])({{ words | map('capitalize') | join('|') }}|{{ words | map('upper') | join('|') }}){{ then }}$'
{%- endmacro %}

{% macro is_amount(key, wanted) -%}
{% set words = 'value revenue total subtotal amount price tax shipping cost discount fee mrr arr quantity'.split() %}
({{ sql.matches(key, _ends_with(words, '(_?(in_)?(usd|eur|gbp|cents|net|gross|Usd|USD|Cents))?')) }}
 OR {{ sql.in_list(key, wanted.money_keys, 'money_keys') }})
{%- endmacro %}

{# GA4's session ID is on every row, and the monitor of identity judges it. #}
{% macro is_id(key, wanted) -%}
(SUBSTR({{ key }}, 1, 3) <> 'ga_' AND {{ sql.matches(key, _ends_with(['id', 'uuid', 'sku', 'number'])) }}
 OR {{ sql.in_list(key, (wanted.identifier_keys + wanted.occurrence_keys) | unique(true) | list, 'id_keys') }})
{%- endmacro %}

{# The placeholders of tag managers and template languages, and what JavaScript writes for a value that it lacks. #}
{% set variable_pattern = '[{][{]|[$#][{]|[{]%|<%|%7b%7b|%24%7b|^[{][a-z_. -]+[}]$|^[[][[][a-z_. -]+]]$|^%+[a-z_]+%+$|^__[a-z_]+__$'
                          ~ '|[[]object object]|(^|[/_=:#-])undefined([/_&?-]|$)' %}

{% macro form(key, value, value_type, wanted) -%}
{% set number = sql.as_number(value) %}
CASE WHEN {{ value }} IN ('[]', '{}') THEN 'empty'
     WHEN {{ value }} IS NULL OR {{ value_type }} NOT IN ('string', 'integer', 'number') THEN 'other'
     WHEN {{ sql.matches('LOWER(' ~ value ~ ')', sql.pattern(variable_pattern, 'variable_pattern')) }} THEN 'variable'
     WHEN {{ is_amount(key, wanted) | indent(10) }}
     THEN CASE WHEN NOT COALESCE(ABS({{ number }}) < 1e18, FALSE) THEN 'not a number'
               WHEN {{ number }} > 0 THEN 'positive' WHEN {{ number }} < 0 THEN 'negative' ELSE 'zero' END
     WHEN {{ is_id(key, wanted) | indent(10) }}
     THEN CASE WHEN {{ sql.matches(value, "'^[0-9]+$'") }} THEN 'id:digits'
               WHEN {{ sql.matches(value, "'^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$'") }} THEN 'id:uuid'
               WHEN {{ sql.matches(value, "'^[0-9A-Za-z]+$'") }} THEN 'id:letters'
               ELSE 'id:' || COALESCE({{ sql.first_match(value, "'[ _:/.,#|-]'") }}, 'other') END
     WHEN {{ value_type }} = 'string' THEN 'text'
     ELSE 'other' END
{%- endmacro %}

{# An ID's length, or the power of two below an amount. The margin keeps 8 from being 2.999 in one warehouse. #}
{% macro size(form, value) -%}
CASE WHEN SUBSTR({{ form }}, 1, 3) = 'id:' THEN LEAST(LENGTH({{ value }}), 40)
     WHEN {{ form }} = 'positive' THEN {{ sql.as_integer('FLOOR(LN(GREATEST(' ~ sql.as_number(value) ~ ', 0.001)) / LN(2) + 1e-9)') }} END
{%- endmacro %}
