{# Stripe's live charges, invoices or refunds that moved money, by day in the tool's time zone. #}
{% import 'sources/flat.sql' as flat %}
{% import 'sources/records/macros.sql' as shared %}
{% set day, key = records['day'], records['key'] %}
{% set instant = sql.from_micros(sql.column(day) ~ ' * 1000000') if day.type == 'integer' else flat.instant(day) %}
{% set typed_day = day if day.type in ('date', 'timestamp') else none %}
-- Exports that overlap hold a record twice.
record_columns AS (
  SELECT{{ " DISTINCT" if records["id"] else "" }}
    {{ flat.columns(records, id='text', status='lower', currency='text', amount='number', captured_amount='number', refunded_amount='number', is_captured='lower', charge_id='text', is_live='flag') }},
    NULLIF(TRIM({{ sql.json_text(sql.as_json(sql.column(key), key.type), metadata_key) if metadata_key else flat.id(key) }}), '') AS record_key,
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

-- A hold that was never captured has the status `succeeded` too.
judged_records AS (
  SELECT record_columns.*,
         COALESCE((amount > 0 OR is_bad_amount) AND status = {{ status | bind('status') }}
                  AND COALESCE({{ sql.as_boolean('is_captured') }}, TRUE)
                  AND {{ 'test_charges.id IS NULL' if charges else 'is_live' }}, FALSE) AS is_counted
  FROM record_columns
  LEFT JOIN test_charges ON test_charges.id = record_columns.charge_id
  WHERE local_day BETWEEN {{ sql.date(period.start) }} AND {{ sql.date(period.end) }} OR is_bad_day
),

-- A record that does not count still shows that the connector ran on its day.
audited_records AS (
  SELECT local_day AS day, {{ shared.currency('currency') }} AS currency,
         CASE WHEN is_counted THEN {{ shared.key('record_key') }} END AS record_key,
         CASE WHEN is_counted THEN COALESCE(NULLIF(captured_amount, 0), amount) END AS amount,
         CASE WHEN is_counted THEN 1 ELSE 0 END AS quantity,
         CASE WHEN is_counted AND refunded_amount > 0 THEN 1 ELSE 0 END AS is_refunded,
         is_counted AND (is_bad_day OR is_bad_amount) AS is_unreadable
  FROM judged_records
)
