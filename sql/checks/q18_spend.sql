-- Q18: spend per campaign and day in the period, and every name that those campaigns have had.
-- The sessions that it joins to are in the day store, so the join itself costs no query.
{% import 'personal.sql' as personal %}
WITH
{% include staging %},

totals AS (
  SELECT
    first_day, last_day, platform, campaign_id, name, currency, time_zone, amount_text, group_id,
    SUM(usd_amount) AS usd_amount,
    SUM(CASE WHEN amount_text IS NULL THEN amount END) AS amount,
    COUNT(*) AS row_count,
    COUNT(CASE WHEN is_unreadable THEN 1 END) AS unreadable
  FROM spend
  GROUP BY first_day, last_day, platform, campaign_id, name, currency, time_zone, amount_text, group_id
),

lines AS (
  SELECT
    'spend' AS kind, first_day, last_day, platform, campaign_id, name, currency, time_zone, amount_text,
    group_id, usd_amount, amount, row_count, unreadable
  FROM totals
  UNION ALL
  SELECT 'name', NULL, NULL, NULL, campaign_id, name, NULL, NULL, NULL, NULL, NULL, 0, 0, 0
  FROM names
  WHERE name IS NOT NULL AND campaign_id IN (SELECT campaign_id FROM totals)
  GROUP BY campaign_id, name
)

SELECT
  kind,
  CASE WHEN {{ sql.matches('first_day', "'^[0-9]{8}$'") }} THEN first_day END AS first_day,
  CASE WHEN {{ sql.matches('last_day', "'^[0-9]{8}$'") }} THEN last_day END AS last_day,
  {{ personal.redacted('platform') }} AS platform,
  {{ personal.redacted('campaign_id') }} AS campaign_id,
  {{ personal.redacted('name') }} AS name,
  UPPER(SUBSTR(currency, 1, 3)) AS currency,
  time_zone,
  SUBSTR({{ personal.redacted('amount_text') }}, 1, 40) AS amount_text,
  {{ personal.redacted('group_id') }} AS group_id,
  usd_amount, amount, row_count, unreadable
FROM lines
LIMIT {{ limit }}
