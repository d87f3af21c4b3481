-- REC-02 and REC-03: the user's model by day and campaign. Every row counts, as it does in a dashboard.
{% import 'personal.sql' as personal %}
{% import 'sources/flat.sql' as flat %}
WITH model_columns AS (
  SELECT
    {{ flat.columns(model, first_day='day', platform='text', campaign_id='id', name='text', currency='text', amount='number', conversions='number') }},
    {{ flat.is_bad_day(model['first_day']) }} OR {{ flat.is_rounded_id(model, model['campaign_id']) }}
      OR {{ flat.is_bad_number(model['amount']) }} OR {{ flat.is_bad_number(model['conversions']) }} AS is_unreadable
  FROM {{ flat.table(model) }} WHERE {{ flat.within(model['first_day'], period) }}
),

totals AS (
  SELECT
    first_day, platform, campaign_id, name, currency,
    SUM(amount) AS amount,
    SUM(conversions) AS conversions,
    COUNT(CASE WHEN is_unreadable THEN 1 END) AS unreadable
  FROM model_columns
  GROUP BY first_day, platform, campaign_id, name, currency
)

SELECT
  CASE WHEN unreadable = 0 THEN first_day END AS first_day,
  {{ personal.redacted('platform') }} AS platform,
  {{ personal.redacted('campaign_id') }} AS campaign_id,
  {{ personal.redacted('name') }} AS name,
  UPPER(SUBSTR(currency, 1, 3)) AS currency,
  amount, conversions, unreadable
FROM totals
LIMIT {{ limit }}
