{# Some Parts for `only` a few events and properties, for an engineer to paste. The result has no value and no hash. #}
{% import 'inventory/quoting_nothing.sql' as quoting %}
{% import 'inventory/quoting.sql' as result_quoting %}
{% include 'inventory/ctes.sql' %},

counts AS (
  {% for part in parts.values() %}
  SELECT '{{ part.name }}' AS part{% for name, type in columns.items() %}, {{ name if name in part.columns else sql.null(type) ~ ' AS ' ~ name }}{% endfor %}, row_count
  FROM part_{{ part.name }}
  {% if 'property' in part.columns %}
  WHERE {{ sql.in_list('property', only.properties, 'properties') }}
  {% endif %}
  {% if not loop.last %}
  UNION ALL
  {% endif %}
  {% endfor %}
)

SELECT part, {{ columns | reject('eq', 'app_version') | join(', ') }},
       {{ result_quoting.version('counts.app_version') | indent(7) }} AS app_version,
       SUM(row_count) AS row_count
FROM counts
GROUP BY part, {{ columns | reject('eq', 'app_version') | join(', ') }}, counts.app_version
ORDER BY day, event, source, part
