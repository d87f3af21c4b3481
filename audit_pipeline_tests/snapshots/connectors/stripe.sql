-- D12's reference: how many records the system of record has in the period, and their keys as hashes.
WITH
record_columns AS (
  SELECT
    LOWER(NULLIF(TRIM(CAST(`status` AS STRING)), '')) AS status,
    LOWER(NULLIF(TRIM(CAST(`currency` AS STRING)), '')) AS currency,
    SAFE_CAST(`amount` AS FLOAT64) AS amount,
    CAST(NULL AS STRING) AS charge_id,
    COALESCE(SAFE_CAST(`livemode` AS BOOL), FALSE) AS is_live,
    NULLIF(TRIM(CAST(`id` AS STRING)), '') AS record_key,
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

audited_records AS (
  SELECT record_key, currency, amount, 1 AS quantity, is_bad_day OR is_bad_amount AS is_unreadable
  FROM record_columns
  LEFT JOIN test_charges ON test_charges.id = record_columns.charge_id
  WHERE (local_day BETWEEN DATE '2026-10-01' AND DATE '2026-10-28' OR is_bad_day)
    AND (amount > 0 OR is_bad_amount)
    AND status = @status
    AND is_live
),

audited_hashes AS (
  SELECT CAST('0x' || SUBSTR(TO_HEX(SHA256(@salt || record_key)), 1, 15) AS INT64) AS key_hash, SUBSTR(currency, 1, 3) AS currency, quantity, amount, is_unreadable
  FROM audited_records
),

audited_keys AS (
  SELECT DISTINCT key_hash FROM audited_hashes WHERE key_hash IS NOT NULL
)

SELECT
  'currency' AS kind,
  currency,
  SUM(amount) AS amount,
  SUM(CASE WHEN key_hash IS NULL THEN quantity ELSE 0 END) AS keyless_count,
  COUNT(CASE WHEN is_unreadable THEN 1 END) AS unreadable,
  0 AS key_count,
  CAST(NULL AS INT64) AS key_hash
FROM audited_hashes
GROUP BY currency
UNION ALL
SELECT 'key count', NULL, NULL, 0, 0, COUNT(*), NULL FROM audited_keys
UNION ALL
SELECT 'key', NULL, NULL, 0, 0, 0, key_hash FROM audited_keys WHERE (SELECT COUNT(*) FROM audited_keys) <= 2000000
