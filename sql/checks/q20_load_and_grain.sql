-- Q20: the latest load of a table that an output reads, the rows that break its grain or its
-- `columns`, and its profile.
-- Aggregates only: one row for the table, and one for each day.
-- A table with a date or partition column is read for the lookback. Any other is read whole, as the
-- sync will read it.
{% import 'sources/flat.sql' as flat %}
{% import 'checks/column_rules.sql' as rules %}
{% set is_keyless %}FALSE{% for column in grain %} OR key_{{ loop.index }} IS NULL{% endfor %}{% endset %}
{% set profile %}
    {% for column in profiled %}
    COUNT(CASE WHEN is_filled_{{ loop.index }} THEN 1 END) AS filled_{{ loop.index }},
    {% if column in quantities %}
    {% set log_size = 'log_size_' ~ loop.index %}
    -- Rounded, and withheld for a few rows, so that it does not reveal one row's value.
    COUNT({{ log_size }}) AS numbers_{{ loop.index }},
    CASE WHEN COUNT({{ log_size }}) >= 3 THEN ROUND(AVG({{ log_size }}), 2) END AS log_mean_{{ loop.index }},
    CASE WHEN COUNT({{ log_size }}) >= 3 THEN ROUND(STDDEV_SAMP({{ log_size }}), 1) END AS log_spread_{{ loop.index }},
    {% endif %}
    {% endfor %}
    -- A sum does not depend on the order of the rows. The two primes keep it within 64 bits.
    COALESCE(SUM(MOD(row_hash, 1073741789)), 0) AS digest_1,
    COALESCE(SUM(MOD(row_hash, 1073741783)), 0) AS digest_2,
    COUNT(CASE WHEN {{ is_keyless }} THEN 1 END) AS keyless_rows,
    COUNT(*) AS row_count
{%- endset %}
WITH table_rows AS (
  SELECT
    {% for column in grain %}
    {% if column.type == 'text' %}
    CASE WHEN TRIM({{ sql.column(column) }}) <> '' THEN {{ sql.column(column) }} END AS key_{{ loop.index }},
    {% else %}
    {{ sql.column(column) }} AS key_{{ loop.index }},
    {% endif %}
    {% endfor %}
    {% for column in profiled %}
    {% set value = column.name | quoted %}
    {{ value }} IS NOT NULL{% if column.type == 'text' %} AND NOT {{ sql.is_empty_text(value) }}{% endif %} AS is_filled_{{ loop.index }},
    {% if column in quantities %}
    {% set size = 'ABS(' ~ sql.as_number(value) ~ ')' %}
    LN(CASE WHEN {{ size }} BETWEEN 1e-300 AND 1e300 THEN {{ size }} END) AS log_size_{{ loop.index }},
    {% endif %}
    {% endfor %}
    {{ sql.micros(sql.as_timestamp(rules.load_time(loaded_at))) if loaded_at else sql.null('integer') }} AS load_micros,
    {% if dated_by %}
    CASE WHEN NOT {{ flat.is_bad_day(dated_by) }} THEN {{ flat.digits_of_day(dated_by) }} ELSE '' END AS row_day,
    {% else %}
    '' AS row_day,
    {% endif %}
    {{ sql.hash(sql.digest(digested | map(attribute='name') | map('quoted') | list)) if digested else 0 }} AS row_hash,
    {{ flat.is_active({'active': active}) }} AS is_current_row
  FROM {{ sql.table(table) }}
  {% if dated_by %}
  WHERE {{ flat.since(dated_by, since) }}
  {% endif %}
),

current_rows AS {{ sql.streamed() }}(
  SELECT
    *,
    {% if dated_by %}
    {{ sql.null('integer') }} AS load_day
    {% else %}
    -- Days since 1970. The load time stands in for a recent row's day.
    CASE
      WHEN load_micros BETWEEN {{ recent | bind('recent') }} AND {{ horizon | bind('horizon') }}
      THEN FLOOR(load_micros / 86400000000)
    END AS load_day
    {% endif %}
  FROM table_rows
  WHERE is_current_row
),

-- In history mode a load may only end a row's validity, so every version counts here.
loads AS (
  SELECT
    -- One row stamped next year must not keep the table fresh until then.
    MAX(CASE WHEN load_micros BETWEEN 1 AND {{ horizon | bind('horizon') }} THEN load_micros END) AS cutoff_micros,
    COUNT(CASE WHEN load_micros > {{ horizon | bind('horizon') }} THEN 1 END) AS future_rows
  FROM table_rows
),

repeats AS (
  {% if grain %}
  SELECT COALESCE(SUM(key_rows - 1), 0) AS repeated_rows
  FROM (
    SELECT COUNT(*) AS key_rows
    FROM current_rows
    WHERE NOT ({{ is_keyless }})
    GROUP BY {% for column in grain %}key_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}

  ) AS per_key
  {% else %}
  SELECT 0 AS repeated_rows
  {% endif %}
),

{% if tested %}
violations AS (
  SELECT
    {% for test in tested.tests %}
    {% if test.kind %}
    COUNT(CASE WHEN {{ rules.is_broken(test) }} THEN 1 END) AS broken_{{ loop.index }},
    {% endif %}
    {% endfor %}
    COUNT(*) AS tested_rows
  FROM {{ sql.table(tested.table) }}
  WHERE {{ flat.is_active(tested) }}{{ ' AND ' ~ flat.since(tested.dated_by, since) if tested.dated_by }}
),

{% endif %}
profiles AS (
  SELECT
    TRUE AS is_total,
    '' AS row_day,
    {{ sql.null('integer') }} AS load_day,
{{ profile }}
  FROM current_rows
  {% if dated_by or loaded_at %}

  UNION ALL

  SELECT
    FALSE AS is_total,
    row_day,
    load_day,
{{ profile }}
  FROM current_rows
  GROUP BY row_day, load_day
  {% endif %}
)

SELECT *
FROM profiles CROSS JOIN loads CROSS JOIN repeats{{ ' CROSS JOIN violations' if tested }}
