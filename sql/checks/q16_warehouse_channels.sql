-- Q16: the channel that the warehouse's own model gives each source and medium, with its sessions.
{% import 'personal.sql' as personal %}
{% import 'sources/flat.sql' as flat %}
WITH model_columns AS (
  SELECT
    {{ flat.columns(model, session_day='day', source='text', medium='text', campaign='text', channel='text') }},
    {{ flat.number(model['sessions']) if model['sessions'] else 1 }} AS sessions,
    {{ flat.is_bad_day(model['session_day']) }} OR {{ flat.is_bad_number(model['sessions']) }} AS is_unreadable
  FROM {{ flat.table(model) }} WHERE {{ flat.within(model['session_day'], period) }}
),

totals AS (
  SELECT
    source, medium, campaign, channel,
    SUM(sessions) AS sessions,
    MIN(CASE WHEN NOT is_unreadable THEN session_day END) AS first_day,
    MAX(CASE WHEN NOT is_unreadable THEN session_day END) AS last_day,
    COUNT(CASE WHEN is_unreadable THEN 1 END) AS unreadable
  FROM model_columns
  GROUP BY source, medium, campaign, channel
)

SELECT
  {{ personal.redacted('source') }} AS source,
  {{ personal.redacted('medium') }} AS medium,
  {{ personal.redacted('campaign') }} AS campaign,
  {{ personal.redacted('channel') }} AS channel,
  sessions, first_day, last_day, unreadable
FROM totals
LIMIT {{ limit }}
