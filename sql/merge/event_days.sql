-- An event's rows and hashed occurrence keys, by day. A NULL key stands for those of a day above the cap.
WITH {% include 'merge/days.sql' %}

SELECT day, COALESCE(SUM(row_count) FILTER (part = 'events'), 0) AS row_count, LIST(key_hash) FILTER (part = 'keys') AS keys
FROM period
WHERE part IN ('events', 'keys') AND {{ sql.in_list('event', events, 'events') }}
GROUP BY day
