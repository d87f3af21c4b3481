-- D12's reference: how many records the system of record has in the period, and their keys as hashes.
WITH
audited_query AS (
SELECT id FROM shop.orders WHERE day BETWEEN @start_date AND @end_date
),

audited_columns AS (
  SELECT
    NULLIF(TRIM(CAST(id AS STRING)), '') AS record_key,
    SAFE_CAST(1 AS FLOAT64) AS quantity,
    1 IS NOT NULL AS has_quantity
  FROM audited_query
),

audited_records AS (
  SELECT
    -- 12.0 is the same key as 12.
    CASE WHEN REGEXP_CONTAINS(record_key, '^[0-9]+[.]0+$') THEN REGEXP_REPLACE(record_key, '[.]0+$', '')
         ELSE record_key END AS record_key,
    CAST(NULL AS STRING) AS currency, CAST(NULL AS FLOAT64) AS amount,
    quantity,
    has_quantity AND quantity IS NULL AS is_unreadable
  FROM audited_columns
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
