{# `required_if`. A row's or an entry's properties meet again by `row_key` or `entry_key`, a digest of its content. #}
{% if wanted.conditions %}
-- Each property has three terms: itself, its `condition`, and the `carrier` that is counted where that is met.
condition_terms AS (
  {{ sql.bound_rows(wanted.conditions, 'conditions', ['event', 'scope', 'property', 'paired_by', 'term', 'term_scope', 'term_property', 'term_value']) }}
),

condition_rows AS (
  SELECT day, event, source, app_version, scope, property, SUM(carriers) AS expected, SUM(GREATEST(carriers - present, 0)) AS missing
  FROM (
    SELECT day, event, source, app_version, scope, property,
           SUM(CASE WHEN term = 'condition' THEN row_count ELSE 0 END) AS met,
           SUM(CASE WHEN term = 'carrier' THEN row_count ELSE 0 END) AS carriers,
           SUM(CASE WHEN term = 'property' THEN row_count ELSE 0 END) AS present
    FROM (
      SELECT v.day, v.event, v.source, v.app_version, t.scope, t.property, t.term, v.row_count,
             CASE t.paired_by WHEN 'entry' THEN v.entry_key ELSE v.row_key END AS pair_key
      FROM property_rows AS v
      JOIN condition_terms AS t ON t.event = v.event AND t.term_scope = v.scope AND t.term_property = v.property
      WHERE v.is_present AND (t.term_value IS NULL OR t.term_value = v.value)
    ) AS terms
    GROUP BY day, event, source, app_version, scope, property, pair_key
  ) AS paired
  WHERE met > 0
  GROUP BY day, event, source, app_version, scope, property
),

{% endif %}
-- The list entries, or GA4's items, that there are for each property inside them.
entry_rows AS (
  SELECT v.day, v.event, v.source, v.app_version, p.scope, p.property, p.presence, v.row_count
  FROM property_rows AS v
  JOIN planned_properties AS p ON p.event = v.event AND p.scope = v.scope AND p.carrier = v.property
)
