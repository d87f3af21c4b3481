-- Q16: the channel that the warehouse's own model gives each source and medium, with its sessions.
{% import 'personal.sql' as personal %}
{% import 'sources/flat.sql' as flat %}
{% set day, sessions = table.need(model.date), table.named(model.sessions) %}
WITH totals AS (
  SELECT
    {{ flat.text(table.need(model.source)) }} AS source,
    {{ flat.text(table.need(model.medium)) }} AS medium,
    {{ flat.text(table.named(model.campaign)) }} AS campaign,
    {{ flat.text(table.need(model.channel)) }} AS channel,
    SUM({{ flat.number(sessions) if sessions else 1 }}) AS sessions,
    MIN({{ flat.day(day) }}) AS first_day,
    MAX({{ flat.day(day) }}) AS last_day,
    COUNT(CASE WHEN {{ flat.is_bad_day(day) }}{{ ' OR ' ~ flat.is_bad_number(sessions) if sessions }} THEN 1 END) AS unreadable
  FROM {{ sql.table(table.table) }}
  WHERE {{ flat.within(day, period) }}
  GROUP BY 1, 2, 3, 4
)

SELECT
  {{ personal.redacted('source') }} AS source,
  {{ personal.redacted('medium') }} AS medium,
  {{ personal.redacted('campaign') }} AS campaign,
  {{ personal.redacted('channel') }} AS channel,
  sessions,
  CASE WHEN unreadable = 0 THEN first_day END AS first_day,
  CASE WHEN unreadable = 0 THEN last_day END AS last_day,
  unreadable
FROM totals
LIMIT {{ limit }}
