-- REC-03: a platform's conversions by day and campaign, in each column that counts them.
-- Meta has a row for each action type instead, whose count is `amount`.
{% import 'personal.sql' as personal %}
WITH
{% include 'sources/ads/connector.sql' %},

totals AS (
  SELECT
    first_day, campaign_id, group_id, name, action_type,
    SUM(amount) AS amount,
{% for columns in measures %}
    SUM(measure_{{ loop.index0 }}) AS measure_{{ loop.index0 }},
{% endfor %}
    COUNT(CASE WHEN is_unreadable THEN 1 END) AS unreadable
  FROM spend
  GROUP BY first_day, campaign_id, group_id, name, action_type
)

SELECT
  CASE WHEN unreadable = 0 THEN first_day END AS first_day,
{% for name in ['campaign_id', 'group_id', 'name', 'action_type'] %}
  {{ personal.redacted(name) }} AS {{ name }},
{% endfor %}
  amount, {% for columns in measures %}measure_{{ loop.index0 }}, {% endfor %}unreadable
FROM totals
LIMIT {{ limit }}
