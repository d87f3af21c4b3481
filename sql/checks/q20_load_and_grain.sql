-- Q20: the latest load of a table that an output reads, the rows that break its grain, and its profile.
-- Aggregates only: a row for each day's digest, with the table's totals on every row.
-- A table with a date or partition column is read for the lookback. Any other is read whole, as the
-- sync will read it.
{% import 'sources/flat.sql' as flat %}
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
    {% if loaded_at and loaded_at.type == 'text' %}
    -- Snowflake unloads a time with a space before its offset.
    {% set closed_up = "REPLACE(REPLACE(REPLACE(" ~ sql.column(loaded_at) ~ ", ' +', '+'), ' -', '-'), ' Z', 'Z')" %}
    {{ sql.micros(sql.as_timestamp(closed_up)) }} AS load_micros,
    {% else %}
    {{ sql.micros(sql.as_timestamp(sql.column(loaded_at))) if loaded_at else sql.null('integer') }} AS load_micros,
    {% endif %}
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
  SELECT * FROM table_rows WHERE is_current_row
),

-- In history mode a load may only end a row's validity, so every version counts here.
loads AS (
  SELECT
    -- One row stamped next year must not keep the table fresh until then.
    MAX(CASE WHEN load_micros BETWEEN 1 AND {{ horizon | bind('horizon') }} THEN load_micros END) AS cutoff_micros,
    COUNT(CASE WHEN load_micros > {{ horizon | bind('horizon') }} THEN 1 END) AS future_rows
  FROM table_rows
),

{% set is_keyless %}FALSE{% for column in grain %} OR key_{{ loop.index }} IS NULL{% endfor %}{% endset %}
totals AS (
  SELECT
    {% for column in profiled %}
    COUNT(CASE WHEN is_filled_{{ loop.index }} THEN 1 END) AS filled_{{ loop.index }},
    {% if column in quantities %}
    {% set log_size = 'log_size_' ~ loop.index %}
    -- Rounded, and withheld for a few rows, so that no row's value can be told from it.
    COUNT({{ log_size }}) AS numbers_{{ loop.index }},
    CASE WHEN COUNT({{ log_size }}) >= 3 THEN ROUND(AVG({{ log_size }}), 2) END AS log_mean_{{ loop.index }},
    CASE WHEN COUNT({{ log_size }}) >= 3 THEN ROUND(STDDEV_SAMP({{ log_size }}), 1) END AS log_spread_{{ loop.index }},
    {% endif %}
    {% endfor %}
    COUNT(CASE WHEN {{ is_keyless }} THEN 1 END) AS keyless_rows,
    COUNT(*) AS row_count
  FROM current_rows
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

-- A sum does not depend on the order of the rows. The two primes keep it within 64 bits.
digests AS (
  SELECT row_day, SUM(MOD(row_hash, 1073741789)) AS digest_1, SUM(MOD(row_hash, 1073741783)) AS digest_2
  FROM (SELECT row_day, row_hash FROM current_rows UNION ALL SELECT '', 0) AS hashes  -- a row even for an empty table
  GROUP BY row_day
)

SELECT *
FROM digests CROSS JOIN loads CROSS JOIN totals CROSS JOIN repeats
