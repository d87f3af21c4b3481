-- The hashed orders of an event. A message that was sent again on a later day is marked.
WITH {% include 'merge/days.sql' %}

SELECT day, event, currency, order_group, group_hundredths, has_amount, key_hash, amount_hash, occurrences,
       message_hash IS NOT NULL AND day > MIN(day) OVER (PARTITION BY key_hash, message_hash) AS is_retry
FROM period
WHERE part = 'orders' AND property = {{ amount | bind('amount') }} AND event = {{ event | bind('event') }}
ORDER BY day, key_hash, amount_hash
