-- PostHog: distinct_id is the device until the user is identified.
SELECT *,
       CASE WHEN is_identified = 'false' THEN NULL ELSE distinct_id END AS user_id,
       COALESCE(sent_device_id, CASE WHEN is_identified = 'false' THEN distinct_id END) AS device_id
FROM columns
