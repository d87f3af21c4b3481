{# Spend per campaign from any table whose columns audit.yaml names. `shape` is what its headings say of a row. #}
{% import 'sources/flat.sql' as flat %}
{% set day, amount = table.need(columns.date), table.need(columns.spend) %}
{% set campaign_id, name = table.named(columns.campaign_id), table.named(columns.campaign) %}
{% set end, loaded_at = table.named(shape.end), table.named(shape.loaded_at) %}
{% set last_day -%}
{% if end %}{{ flat.day(end) }}
{%- elif day.type == 'text' %}REPLACE(TRIM({{ sql.first_match(flat.text(day), "' [0-9]{4}-[0-9]{2}-[0-9]{2}$'") }}), '-', '')
{%- else %}{{ sql.null('text') }}
{%- endif %}
{%- endset %}
{% macro filled(text) %}CASE WHEN NOT {{ sql.in_list(text, nothing, 'nothing') }} THEN {{ text }} END{% endmacro %}
loaded AS (
  SELECT
    {{ flat.day(day) }} AS first_day,
    {{ last_day }} AS last_day,
    {{ flat.text(table.named(columns.platform)) }} AS platform,
    {{ filled(flat.id(campaign_id)) }} AS campaign_id,
    {{ filled(flat.text(name)) }} AS name,
    {{ filled(flat.text(table.named(columns.currency))) }} AS currency,
    {{ flat.number(amount) }} AS amount,
{% if amount.type == 'text' %}
    -- 1.500 and 1,234.50 depend on the column's number format, so they come back as written.
    CASE WHEN NOT {{ sql.matches(flat.text(amount), "'^-?([0-9]+([.]([0-9]{1,2}|[0-9]{4,}))?|(0|[0-9]{4,})[.][0-9]{3})$'") }}
         THEN {{ filled(flat.text(amount)) }} END AS written,
{% else %}
    {{ sql.null('text') }} AS written,
{% endif %}
{% if loaded_at %}
    {{ sql.column(loaded_at) ~ ' * 1000' if loaded_at.type == 'integer' else sql.micros(flat.instant(loaded_at)) }} AS load_time,
{% for heading in shape.breakdown %}
    {{ flat.text(table.need(heading)) }} AS breakdown_{{ loop.index }},
{% endfor %}
{% endif %}
    {{ flat.is_bad_day(day) }} AS is_undated,
    {{ 'FALSE' if amount.type == 'text' else flat.is_bad_number(amount) }} OR {{ flat.is_rounded_id(table, campaign_id) }} AS is_unreadable
  FROM {{ sql.table(table.table) }}
  WHERE {{ flat.is_current(table) }}
    AND ({{ flat.within(day, starts) }}
{% if end or day.type == 'text' %}
      -- A row that began earlier can reach into the period.
      OR ({{ flat.within(day, earliest) }} AND {{ last_day }} >= '{{ period.start.strftime('%Y%m%d') }}')
{% endif %}
    )
),

spend AS (
  SELECT
    first_day, last_day, platform, campaign_id, name, currency, {{ sql.null('text') }} AS time_zone,
    amount, written, is_undated OR is_unreadable AS is_unreadable
  FROM loaded
  -- A line of totals has no day, and no campaign or only a label.
  WHERE NOT (COALESCE(is_undated OR first_day IS NULL, TRUE) AND campaign_id IS NULL
             AND (name IS NULL OR {{ sql.matches('name', "'^Total(:| of [0-9]|$)'") }}))
{% if loaded_at %}
  -- Each sync appends the last days again.
  QUALIFY load_time IS NULL OR MAX(load_time) OVER (
    PARTITION BY first_day, last_day, platform, COALESCE(campaign_id, name), currency
      {%- for heading in shape.breakdown %}, breakdown_{{ loop.index }}{% endfor %}

  ) - load_time <= {{ one_load.seconds * 1000000 }}
{% endif %}
),

names AS (
  SELECT campaign_id, name FROM spend
)
