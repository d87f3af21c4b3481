{# The user's own query. As a subquery it can only read. The prefix keeps these names apart from the user's tables. #}
{% import 'sources/records/macros.sql' as shared %}
{% from 'sources/macros.sql' import from_text %}
{% for name, table in files.items() %}{{ name | quoted }} AS (SELECT * FROM {{ sql.table(table) }}),
{% endfor %}
audited_query AS (
{% for piece in query %}{{ bounds[piece[1:]] | bind(piece[1:]) if loop.index is even else piece }}{% endfor %}

),

audited_columns AS (
  SELECT
    {% for name in ['key', 'amount', 'currency', 'date'] %}
    NULLIF(TRIM({{ sql.as_text(system[name] or 'NULL') }}), '') AS audited_{{ name }},
    {% endfor %}
    {{ sql.as_number(system.count or 1) }} AS quantity,
    {{ system.count or 1 }} IS NOT NULL AS has_quantity
  FROM audited_query
),

audited_records AS (
  SELECT day, record_key, currency, amount, quantity, 0 AS is_refunded,
         (has_quantity AND quantity IS NULL) OR (audited_amount IS NOT NULL AND NOT COALESCE(ABS(amount) < 1e100, FALSE))
         {{- ' OR day IS NULL' if system.date }} AS is_unreadable
  FROM (
    SELECT *, {{ shared.key('audited_key') }} AS record_key, {{ shared.currency('audited_currency') }} AS currency,
           {{ sql.as_number('audited_amount') }} AS amount,
           CASE WHEN LENGTH(audited_date) <= 10 THEN {{ sql.as_date('audited_date') }}
                ELSE {{ sql.local_day(from_text('audited_date'), zone) }} END AS day
    FROM audited_columns
  ) AS typed
)
