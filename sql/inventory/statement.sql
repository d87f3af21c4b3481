{# One statement for all Parts, because BigQuery bills a column once per statement.

   staged ─┬─ event_rows ──── Part A, transport duplicates, Part F
           ├─ property_rows ─ Parts B to F, and nested_rows for Part E
           └─ traffic ─────── Q15

   Days before the window need Part A alone, and read only the columns that it takes. #}
{% import staging_file as vendor %}
{% import 'inventory/macros.sql' as inventory %}
{% import 'personal.sql' as personal %}
-- The inventory of {{ tool_key }}: counts by day, and no event's own data.
{{ sql.with_held() }}
{% filter trim %}{% include 'inventory/staged.sql' %}{% endfilter %}
{% set sections = ['event_rows', 'part_a_events'] %}
{% if detailed_days %}
{% set sections = sections + ['property_rows', 'nested_rows', 'part_b_types', 'part_c_values', 'part_d_duplicates', 'part_e_personal', 'part_f_identifiers'] %}
{% endif %}
{% for section in sections + (['q15_sessions'] if 'sessions' in parts else []) %},

{% filter trim %}{% include 'inventory/' ~ section ~ '.sql' %}{% endfilter %}
{% endfor %}


{% for part, filled in parts.items() %}
SELECT '{{ part }}' AS part{% for name, type in columns.items() %}, {{ name if name in filled else sql.null(type) ~ ' AS ' ~ name }}{% endfor %}

FROM part_{{ part }}
{% if not loop.last %}
UNION ALL
{% endif %}
{% endfor %}
