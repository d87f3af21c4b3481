-- What the system of record holds, for D12 and REC-01: a row for each hashed key, and a row a day for the rest.
WITH
-- Exports that overlap hold a record twice.
record_columns AS (
  SELECT DISTINCT
    NULLIF(TRIM(CAST(`id` AS STRING)), '') AS id,
    LOWER(NULLIF(TRIM(CAST(`status` AS STRING)), '')) AS status,
    NULLIF(TRIM(CAST(`currency` AS STRING)), '') AS currency,
    SAFE_CAST(`amount` AS FLOAT64) AS amount,
    CAST(NULL AS FLOAT64) AS captured_amount,
    CAST(NULL AS FLOAT64) AS refunded_amount,
    LOWER(CAST(NULL AS STRING)) AS is_captured,
    CAST(NULL AS STRING) AS charge_id,
    COALESCE(SAFE_CAST(`livemode` AS BOOL), FALSE) AS is_live,
    NULLIF(TRIM(NULLIF(TRIM(CAST(`id` AS STRING)), '')), '') AS record_key,
    DATE(SAFE_CAST(`created` AS TIMESTAMP), @zone) AS local_day,
    (NULLIF(TRIM(CAST(`created` AS STRING)), '') IS NOT NULL AND SAFE_CAST(`created` AS TIMESTAMP) IS NULL) OR FALSE AS is_bad_day,
    (NULLIF(TRIM(CAST(`amount` AS STRING)), '') IS NOT NULL AND NOT COALESCE(ABS(SAFE_CAST(`amount` AS FLOAT64)) < 1e300, FALSE)) AS is_bad_amount
  FROM `shop.raw.charge` WHERE TRUE AND (`created` >= '2026-09-30' AND `created` < '2026-10-30')
),

charge_columns AS (
  SELECT
    CAST(NULL AS STRING) AS id,
    COALESCE(CAST(NULL AS BOOL), FALSE) AS is_live
  FROM (SELECT 1 AS absent LIMIT 0) AS absent
),

-- A refund has no `livemode` of its own, so its charge's is used.
test_charges AS (
  SELECT DISTINCT id FROM charge_columns WHERE NOT is_live
),

-- A hold that was never captured has the status `succeeded` too.
judged_records AS (
  SELECT record_columns.*,
         COALESCE((amount > 0 OR is_bad_amount) AND status = @status
                  AND COALESCE(SAFE_CAST(is_captured AS BOOL), TRUE)
                  AND is_live, FALSE) AS is_counted
  FROM record_columns
  LEFT JOIN test_charges ON test_charges.id = record_columns.charge_id
  WHERE local_day BETWEEN DATE '2026-10-01' AND DATE '2026-10-28' OR is_bad_day
),

-- A record that does not count still shows that the connector ran on its day.
audited_records AS (
  SELECT local_day AS day, CASE WHEN REGEXP_CONTAINS(currency, '^[A-Za-z]{3}$') THEN UPPER(currency) ELSE '' END AS currency,
         CASE WHEN is_counted THEN CASE WHEN REGEXP_CONTAINS(record_key, '^[0-9]+[.]0+$') THEN REGEXP_REPLACE(record_key, '[.]0+$', '') ELSE record_key END END AS record_key,
         CASE WHEN is_counted THEN COALESCE(NULLIF(captured_amount, 0), amount) END AS amount,
         CASE WHEN is_counted THEN 1 ELSE 0 END AS quantity,
         CASE WHEN is_counted AND refunded_amount > 0 THEN 1 ELSE 0 END AS is_refunded,
         is_counted AND (is_bad_day OR is_bad_amount) AS is_unreadable
  FROM judged_records
),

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
  SELECT *, CASE WHEN ABS(amount / minor_units) < 1e12 THEN SAFE_CAST(ROUND(amount / minor_units * 100) AS INT64) END AS sent,
         CASE WHEN minor_units = 1 THEN 100 ELSE 1 END AS smallest,
         CASE WHEN key_count <= 2000000 THEN record_key END AS kept_key
  FROM (
    SELECT *, COUNT(record_key) OVER () AS key_count,
           CASE WHEN currency IN ('BIF', 'CLP', 'DJF', 'GNF', 'JPY', 'KMF', 'KRW', 'MGA', 'PYG', 'RWF', 'VND', 'VUV', 'XAF', 'XOF', 'XPF') THEN 1 WHEN currency IN ('BHD', 'JOD', 'KWD', 'OMR', 'TND') THEN 1000 ELSE 100 END AS minor_units
    FROM audited_orders
  ) AS with_units
),

-- The event's amount is known only as a hash, so it is compared with the hashes of the amounts that it may have.
audited_hashes AS (
  SELECT day, currency, quantity, amount, squares, refunded, unreadable, key_count,
         CAST('0x' || SUBSTR(TO_HEX(SHA256(@salt || kept_key)), 1, 15) AS INT64) AS key_hash
  FROM audited_amounts
)

SELECT day, currency, key_hash, SUM(quantity) AS quantity, SUM(amount) AS amount, SUM(squares) AS squares,
       SUM(refunded) AS refunded, SUM(unreadable) AS unreadable, MAX(key_count) AS key_count
FROM audited_hashes
GROUP BY day, currency, key_hash
