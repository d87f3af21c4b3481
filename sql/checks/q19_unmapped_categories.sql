-- Q19: a category's rows, mapped or not, with the commonest unmapped values. All others come back as NULL.
-- A row whose raw value is empty, or is itself the catch-all label, was not mislabelled by the mapping.
{% import 'personal.sql' as personal %}
{% import 'sources/flat.sql' as flat %}
{% set is_catch_all = sql.in_list('LOWER(mapped_value)', catch_alls, 'catch_alls') %}
WITH labels AS (
  SELECT
    COALESCE(TRIM({{ sql.as_text(sql.column(mapped)) }}), '') AS mapped_value,
    COALESCE(TRIM({{ sql.as_text(sql.column(raw or mapped)) }}), '') AS raw_value
  FROM {{ sql.table(table) }}
  {% if dated_by %}
  WHERE {{ flat.since(dated_by, since) }}
  {% endif %}
),

judged AS (
  SELECT
    CASE
      {% if raw %}
      WHEN raw_value = '' THEN FALSE
      WHEN {{ is_catch_all }} THEN LOWER(raw_value) != LOWER(mapped_value)
      {% endif %}
      WHEN mapped_value = '' THEN TRUE
      {% if proper %}
      ELSE NOT ({{ sql.in_list('LOWER(mapped_value)', proper, 'proper') }})
      {% else %}
      ELSE {{ is_catch_all }}
      {% endif %}
    END AS is_unmapped,
    raw_value
  FROM labels
),

ranked AS (
  SELECT
    is_unmapped,
    raw_value,
    COUNT(*) AS row_count,
    ROW_NUMBER() OVER (PARTITION BY is_unmapped ORDER BY COUNT(*) DESC, raw_value) AS value_rank,
    COUNT(*) OVER () AS value_count
  FROM judged
  GROUP BY is_unmapped, raw_value
),

named AS (
  SELECT
    is_unmapped,
    CASE
      WHEN is_unmapped
        AND value_rank <= {{ most_values | bind('most_values') }}
        AND (value_count <= {{ few_values | bind('few_values') }} OR row_count >= {{ common_rows | bind('common_rows') }})
      THEN CASE
        WHEN {{ personal.is_harmless('raw_value', 'value') | indent(8) }} THEN SUBSTR(raw_value, 1, {{ longest_value | int }})
        ELSE '[redacted]'
      END
    END AS shown_value,
    row_count
  FROM ranked
)

SELECT is_unmapped, shown_value, SUM(row_count) AS row_count
FROM named
GROUP BY is_unmapped, shown_value
