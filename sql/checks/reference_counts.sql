-- What the system of record holds, for D12 and REC-01: a row for each hashed key, and a row a day for the rest.
{% import 'personal.sql' as personal %}
{% import 'sources/records/macros.sql' as shared %}
WITH
{% include 'sources/records/' ~ system.type ~ '.sql' %},

-- Several records with one key are one order, dated by the first.
audited_orders AS (
  SELECT record_key, currency, MIN(day) AS day, SUM(amount) AS amount,
         CASE WHEN record_key IS NULL THEN SUM(amount * amount) ELSE SUM(amount) * SUM(amount) END AS squares,
         CASE WHEN record_key IS NULL THEN SUM(quantity) ELSE 1 END AS quantity,
         CASE WHEN record_key IS NULL THEN SUM(is_refunded) ELSE MAX(is_refunded) END AS refunded,
         COUNT(CASE WHEN is_unreadable THEN 1 END) AS unreadable
  FROM (
    SELECT *, CASE WHEN record_key IS NULL THEN day END AS keyless_day FROM audited_records
  ) AS dated
  GROUP BY record_key, currency, keyless_day
),

-- `sent` is the amount that the event should carry, in hundredths, and `smallest` the currency's smallest unit in them.
audited_amounts AS (
  SELECT *, {{ shared.hundredths('amount' if in_minor_units == sent_in_minor_units else 'amount / minor_units' if in_minor_units else 'amount * minor_units') }} AS sent,
         {{ '100' if sent_in_minor_units else 'CASE WHEN minor_units = 1 THEN 100 ELSE 1 END' }} AS smallest,
         CASE WHEN key_count <= {{ most_keys }} THEN record_key END AS kept_key
  FROM (
    SELECT *, COUNT(record_key) OVER () AS key_count,
           CASE {% for units, codes in minor_units.items() %}WHEN currency IN ('{{ codes | join("', '") }}') THEN {{ units }} {% endfor %}ELSE 100 END AS minor_units
    FROM audited_orders
  ) AS with_units
),

-- The event's amount is known only as a hash, so it is compared with the hashes of the amounts that it may have.
audited_hashes AS (
  SELECT day, currency, quantity, amount, squares, refunded, unreadable, key_count,
         {{ personal.hashed('kept_key', salt) }} AS key_hash
         {%- for guess in guesses %},
         {{ shared.amount_hash('kept_key', sql.as_integer('ROUND(sent * %s / %s) * %s + smallest * %s' % (guess.factor, guess.rounded_to, guess.rounded_to, guess.offset)), salt) }} AS guess_{{ loop.index0 }}
         {%- endfor +%}
  FROM audited_amounts
)

SELECT day, currency, key_hash, SUM(quantity) AS quantity, SUM(amount) AS amount, SUM(squares) AS squares,
       SUM(refunded) AS refunded, SUM(unreadable) AS unreadable, MAX(key_count) AS key_count
       {%- for guess in guesses %}, MAX(guess_{{ loop.index0 }}) AS guess_{{ loop.index0 }}{% endfor +%}
FROM audited_hashes
GROUP BY day, currency, key_hash
