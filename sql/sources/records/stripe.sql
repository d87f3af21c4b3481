{# Stripe's live charges, invoices or refunds that moved money, by day in the tool's time zone. #}
{% import 'sources/flat.sql' as flat %}
{% set day, key = records['day'], records['key'] %}
{% set instant = sql.from_micros(sql.column(day) ~ ' * 1000000') if day.type == 'integer' else flat.instant(day) %}
{% set typed_day = day if day.type in ('date', 'timestamp') else none %}
record_columns AS (
  SELECT
    {{ flat.columns(records, status='lower', currency='lower', amount='number', charge_id='text', is_live='flag') }},
    {{ sql.json_text(sql.as_json(sql.column(key), key.type), metadata_key) if metadata_key else flat.id(key) }} AS record_key,
    {{ sql.column(day) if day.type == 'date' else sql.local_day(instant, zone) }} AS local_day,
    ({{ flat.text(day) }} IS NOT NULL AND {{ instant }} IS NULL) OR {{ flat.is_bad_day(typed_day) }} AS is_bad_day,
    {{ flat.is_bad_number(records['amount']) }} AS is_bad_amount
  FROM {{ flat.table(records) }} WHERE {{ flat.is_current(records) }} AND {{ flat.within(typed_day, around) }}
),

charge_columns AS (
  SELECT
    {{ flat.columns(charges, id='text', is_live='flag') }}
  FROM {{ flat.table(charges) }}
),

-- A refund has no `livemode` of its own, so its charge's is used.
test_charges AS (
  SELECT DISTINCT id FROM charge_columns WHERE NOT is_live
),

audited_records AS (
  SELECT record_key, currency, amount, 1 AS quantity, is_bad_day OR is_bad_amount AS is_unreadable
  FROM record_columns
  LEFT JOIN test_charges ON test_charges.id = record_columns.charge_id
  WHERE (local_day BETWEEN {{ sql.date(period.start) }} AND {{ sql.date(period.end) }} OR is_bad_day)
    AND (amount > 0 OR is_bad_amount)
    AND status = {{ status | bind('status') }}
    AND {{ 'test_charges.id IS NULL' if charges else 'is_live' }}
)
