-- What the system of record holds, for D12 and REC-01: a row for each hashed key, and a row a day for the rest.
WITH
audited_query AS (
SELECT id FROM shop.orders WHERE day BETWEEN @start_date AND @end_date
),

audited_columns AS (
  SELECT
    NULLIF(TRIM(CAST(id AS STRING)), '') AS audited_key,
    NULLIF(TRIM(CAST(NULL AS STRING)), '') AS audited_amount,
    NULLIF(TRIM(CAST(NULL AS STRING)), '') AS audited_currency,
    NULLIF(TRIM(CAST(NULL AS STRING)), '') AS audited_date,
    SAFE_CAST(1 AS FLOAT64) AS quantity,
    1 IS NOT NULL AS has_quantity
  FROM audited_query
),

audited_records AS (
  SELECT day, record_key, currency, amount, quantity, 0 AS is_refunded,
         (has_quantity AND quantity IS NULL) OR (audited_amount IS NOT NULL AND NOT COALESCE(ABS(amount) < 1e100, FALSE)) AS is_unreadable
  FROM (
    SELECT *, CASE WHEN REGEXP_CONTAINS(audited_key, '^[0-9]+[.]0+$') THEN REGEXP_REPLACE(audited_key, '[.]0+$', '') ELSE audited_key END AS record_key, CASE WHEN REGEXP_CONTAINS(audited_currency, '^[A-Za-z]{3}$') THEN UPPER(audited_currency) ELSE '' END AS currency,
           SAFE_CAST(audited_amount AS FLOAT64) AS amount,
           CASE WHEN LENGTH(audited_date) <= 10 THEN DATE(SAFE_CAST(audited_date AS TIMESTAMP))
                ELSE DATE(SAFE_CAST(REPLACE(REPLACE(REPLACE(audited_date, ' +', '+'), ' -', '-'), ' Z', 'Z') AS TIMESTAMP), @zone) END AS day
    FROM audited_columns
  ) AS typed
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
  SELECT *, CASE WHEN ABS(amount) < 1e12 THEN SAFE_CAST(ROUND(amount * 100) AS INT64) END AS sent,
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
