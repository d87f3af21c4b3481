-- Mixpanel: a distinct_id without a $user_id is an anonymous device.
SELECT *,
       COALESCE(sent_device_id, CASE WHEN user_id IS NULL THEN distinct_id END) AS device_id,
       -- Mixpanel treats a row as a repeat when its event, user, time and insert ID are all the same.
       NULLIF(insert_id, '') || ' ' || COALESCE(distinct_id, '') || ' '
         || CAST({{ sql.micros('happened_at') }} AS STRING) AS message_key
FROM columns
