-- D12's reference: how many records the system of record has in the period, and their keys as hashes.
{% import 'personal.sql' as personal %}
WITH
{% include 'sources/records/' ~ system.type ~ '.sql' %},

audited_hashes AS (
  SELECT {{ personal.hashed('record_key', salt) }} AS key_hash, SUBSTR(currency, 1, 3) AS currency, quantity, amount, is_unreadable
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
  {{ sql.null('integer') }} AS key_hash
FROM audited_hashes
GROUP BY currency
UNION ALL
SELECT 'key count', NULL, NULL, 0, 0, COUNT(*), NULL FROM audited_keys
UNION ALL
SELECT 'key', NULL, NULL, 0, 0, 0, key_hash FROM audited_keys WHERE (SELECT COUNT(*) FROM audited_keys) <= {{ most_keys }}
