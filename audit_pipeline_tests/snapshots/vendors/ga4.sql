SET TimeZone = 'UTC';

-- ga4 on files (duckdb), 1 of 1.
-- The inventory of ga4: counts by day, and no event's own data.
WITH
staged_0 AS (
  SELECT *
  FROM (
    WITH columns AS (
      SELECT CAST("event_name" AS STRING) AS event_name,
             CAST("user_id" AS STRING) AS user_id,
             CAST("user_pseudo_id" AS STRING) AS device_id,
             CAST("platform" AS STRING) AS platform,
             CAST("app_info"."version" AS STRING) AS sent_version,
             CAST("device"."web_info"."hostname" AS STRING) AS web_hostname,
             CAST("device"."web_info"."browser" AS STRING) AS browser,
             CAST("device"."category" AS STRING) AS device_type,
             CAST("device"."operating_system" AS STRING) AS os_name,
             CAST("geo"."country" AS STRING) AS country,
             CAST("privacy_info"."analytics_storage" AS STRING) AS consent,
             CAST(NULL AS STRING) AS item_count,
             CAST("session_traffic_source_last_click"."cross_channel_campaign"."source" AS STRING) AS cross_source,
             CAST("session_traffic_source_last_click"."cross_channel_campaign"."medium" AS STRING) AS cross_medium,
             CAST("session_traffic_source_last_click"."cross_channel_campaign"."campaign_name" AS STRING) AS cross_campaign_name,
             CAST("session_traffic_source_last_click"."cross_channel_campaign"."campaign_id" AS STRING) AS cross_campaign_id,
             CAST("session_traffic_source_last_click"."cross_channel_campaign"."default_channel_group" AS STRING) AS cross_default_channel_group,
             CAST("session_traffic_source_last_click"."manual_campaign"."source" AS STRING) AS manual_source,
             CAST("session_traffic_source_last_click"."manual_campaign"."medium" AS STRING) AS manual_medium,
             CAST("session_traffic_source_last_click"."manual_campaign"."campaign_name" AS STRING) AS manual_campaign_name,
             CAST("session_traffic_source_last_click"."manual_campaign"."campaign_id" AS STRING) AS manual_campaign_id,
             CAST("session_traffic_source_last_click"."google_ads_campaign"."campaign_id" AS STRING) AS ads_campaign_id,
             CAST("session_traffic_source_last_click"."google_ads_campaign"."campaign_name" AS STRING) AS ads_campaign_name,
             CAST("collected_traffic_source"."manual_source" AS STRING) AS collected_source,
             CAST("collected_traffic_source"."manual_medium" AS STRING) AS collected_medium,
             CAST("collected_traffic_source"."manual_campaign_name" AS STRING) AS collected_campaign_name,
             CAST("collected_traffic_source"."manual_campaign_id" AS STRING) AS collected_campaign_id,
             CAST("collected_traffic_source"."gclid" AS STRING) AS collected_gclid,
             CAST("collected_traffic_source"."dclid" AS STRING) AS collected_dclid,
             "event_params"[list_position(list_transform("event_params", lambda pair: pair.key), 'page_location')].value AS page_value,
             "event_params"[list_position(list_transform("event_params", lambda pair: pair.key), 'ga_session_id')].value AS sent_session_id_value,
             "event_params"[list_position(list_transform("event_params", lambda pair: pair.key), 'source')].value AS sent_source_value,
             "event_params"[list_position(list_transform("event_params", lambda pair: pair.key), 'medium')].value AS sent_medium_value,
             "event_params"[list_position(list_transform("event_params", lambda pair: pair.key), 'campaign')].value AS sent_campaign_value,
             "event_params"[list_position(list_transform("event_params", lambda pair: pair.key), 'campaign_id')].value AS sent_campaign_id_value,
             "event_params"[list_position(list_transform("event_params", lambda pair: pair.key), 'gclid')].value AS sent_gclid_value,
             "event_params"[list_position(list_transform("event_params", lambda pair: pair.key), 'dclid')].value AS sent_dclid_value,
             "event_params"[list_position(list_transform("event_params", lambda pair: pair.key), 'traffic')].value AS excluded_1_value,
             "event_params"[list_position(list_transform("event_params", lambda pair: pair.key), 'value')].value AS sent_amount_value,
             TRY_CAST("event_timestamp" AS BIGINT) AS event_time,
             -- The export has no message ID, so a row with the same time, device and parameters counts as a retry.
             CASE WHEN list_contains(['purchase'], CAST("event_name" AS VARCHAR))
                  THEN CAST(hash("event_timestamp", CAST("user_pseudo_id" AS VARCHAR), "event_params") AS VARCHAR)
                  END AS message_key,
             "event_params" AS event_params,
             "user_properties" AS user_properties,
             "items" AS items,
             CASE WHEN len("event_params") >= 25
                  THEN len(list_filter("event_params", lambda pair: NOT regexp_matches(CAST(pair."key" AS VARCHAR), '<pattern db99d577>')))
                  END AS custom_parameters,

             CAST(strptime(regexp_extract(parse_filename(filename), '2[0-9]{7}'), '%Y%m%d') AS DATE) AS day
      FROM read_json(['./export/events_20260308.json'], format = 'auto', columns = {"event_name": 'VARCHAR', "user_id": 'VARCHAR', "user_pseudo_id": 'VARCHAR', "platform": 'VARCHAR', "stream_id": 'VARCHAR', "app_info": 'STRUCT(id VARCHAR, version VARCHAR)', "device": 'STRUCT(web_info STRUCT(hostname VARCHAR, browser VARCHAR), category VARCHAR, operating_system VARCHAR)', "geo": 'STRUCT(country VARCHAR)', "privacy_info": 'STRUCT(analytics_storage VARCHAR)', "session_traffic_source_last_click": '<pattern 3cff818f>', "collected_traffic_source": 'STRUCT(manual_source VARCHAR, manual_medium VARCHAR, manual_campaign_name VARCHAR, manual_campaign_id VARCHAR, gclid VARCHAR, dclid VARCHAR)', "event_date": 'VARCHAR', "event_timestamp": 'BIGINT', "items": '<pattern 7b111ded>', "event_params": 'STRUCT(key VARCHAR, value STRUCT(string_value VARCHAR, int_value BIGINT, double_value DOUBLE, float_value DOUBLE))[]', "user_properties": 'STRUCT(key VARCHAR, value STRUCT(string_value VARCHAR, int_value BIGINT, double_value DOUBLE, float_value DOUBLE))[]'})
      WHERE TRUE
    ),

    parameters AS (
      SELECT *,
             CASE WHEN page_value."string_value" IS NOT NULL THEN CAST(page_value."string_value" AS STRING) WHEN page_value."int_value" IS NOT NULL THEN CAST(page_value."int_value" AS STRING) WHEN page_value."double_value" IS NOT NULL THEN CAST(page_value."double_value" AS STRING) WHEN page_value."float_value" IS NOT NULL THEN CAST(page_value."float_value" AS STRING) END AS page,
             CASE WHEN sent_session_id_value."string_value" IS NOT NULL THEN CAST(sent_session_id_value."string_value" AS STRING) WHEN sent_session_id_value."int_value" IS NOT NULL THEN CAST(sent_session_id_value."int_value" AS STRING) WHEN sent_session_id_value."double_value" IS NOT NULL THEN CAST(sent_session_id_value."double_value" AS STRING) WHEN sent_session_id_value."float_value" IS NOT NULL THEN CAST(sent_session_id_value."float_value" AS STRING) END AS sent_session_id,
             CASE WHEN sent_source_value."string_value" IS NOT NULL THEN CAST(sent_source_value."string_value" AS STRING) WHEN sent_source_value."int_value" IS NOT NULL THEN CAST(sent_source_value."int_value" AS STRING) WHEN sent_source_value."double_value" IS NOT NULL THEN CAST(sent_source_value."double_value" AS STRING) WHEN sent_source_value."float_value" IS NOT NULL THEN CAST(sent_source_value."float_value" AS STRING) END AS sent_source,
             CASE WHEN sent_medium_value."string_value" IS NOT NULL THEN CAST(sent_medium_value."string_value" AS STRING) WHEN sent_medium_value."int_value" IS NOT NULL THEN CAST(sent_medium_value."int_value" AS STRING) WHEN sent_medium_value."double_value" IS NOT NULL THEN CAST(sent_medium_value."double_value" AS STRING) WHEN sent_medium_value."float_value" IS NOT NULL THEN CAST(sent_medium_value."float_value" AS STRING) END AS sent_medium,
             CASE WHEN sent_campaign_value."string_value" IS NOT NULL THEN CAST(sent_campaign_value."string_value" AS STRING) WHEN sent_campaign_value."int_value" IS NOT NULL THEN CAST(sent_campaign_value."int_value" AS STRING) WHEN sent_campaign_value."double_value" IS NOT NULL THEN CAST(sent_campaign_value."double_value" AS STRING) WHEN sent_campaign_value."float_value" IS NOT NULL THEN CAST(sent_campaign_value."float_value" AS STRING) END AS sent_campaign,
             CASE WHEN sent_campaign_id_value."string_value" IS NOT NULL THEN CAST(sent_campaign_id_value."string_value" AS STRING) WHEN sent_campaign_id_value."int_value" IS NOT NULL THEN CAST(sent_campaign_id_value."int_value" AS STRING) WHEN sent_campaign_id_value."double_value" IS NOT NULL THEN CAST(sent_campaign_id_value."double_value" AS STRING) WHEN sent_campaign_id_value."float_value" IS NOT NULL THEN CAST(sent_campaign_id_value."float_value" AS STRING) END AS sent_campaign_id,
             CASE WHEN sent_gclid_value."string_value" IS NOT NULL THEN CAST(sent_gclid_value."string_value" AS STRING) WHEN sent_gclid_value."int_value" IS NOT NULL THEN CAST(sent_gclid_value."int_value" AS STRING) WHEN sent_gclid_value."double_value" IS NOT NULL THEN CAST(sent_gclid_value."double_value" AS STRING) WHEN sent_gclid_value."float_value" IS NOT NULL THEN CAST(sent_gclid_value."float_value" AS STRING) END AS sent_gclid,
             CASE WHEN sent_dclid_value."string_value" IS NOT NULL THEN CAST(sent_dclid_value."string_value" AS STRING) WHEN sent_dclid_value."int_value" IS NOT NULL THEN CAST(sent_dclid_value."int_value" AS STRING) WHEN sent_dclid_value."double_value" IS NOT NULL THEN CAST(sent_dclid_value."double_value" AS STRING) WHEN sent_dclid_value."float_value" IS NOT NULL THEN CAST(sent_dclid_value."float_value" AS STRING) END AS sent_dclid,
             CASE WHEN excluded_1_value."string_value" IS NOT NULL THEN CAST(excluded_1_value."string_value" AS STRING) WHEN excluded_1_value."int_value" IS NOT NULL THEN CAST(excluded_1_value."int_value" AS STRING) WHEN excluded_1_value."double_value" IS NOT NULL THEN CAST(excluded_1_value."double_value" AS STRING) WHEN excluded_1_value."float_value" IS NOT NULL THEN CAST(excluded_1_value."float_value" AS STRING) END AS excluded_1,
             CASE WHEN sent_amount_value."string_value" IS NOT NULL THEN CAST(sent_amount_value."string_value" AS STRING) WHEN sent_amount_value."int_value" IS NOT NULL THEN CAST(sent_amount_value."int_value" AS STRING) WHEN sent_amount_value."double_value" IS NOT NULL THEN CAST(sent_amount_value."double_value" AS STRING) WHEN sent_amount_value."float_value" IS NOT NULL THEN CAST(sent_amount_value."float_value" AS STRING) END AS sent_amount
      FROM columns
    ),

    common_rows AS (
      SELECT *, COALESCE(web_hostname, split_part(regexp_extract(page, '^([A-Za-z]+://)?[^:/?#]*'), '/', -1)) AS hostname,
             -- As a number, as text, or in the cookie's form s1700000000$o2$g1.
             NULLIF(CASE WHEN contains(sent_session_id, 's') OR contains(sent_session_id, '$') OR contains(sent_session_id, '.')
                         THEN regexp_replace(sent_session_id, '^(GS[0-9][.][0-9][.])?s|([$].*|[.]0)$', '', 'g')
                         ELSE sent_session_id END, '') AS session_id,
             CASE UPPER(platform) WHEN 'WEB' THEN 'web'
                                  WHEN 'IOS' THEN 'ios'
                                  WHEN 'ANDROID' THEN 'android'
                                  ELSE '' END AS source
      FROM parameters
    )

    -- The last step of every staging query: the common names, and whether a row is test traffic.
    SELECT *,
           COALESCE(event_name, '') AS event,
           COALESCE(sent_version, '') AS app_version,
           NULLIF(message_key, '') AS message_id,
           COALESCE(FALSE
             OR list_contains(['tester-7'], user_id)
             OR list_contains(['internal'], LOWER(excluded_1))
             , FALSE) AS is_excluded
    FROM common_rows
  ) AS vendor_rows
  WHERE day BETWEEN DATE '2026-03-08' AND DATE '2026-03-08'
),

-- The one pass over whole events. Each Part that counts them groups these rows further.
row_groups AS (
  SELECT day, event, source, is_excluded, app_version, message_id, user_id, device_id, session_id, consent, browser, device_type, os_name, hostname, country, basis, utm_source, utm_medium, campaign, campaign_id, channel, amount, items_total, items_key,
         MIN(event_time) AS first_at, MAX(click_id) AS click_id,
         COUNT(*) AS row_count, COUNT(CASE WHEN custom_parameters >= 25 THEN 1 END) AS crowded_rows,
         MAX(custom_parameters) AS most_parameters
  FROM (
    SELECT day, event, source, is_excluded, app_version, message_id, user_id, device_id, session_id, consent, browser, device_type, os_name, hostname, country, basis, utm_source, utm_medium, campaign, campaign_id, channel, amount, items_total, items_key, custom_parameters, event_time, click_id
    FROM (
      -- Each row's items and attribution. `basis` is the best of GA4's three records that the row has.
      SELECT *,
             -- Only a row that lists items has a key. A condition finds the row's properties by it.
             CASE WHEN has_items THEN '' END AS items_key,
             CASE WHEN has_items THEN TRY_CAST(sent_amount AS DOUBLE) END AS amount,
             CASE WHEN has_items AND sent_amount IS NOT NULL
                  THEN CASE WHEN len(list_filter(items, lambda item: ABS(TRY_CAST(item."price" AS DOUBLE)) < 1e18 AND ABS(COALESCE(TRY_CAST(item."quantity" AS DOUBLE), 1)) < 1e18)) = len(items)
                            THEN list_sum(list_transform(items, lambda item: TRY_CAST(item."price" AS DOUBLE) * COALESCE(TRY_CAST(item."quantity" AS DOUBLE), 1))) END
                  END AS items_total,
             cross_default_channel_group AS channel,
             CASE basis WHEN 'last_click' THEN CASE WHEN is_auto_tagged THEN 'google'
                                                    WHEN is_cross_channel THEN cross_source
                                                    ELSE manual_source END
                        WHEN 'collected' THEN collected_source
                        WHEN 'parameters' THEN sent_source
                        END AS utm_source,
             CASE basis WHEN 'last_click' THEN CASE WHEN is_auto_tagged THEN 'cpc'
                                                    WHEN is_cross_channel THEN cross_medium
                                                    ELSE manual_medium END
                        WHEN 'collected' THEN collected_medium
                        WHEN 'parameters' THEN sent_medium
                        END AS utm_medium,
             CASE basis WHEN 'last_click' THEN CASE WHEN is_auto_tagged THEN NULLIF(ads_campaign_name, '(not set)')
                                                    WHEN is_cross_channel THEN cross_campaign_name
                                                    ELSE manual_campaign_name END
                        WHEN 'collected' THEN collected_campaign_name
                        WHEN 'parameters' THEN sent_campaign
                        END AS campaign,
             -- Auto-tagging's ID, else utm_id from whichever record holds it.
             CASE basis WHEN 'last_click' THEN COALESCE(NULLIF(ads_campaign_id, '(not set)'),
                                                        NULLIF(cross_campaign_id, '(not set)'),
                                                        NULLIF(manual_campaign_id, '(not set)'),
                                                        CASE WHEN collected_source = cross_source THEN collected_campaign_id END)
                        WHEN 'collected' THEN collected_campaign_id
                        WHEN 'parameters' THEN sent_campaign_id
                        END AS campaign_id,
             CASE WHEN collected_gclid <> '' THEN 'gclid'
                  WHEN collected_dclid <> '' THEN 'dclid'
                  WHEN sent_gclid <> '' THEN 'gclid'
                  WHEN sent_dclid <> '' THEN 'dclid'
                  WHEN contains(page, 'clid=') OR contains(page, 'msclkid=')
                  THEN NULLIF(regexp_extract(NULLIF(regexp_extract(page, '[?&#](gclid|dclid|msclkid)=[^&#]'), ''), 'gclid|dclid|msclkid'), '')
                  END AS click_id
      FROM (
        SELECT *, len(items) > 0 AS has_items,
               COALESCE(cross_source, cross_medium) IS NOT NULL AS is_cross_channel,
               -- The manual fields ignore auto-tagging, and call an ad click organic or leave it empty.
               COALESCE(NULLIF(ads_campaign_id, '(not set)'), NULLIF(ads_campaign_name, '(not set)'), '') <> ''
                 AND cross_default_channel_group IS NULL
                 AND COALESCE(cross_medium = 'organic',
                              COALESCE(manual_medium, '') IN ('', '(not set)', '(none)', 'organic', 'referral')) AS is_auto_tagged,
               CASE WHEN COALESCE(cross_source, cross_medium, cross_default_channel_group, manual_source, manual_medium,
                                  ads_campaign_id, ads_campaign_name) IS NOT NULL THEN 'last_click'
                    WHEN COALESCE(collected_source, collected_medium) IS NOT NULL THEN 'collected'
                    WHEN sent_source_value IS NOT NULL OR sent_medium_value IS NOT NULL THEN 'parameters'
                    ELSE 'none' END AS basis
        FROM staged_0
      ) AS traffic_rows
    ) AS described_rows

  ) AS staged_events
  GROUP BY day, event, source, is_excluded, app_version, message_id, user_id, device_id, session_id, consent, browser, device_type, os_name, hostname, country, basis, utm_source, utm_medium, campaign, campaign_id, channel, amount, items_total, items_key

),

event_groups AS (
  SELECT day, event, source, app_version, is_excluded, user_class, device_class, SUM(row_count) AS row_count,
         SUM(CASE WHEN message_id IS NULL THEN 0 ELSE row_count END) - COUNT(DISTINCT message_id) AS transport_rows,
         SUM(crowded_rows) AS crowded_rows, MAX(most_parameters) AS most_parameters
  FROM (
    SELECT *,
           CASE WHEN user_id IS NULL THEN 'null'
                WHEN LOWER(TRIM(user_id)) IN ('', 'null', 'undefined', 'nan', 'n/a', '(not set)', '[object object]', '0', '-1', 'guest', 'anonymous', 'none', 'nil', 'unknown', 'na', '{}', 'lmy47d', '00000000-0000-0000-0000-000000000000') THEN 'placeholder'
                WHEN (contains(user_id, '@') OR contains(user_id, CHR(37))) AND CASE WHEN regexp_matches(LOWER(user_id), '[^[:space:]/@:=,;("''<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}')
                THEN regexp_matches(regexp_replace(LOWER(user_id), '<pattern 24e3cfc5>', '&', 'g'), '[^[:space:]/@:=,;("''<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}')
                ELSE FALSE END THEN 'email'
                WHEN LENGTH(user_id) < 5 THEN 'short'
                WHEN LENGTH(user_id) BETWEEN 16 AND 23 AND regexp_matches(user_id, '^[1-9][0-9]*$')
                     AND (LENGTH(user_id) > 16 OR user_id > '9007199254740992') THEN 'above_2_53'
                ELSE 'fine' END AS user_class,
           CASE WHEN device_id IS NULL THEN 'null'
                WHEN LOWER(TRIM(device_id)) IN ('', 'null', 'undefined', 'nan', 'n/a', '(not set)', '[object object]', '0', '-1', 'guest', 'anonymous', 'none', 'nil', 'unknown', 'na', '{}', 'lmy47d', '00000000-0000-0000-0000-000000000000') THEN 'placeholder'
                WHEN (contains(device_id, '@') OR contains(device_id, CHR(37))) AND CASE WHEN regexp_matches(LOWER(device_id), '[^[:space:]/@:=,;("''<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}')
                THEN regexp_matches(regexp_replace(LOWER(device_id), '<pattern 24e3cfc5>', '&', 'g'), '[^[:space:]/@:=,;("''<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}')
                ELSE FALSE END THEN 'email'
                WHEN LENGTH(device_id) < 5 THEN 'short'
                WHEN LENGTH(device_id) BETWEEN 16 AND 23 AND regexp_matches(device_id, '^[1-9][0-9]*$')
                     AND (LENGTH(device_id) > 16 OR device_id > '9007199254740992') THEN 'above_2_53'
                ELSE 'fine' END AS device_class
    FROM row_groups
  ) AS classed
  GROUP BY day, event, source, app_version, is_excluded, user_class, device_class

),

event_names AS (
  SELECT day, raw_name, name_kind,
         CASE WHEN name_kind = 'redacted' THEN '[redacted]'
              WHEN name_kind = 'overflow' THEN '[other names]'
              WHEN name_kind = 'plain' THEN SUBSTR(raw_name, 1, 500)
              ELSE CASE WHEN NOT (CASE WHEN regexp_matches(LOWER(pattern), '<pattern d38e06d5>')
                                       THEN regexp_matches(regexp_replace(LOWER(pattern), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                                       ELSE FALSE END
                                  OR CASE WHEN regexp_matches(LOWER(pattern), '<pattern 526b2466>')
                                          THEN regexp_matches(regexp_replace(LOWER(pattern), '<pattern b920f7ca>', '&', 'g'), '<pattern 526b2466>')
                                          ELSE FALSE END) THEN SUBSTR(pattern, 1, 500) ELSE '[name withheld]' END END AS name
  FROM (
    SELECT day, raw_name, pattern,
           CASE WHEN is_planned THEN 'plain'
                WHEN is_personal THEN 'redacted'
                WHEN namesakes <= 250 AND ROW_NUMBER() OVER (
                       PARTITION BY day, is_planned OR is_personal OR namesakes > 250
                       ORDER BY row_count DESC, raw_name) <= 2000
                  THEN CASE WHEN is_harmless THEN 'plain' ELSE 'masked' END
                WHEN pattern <> raw_name AND DENSE_RANK() OVER (
                       PARTITION BY day, is_personal ORDER BY namesakes DESC, pattern) <= 200 THEN 'folded'
                ELSE 'overflow' END AS name_kind
    FROM (
      SELECT *, COUNT(*) OVER (PARTITION BY day, pattern) AS namesakes
      FROM (
        SELECT day, raw_name, row_count,
               list_contains(['plan_chosen', 'purchase', 'sign_up'], raw_name) AS is_planned,
               CASE WHEN regexp_matches(LOWER(raw_name), '<pattern db4c6355>')
                    THEN regexp_matches(regexp_replace(LOWER(raw_name), '<pattern 24e3cfc5>', '&', 'g'), '<pattern db4c6355>')
                    ELSE FALSE END AS is_personal,
               NOT (CASE WHEN regexp_matches(LOWER(raw_name), '<pattern d38e06d5>')
                         THEN regexp_matches(regexp_replace(LOWER(raw_name), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                         ELSE FALSE END
                    OR CASE WHEN regexp_matches(LOWER(raw_name), '<pattern 526b2466>')
                            THEN regexp_matches(regexp_replace(LOWER(raw_name), '<pattern b920f7ca>', '&', 'g'), '<pattern 526b2466>')
                            ELSE FALSE END) AS is_harmless,
               regexp_replace(raw_name, '[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}|[0-9a-fA-F]{8,}|[0-9]{2,}', '<id>', 'g') AS pattern
        FROM (
          SELECT day, event AS raw_name, SUM(row_count) AS row_count
          FROM event_groups WHERE NOT is_excluded GROUP BY day, event
        ) AS counted
      ) AS described
    ) AS grouped
  ) AS judged

),

event_rows AS (
  SELECT g.day, n.name AS event, g.source, CASE WHEN LENGTH(g.app_version) < 6 THEN g.app_version ELSE SUBSTR(CASE WHEN CASE WHEN regexp_matches(LOWER(g.app_version), '<pattern d38e06d5>')
              THEN regexp_matches(regexp_replace(LOWER(g.app_version), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
              ELSE FALSE END THEN '[redacted]' ELSE g.app_version END, 1, 50) END AS app_version,
         g.user_class, g.device_class, g.row_count, g.transport_rows, g.crowded_rows, g.most_parameters
  FROM event_groups AS g
  JOIN event_names AS n ON n.day = g.day AND n.raw_name = g.event
  WHERE NOT g.is_excluded
),

-- Part A: rows per event, and the most custom parameters on a row.
part_events AS (
  SELECT day, event, source, app_version, SUM(row_count) AS row_count,
         SUM(crowded_rows) AS crowded_rows, MAX(most_parameters) AS most_parameters
  FROM event_rows
  GROUP BY day, event, source, app_version
),

-- Part A: rows of test traffic.
part_excluded AS (
  SELECT day, SUM(row_count) AS row_count FROM event_groups WHERE is_excluded GROUP BY day
),

-- Part A: how many names each replaced name stands for. Masked names are counted across days, by a salted hash.
part_event_names AS (
  SELECT day, name AS event, name_kind, CASE WHEN name_kind = 'masked' THEN CAST('0x' || substr(sha256('the salt is withheld' || raw_name), 1, 15) AS BIGINT) END AS name_hash,
         COUNT(*) AS name_count
  FROM event_names
  WHERE name_kind <> 'plain'
  GROUP BY day, name, name_kind, name_hash
),

planned_properties AS (
  SELECT cells[1] AS event, cells[2] AS scope, cells[3] AS property, cells[4] AS presence, cells[5] AS accepted_types, cells[6] AS other_values, cells[7] AS uniqueness, cells[8] AS holds, cells[9] AS carrier, cells[10] AS judged_as
  FROM (SELECT unnest(from_json('<pattern 15082bc6>', '[["VARCHAR"]]')) AS cells)
),

allowed_values AS (
  SELECT cells[1] AS event, cells[2] AS scope, cells[3] AS property, cells[4] AS value, cells[5] AS value_status
  FROM (SELECT unnest(from_json('<pattern 1cf1677f>', '[["VARCHAR"]]')) AS cells)
),

staged_properties AS (

  -- Only a parameter can be an occurrence key. Other pairs omit the message ID, which would read the parameters.
  SELECT day, event, source, app_version, is_excluded,
         message_id, row_key, entry_key, segment_key, 1 AS row_count,
         'event' AS scope, CAST(pair_key AS STRING) AS property,
         CASE WHEN string_value IS NOT NULL THEN 'string'
              WHEN int_value IS NOT NULL THEN 'integer'
              WHEN double_value IS NOT NULL OR float_value IS NOT NULL THEN 'number'
              ELSE 'null' END AS value_type,
         -- With COALESCE, DuckDB would cast every slot of every row.
         CASE WHEN string_value IS NOT NULL THEN CAST(string_value AS STRING)
              WHEN int_value IS NOT NULL THEN CAST(int_value AS STRING)
              WHEN double_value IS NOT NULL THEN CAST(double_value AS STRING)
              WHEN float_value IS NOT NULL THEN CAST(float_value AS STRING)
              END AS value
  FROM (
    SELECT day, event, source, app_version, is_excluded, message_id,
           row_key, segment_key, CAST(NULL AS VARCHAR) AS entry_key,
           pair."value"."string_value" AS string_value,
           pair."value"."int_value" AS int_value,
           pair."value"."double_value" AS double_value,
           pair."value"."float_value" AS float_value,
           pair."key" AS pair_key
    FROM (SELECT *, unnest(event_params) AS pair FROM (SELECT *, CAST(NULL AS VARCHAR) AS row_key, CAST(hash(day, event, source, browser, device_type, os_name, hostname, country, app_version) AS VARCHAR) AS segment_key FROM staged_0) WHERE len(event_params) > 0)
  ) AS pairs
  UNION ALL
  -- Only a parameter can be an occurrence key. Other pairs omit the message ID, which would read the parameters.
  SELECT day, event, source, app_version, is_excluded,
         CAST(NULL AS STRING) AS message_id, row_key, entry_key, segment_key, 1 AS row_count,
         'user' AS scope, CAST(pair_key AS STRING) AS property,
         CASE WHEN string_value IS NOT NULL THEN 'string'
              WHEN int_value IS NOT NULL THEN 'integer'
              WHEN double_value IS NOT NULL OR float_value IS NOT NULL THEN 'number'
              ELSE 'null' END AS value_type,
         -- With COALESCE, DuckDB would cast every slot of every row.
         CASE WHEN string_value IS NOT NULL THEN CAST(string_value AS STRING)
              WHEN int_value IS NOT NULL THEN CAST(int_value AS STRING)
              WHEN double_value IS NOT NULL THEN CAST(double_value AS STRING)
              WHEN float_value IS NOT NULL THEN CAST(float_value AS STRING)
              END AS value
  FROM (
    SELECT day, event, source, app_version, is_excluded, message_id,
           row_key, segment_key, CAST(NULL AS VARCHAR) AS entry_key,
           pair."value"."string_value" AS string_value,
           pair."value"."int_value" AS int_value,
           pair."value"."double_value" AS double_value,
           pair."value"."float_value" AS float_value,
           pair."key" AS pair_key
    FROM (SELECT *, unnest(user_properties) AS pair FROM (SELECT *, CAST(NULL AS VARCHAR) AS row_key, CAST(hash(day, event, source, browser, device_type, os_name, hostname, country, app_version) AS VARCHAR) AS segment_key FROM staged_0) WHERE len(user_properties) > 0)
  ) AS pairs
  UNION ALL
  -- Only a parameter can be an occurrence key. Other pairs omit the message ID, which would read the parameters.
  SELECT day, event, source, app_version, is_excluded,
         CAST(NULL AS STRING) AS message_id, row_key, entry_key, segment_key, 1 AS row_count,
         'item' AS scope, CAST(pair_key AS STRING) AS property,
         CASE WHEN string_value IS NOT NULL THEN 'string'
              WHEN int_value IS NOT NULL THEN 'integer'
              WHEN double_value IS NOT NULL OR float_value IS NOT NULL THEN 'number'
              ELSE 'null' END AS value_type,
         -- With COALESCE, DuckDB would cast every slot of every row.
         CASE WHEN string_value IS NOT NULL THEN CAST(string_value AS STRING)
              WHEN int_value IS NOT NULL THEN CAST(int_value AS STRING)
              WHEN double_value IS NOT NULL THEN CAST(double_value AS STRING)
              WHEN float_value IS NOT NULL THEN CAST(float_value AS STRING)
              END AS value
  FROM (
    SELECT day, event, source, app_version, is_excluded, message_id,
           row_key, segment_key, CAST(NULL AS VARCHAR) AS entry_key,
           pair."value"."string_value" AS string_value,
           pair."value"."int_value" AS int_value,
           pair."value"."double_value" AS double_value,
           pair."value"."float_value" AS float_value,
           pair."key" AS pair_key
    FROM (SELECT *, unnest(item."item_params") AS pair FROM (SELECT *, unnest(items) AS item FROM (SELECT *, CAST(NULL AS VARCHAR) AS row_key, CAST(hash(day, event, source, browser, device_type, os_name, hostname, country, app_version) AS VARCHAR) AS segment_key FROM staged_0) WHERE len(items) > 0) WHERE len(item."item_params") > 0)
  ) AS pairs
  UNION ALL
  -- Each item is a property with no name, which Part B counts to find the items that lack a field.
  -- Only the required fields are counted by segment.
  SELECT day, event, source, app_version, is_excluded, CAST(NULL AS VARCHAR) AS message_id, row_key, entry_key,
         CASE WHEN LOWER(field) IN ('f0') THEN segment_key END AS segment_key,
         row_count, 'item' AS scope,
         CASE LOWER(field) WHEN 'f1' THEN 'item_brand' WHEN 'f2' THEN 'item_category' WHEN 'f3' THEN 'item_id' WHEN 'f4' THEN 'item_name' WHEN 'f5' THEN 'item_variant' WHEN 'f6' THEN 'price' WHEN 'f7' THEN 'quantity' WHEN 'f0' THEN '' END AS property,
         CASE LOWER(field) WHEN 'f1' THEN 'string' WHEN 'f2' THEN 'string' WHEN 'f3' THEN 'string' WHEN 'f4' THEN 'string' WHEN 'f5' THEN 'string' WHEN 'f6' THEN 'number' WHEN 'f7' THEN 'integer' WHEN 'f0' THEN 'object' END AS value_type,
         CASE WHEN LOWER(field) <> 'f0' THEN field_text END AS value
  FROM (
    SELECT day, event, source, app_version, is_excluded, row_key, entry_key, segment_key, f1, f2, f3, f4, f5, f6, f7, CAST('' AS STRING) AS f0, COUNT(*) AS row_count
    FROM (
      SELECT NULLIF(CAST(item."item_brand" AS STRING), '(not set)') AS f1,
             NULLIF(CAST(item."item_category" AS STRING), '(not set)') AS f2,
             NULLIF(CAST(item."item_id" AS STRING), '(not set)') AS f3,
             NULLIF(CAST(item."item_name" AS STRING), '(not set)') AS f4,
             NULLIF(CAST(item."item_variant" AS STRING), '(not set)') AS f5,
             NULLIF(CAST(item."price" AS STRING), '(not set)') AS f6,
             NULLIF(CAST(item."quantity" AS STRING), '(not set)') AS f7,
             day, event, source, app_version, is_excluded, row_key, CAST(NULL AS VARCHAR) AS entry_key,
             segment_key
      FROM (SELECT *, unnest(items) AS item FROM (SELECT *, CAST(NULL AS VARCHAR) AS row_key, CAST(hash(day, event, source, browser, device_type, os_name, hostname, country, app_version) AS VARCHAR) AS segment_key FROM staged_0) WHERE len(items) > 0)
    ) AS item_fields
    GROUP BY day, event, source, app_version, is_excluded, row_key, entry_key, segment_key, f1, f2, f3, f4, f5, f6, f7
  ) UNPIVOT (field_text FOR field IN (f0, f1, f2, f3, f4, f5, f6, f7))
  UNION ALL
  SELECT day, event, source, app_version, is_excluded, NULL, items_key, NULL, segment_key, SUM(row_count), 'event', 'items', 'array', NULL
  FROM (SELECT *, CAST(hash(day, event, source, browser, device_type, os_name, hostname, country, app_version) AS VARCHAR) AS segment_key FROM row_groups WHERE items_key IS NOT NULL) AS listing_rows
  GROUP BY day, event, source, app_version, is_excluded, items_key, segment_key
),

-- The one pass over properties. Values are grouped first, so that each distinct one is matched once.
-- The rows with a `segment_key`, and no day, count the same properties again: by segment, and by what a value looks like.
value_groups AS (
  SELECT day, event, source, app_version, scope, property, value_type, value, message_id,
         segment_key, looks, judged_value, SUM(row_count) AS row_count
  FROM (
    SELECT day, event, source, app_version, scope, property, value_type, row_count,
           segment_key,
           CASE WHEN segment_key IS NULL THEN NULL
                WHEN value_type <> 'string'
                THEN CASE WHEN value IN ('0', '0.0') THEN CASE WHEN (regexp_matches(property, '<pattern a4a60722>')
                       OR FALSE) THEN 'zero' END END
                WHEN CASE WHEN LENGTH(value) <= 20 THEN LOWER(TRIM(value)) IN ('', 'null', 'undefined', 'nan', 'n/a', '(not set)', '[object object]') END THEN 'sentinel'
                WHEN contains(value, '{{') THEN 'unresolved'
                WHEN CASE WHEN contains(value, '@') OR contains(value, CHR(37) || '40')
                          THEN CASE WHEN regexp_matches(LOWER(value), '[^[:space:]/@:=,;("''<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}')
                                    THEN regexp_matches(regexp_replace(LOWER(value), '<pattern 24e3cfc5>', '&', 'g'), '[^[:space:]/@:=,;("''<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}')
                                    ELSE FALSE END END THEN 'email'
                END AS looks,
           CASE WHEN segment_key IS NULL THEN NULL
                WHEN list_contains(['plan', 'method'], property)
                THEN value END AS judged_value,
           CASE WHEN value_type <> 'integer' THEN value
                WHEN LENGTH(value) = 1 OR scope = 'group'
                  OR (LENGTH(value) BETWEEN 14 AND 16 AND value >= '2')  -- may be a card's number
                  OR list_contains(['method', 'order_id', 'plan', 'account_id', 'company_id', 'organization_id', 'user_id', 'workspace_id'], property)
                  OR (regexp_matches(property, '<pattern a4a60722>')
                      OR FALSE)
                  OR (SUBSTR(property, 1, 3) <> 'ga_' AND regexp_matches(property, '(^|[^A-Za-z])(id|uuid|sku|number)$|(^|[^A-Z])(Id|Uuid|Sku|Number|ID|UUID|SKU|NUMBER)$')
                      OR list_contains(['order_id'], property))
                THEN value END AS value,
           CASE WHEN FALSE THEN row_key END AS row_key,
           CASE WHEN FALSE THEN entry_key END AS entry_key,
           CASE WHEN message_id IS NOT NULL AND list_contains(['order_id'], property) THEN message_id END AS message_id
    FROM (
      SELECT * REPLACE (
             -- The vendor's own keys are most of the rows, and are counted by segment only if planned.
             CASE WHEN value_type = 'null' OR property IN (SELECT unnest(['batch_ordering_id', 'batch_page_id', 'campaign', 'campaign_id', 'content', 'dclid', 'debug_event', 'debug_mode', 'engaged_session_event', 'engagement_time_msec', 'entrances', 'first_open_after_install', 'first_open_time', 'first_visit_time', 'gad_campaignid', 'gad_source', 'gclid', 'gclsrc', 'ignore_referrer', 'language', 'last_deep_link_referrer', 'last_gclid', 'medium', 'page_location', 'page_path', 'page_referrer', 'page_title', 'screen_resolution', 'session_engaged', 'source', 'srsltid', 'synthetic_bundle', 'term', 'traffic_type'])) THEN NULL
                  WHEN SUBSTR(property, 1, 1) = '_'
                       AND NOT FALSE THEN NULL
                  WHEN SUBSTR(property, 1, 9) = 'firebase_'
                       AND NOT FALSE THEN NULL
                  WHEN SUBSTR(property, 1, 3) = 'ga_'
                       AND NOT FALSE THEN NULL
                  WHEN SUBSTR(property, 1, 7) = 'google_'
                       AND NOT FALSE THEN NULL
                  WHEN SUBSTR(property, 1, 5) = 'gtag.'
                       AND NOT FALSE THEN NULL
                  ELSE segment_key END AS segment_key)
      FROM staged_properties
      WHERE NOT is_excluded AND property IS NOT NULL
    ) AS sent_values
  ) AS needed_values
  GROUP BY GROUPING SETS ((day, event, source, scope, property, value_type, app_version, value, message_id),
                          (scope, property, value_type, segment_key, looks, judged_value))
  HAVING day IS NOT NULL OR segment_key IS NOT NULL

),

-- 55.0 is the integer 55, in every warehouse.
normalized_values AS (
  SELECT day, event, source, app_version, scope, property, message_id, segment_key, looks, judged_value, row_count,
         CASE WHEN value_type = 'number' AND regexp_matches(value, '^-?[0-9]+([.]0*)?$|^-?[0-9.]+[eE][+]?(1[5-9]|[2-9][0-9])$')
              THEN 'integer' ELSE value_type END AS value_type,
         CASE WHEN value_type = 'number' THEN regexp_replace(value, '[.]0*$', '', 'g') ELSE value END AS value
  FROM value_groups
),

matched_values AS (
  SELECT *, CASE WHEN card_digits IS NULL THEN matched_kind
                 WHEN MOD(TRY_CAST(TRANSLATE(SUBSTR(card_digits, 1, 1), '123456789', '246813579') AS BIGINT)
                          + TRY_CAST(SUBSTR(card_digits, 2, 1) AS BIGINT)
                          + TRY_CAST(TRANSLATE(SUBSTR(card_digits, 3, 1), '123456789', '246813579') AS BIGINT)
                          + TRY_CAST(SUBSTR(card_digits, 4, 1) AS BIGINT)
                          + TRY_CAST(TRANSLATE(SUBSTR(card_digits, 5, 1), '123456789', '246813579') AS BIGINT)
                          + TRY_CAST(SUBSTR(card_digits, 6, 1) AS BIGINT)
                          + TRY_CAST(TRANSLATE(SUBSTR(card_digits, 7, 1), '123456789', '246813579') AS BIGINT)
                          + TRY_CAST(SUBSTR(card_digits, 8, 1) AS BIGINT)
                          + TRY_CAST(TRANSLATE(SUBSTR(card_digits, 9, 1), '123456789', '246813579') AS BIGINT)
                          + TRY_CAST(SUBSTR(card_digits, 10, 1) AS BIGINT)
                          + TRY_CAST(TRANSLATE(SUBSTR(card_digits, 11, 1), '123456789', '246813579') AS BIGINT)
                          + TRY_CAST(SUBSTR(card_digits, 12, 1) AS BIGINT)
                          + TRY_CAST(TRANSLATE(SUBSTR(card_digits, 13, 1), '123456789', '246813579') AS BIGINT)
                          + TRY_CAST(SUBSTR(card_digits, 14, 1) AS BIGINT)
                          + TRY_CAST(TRANSLATE(SUBSTR(card_digits, 15, 1), '123456789', '246813579') AS BIGINT)
                          + TRY_CAST(SUBSTR(card_digits, 16, 1) AS BIGINT), 10) = 0 THEN 'card'
                 ELSE matched_kind END AS personal_kind,
         -- GA4 and Segment store JSON as text. It is kept only if it has a key that ends like a personal name.
         CASE WHEN SUBSTR(value, 1, 1) IN ('[', '{')
              THEN CASE WHEN regexp_matches(LOWER(value), '<pattern e0b83b77>') THEN value END
              END AS nested_json
  FROM (
    SELECT *, CASE WHEN matched_kind = 'long_number' THEN LPAD(regexp_replace(NULLIF(regexp_extract(LOWER(value), '<pattern 3afdad37>'), ''), '[^0-9]', '', 'g'), 16, '0') END AS card_digits
    FROM (
      SELECT *, CASE WHEN LENGTH(value) >= CASE WHEN value_type IN ('string', 'array', 'object') THEN 6 ELSE 14 END
                     THEN CASE WHEN NOT regexp_matches(LOWER(value), '<pattern cc6ed64c>') THEN NULL
                          WHEN regexp_matches(regexp_replace(LOWER(value), '<pattern 24e3cfc5>', '&', 'g'), '[^[:space:]/@:=,;("''<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}') THEN 'email'
                          WHEN regexp_matches(regexp_replace(LOWER(value), '<pattern 24e3cfc5>', '&', 'g'), '<pattern cc98fa87>') THEN 'query_key'
                          WHEN regexp_matches(regexp_replace(LOWER(value), '<pattern 24e3cfc5>', '&', 'g'), '<pattern 740d1127>') THEN 'phone'
                          WHEN regexp_matches(regexp_replace(LOWER(value), '<pattern 24e3cfc5>', '&', 'g'), '(^|[^0-9a-z./_-]|ssn[_-])(00[1-9]|0[1-9][0-9]|[1-8][0-9]{2})-(0[1-9]|[1-9][0-9])-[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)') THEN 'ssn'
                          WHEN regexp_matches(regexp_replace(LOWER(value), '<pattern 24e3cfc5>', '&', 'g'), '<pattern 74ef6c8c>')
                               AND NOT regexp_matches(LOWER(property), 'version|build|release|firmware|sdk|user.?agent|(^|_)(ver|os|app|browser)$|^[$]ip$') THEN 'ip'
                          WHEN regexp_matches(LOWER(value), '(^|[^0-9a-z./-])([0-9]{14,16}|[0-9]{4}([ -][0-9]{4}){3}|[0-9]{4}[ -][0-9]{6}[ -][0-9]{4,5})([^0-9a-z.-]|[.]( |$)|$)') THEN 'long_number' END
                     END AS matched_kind
      FROM normalized_values
    ) AS matched
  ) AS with_digits
),

-- From here on a value is kept only where the plan needs it.
classified_values AS (
  SELECT day, event, source, app_version, scope, property, message_id, segment_key, looks, judged_value, personal_kind, nested_json, row_count,
         CASE WHEN value_type IN ('string', 'number') AND LOWER(TRIM(value)) IN ('', 'null', 'undefined', 'nan', 'n/a', '(not set)', '[object object]') THEN 'sentinel'
              WHEN value_type = 'integer' AND value IN ('0', '1') THEN 'zero_one'
              WHEN value_type <> 'string' THEN value_type
              WHEN value IN ('0', '1') THEN 'zero_one_string'
              WHEN LOWER(value) IN ('true', 'false') THEN 'boolean_string'
              WHEN value >= ':' THEN 'string'  -- begins with no digit or sign
              WHEN regexp_matches(value, '^-?[0-9]+([.][0-9]+)?$') THEN 'numeric_string'
              WHEN regexp_matches(value, '^[0-9]{4}-[01][0-9]-[0-3][0-9]([T ][0-2][0-9]:[0-5][0-9][0-9:.]* ?(Z|UTC|[+-][0-9:]+)?)?$') THEN 'timestamp'
              ELSE 'string' END AS value_type,
         CASE WHEN value_type <> 'null' AND (scope = 'group' OR list_contains(['account_id', 'company_id', 'organization_id', 'user_id', 'workspace_id'], property)
                OR (value_type = 'integer' AND list_contains(['order_id'], property)))
              THEN CASE WHEN value IS NULL THEN 'null'
                   WHEN LOWER(TRIM(value)) IN ('', 'null', 'undefined', 'nan', 'n/a', '(not set)', '[object object]', '0', '-1', 'guest', 'anonymous', 'none', 'nil', 'unknown', 'na', '{}', 'lmy47d', '00000000-0000-0000-0000-000000000000') THEN 'placeholder'
                   WHEN (contains(value, '@') OR contains(value, CHR(37))) AND CASE WHEN regexp_matches(LOWER(value), '[^[:space:]/@:=,;("''<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}')
                   THEN regexp_matches(regexp_replace(LOWER(value), '<pattern 24e3cfc5>', '&', 'g'), '[^[:space:]/@:=,;("''<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}')
                   ELSE FALSE END THEN 'email'
                   WHEN LENGTH(value) < 5 THEN 'short'
                   WHEN LENGTH(value) BETWEEN 16 AND 23 AND regexp_matches(value, '^[1-9][0-9]*$')
                        AND (LENGTH(value) > 16 OR value > '9007199254740992') THEN 'above_2_53'
                   ELSE 'fine' END
              END AS identifier_class,
         CASE WHEN list_contains(['method', 'order_id', 'plan'], property) THEN value END AS value,
         value_form, CASE WHEN SUBSTR(value_form, 1, 3) = 'id:' THEN LEAST(LENGTH(formed.value), 40)
              WHEN value_form = 'positive' THEN TRY_CAST(FLOOR(LN(GREATEST(TRY_CAST(formed.value AS DOUBLE), 0.001)) / LN(2) + 1e-9) AS BIGINT) END AS value_size
  FROM (SELECT *, CASE WHEN value IN ('[]', '{}') THEN 'empty'
                       WHEN value IS NULL OR value_type NOT IN ('string', 'integer', 'number') THEN 'other'
                       WHEN regexp_matches(LOWER(value), '<pattern 78a45d40>') THEN 'variable'
                       WHEN (regexp_matches(property, '<pattern a4a60722>')
                             OR FALSE)
                       THEN CASE WHEN NOT COALESCE(ABS(TRY_CAST(value AS DOUBLE)) < 1e18, FALSE) THEN 'not a number'
                                 WHEN TRY_CAST(value AS DOUBLE) > 0 THEN 'positive' WHEN TRY_CAST(value AS DOUBLE) < 0 THEN 'negative' ELSE 'zero' END
                       WHEN (SUBSTR(property, 1, 3) <> 'ga_' AND regexp_matches(property, '(^|[^A-Za-z])(id|uuid|sku|number)$|(^|[^A-Z])(Id|Uuid|Sku|Number|ID|UUID|SKU|NUMBER)$')
                             OR list_contains(['order_id'], property))
                       THEN CASE WHEN regexp_matches(value, '^[0-9]+$') THEN 'id:digits'
                                 WHEN regexp_matches(value, '^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$') THEN 'id:uuid'
                                 WHEN regexp_matches(value, '^[0-9A-Za-z]+$') THEN 'id:letters'
                                 ELSE 'id:' || COALESCE(NULLIF(regexp_extract(value, '[ _:/.,#|-]'), ''), 'other') END
                       WHEN value_type = 'string' THEN 'text'
                       ELSE 'other' END AS value_form FROM matched_values) AS formed
),

typed_values AS (
  SELECT day, event, source, app_version, scope, property, message_id, value_type, value, personal_kind, identifier_class,
         nested_json, segment_key, looks, judged_value, SUM(row_count) AS row_count, COUNT(*) AS value_count,
         value_form, value_size, MAX(row_count) AS top_rows
  FROM classified_values
  GROUP BY day, event, source, app_version, scope, property, message_id, value_type, value, personal_kind, identifier_class,
           nested_json, segment_key, looks, judged_value, value_form, value_size

),

property_names AS (
  SELECT day, raw_name, name_kind,
         CASE WHEN name_kind = 'redacted' THEN '[redacted]'
              WHEN name_kind = 'overflow' THEN '[other names]'
              WHEN name_kind = 'plain' THEN SUBSTR(raw_name, 1, 500)
              ELSE CASE WHEN NOT (CASE WHEN regexp_matches(LOWER(pattern), '<pattern d38e06d5>')
                                       THEN regexp_matches(regexp_replace(LOWER(pattern), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                                       ELSE FALSE END
                                  OR CASE WHEN regexp_matches(LOWER(pattern), '<pattern be0d6178>')
                                          THEN regexp_matches(regexp_replace(LOWER(pattern), '<pattern 1b7ca68d>', '&', 'g'), '<pattern be0d6178>')
                                          ELSE FALSE END) THEN SUBSTR(pattern, 1, 500) ELSE '[name withheld]' END END AS name
  FROM (
    SELECT day, raw_name, pattern,
           CASE WHEN is_planned THEN 'plain'
                WHEN is_personal THEN 'redacted'
                WHEN namesakes <= 250 AND ROW_NUMBER() OVER (
                       PARTITION BY day, is_planned OR is_personal OR namesakes > 250
                       ORDER BY row_count DESC, raw_name) <= 2000
                  THEN CASE WHEN is_harmless THEN 'plain' ELSE 'masked' END
                WHEN pattern <> raw_name AND DENSE_RANK() OVER (
                       PARTITION BY day, is_personal ORDER BY namesakes DESC, pattern) <= 200 THEN 'folded'
                ELSE 'overflow' END AS name_kind
    FROM (
      SELECT *, COUNT(*) OVER (PARTITION BY day, pattern) AS namesakes
      FROM (
        SELECT day, raw_name, row_count,
               raw_name IN (SELECT unnest(['', 'account_id', 'amount', 'company_id', 'is_trial', 'method', 'order_id', 'organization_id', 'plan', 'seats', 'user_id', 'workspace_id'])) AS is_planned,
               CASE WHEN regexp_matches(LOWER(raw_name), '<pattern db4c6355>')
                    THEN regexp_matches(regexp_replace(LOWER(raw_name), '<pattern 24e3cfc5>', '&', 'g'), '<pattern db4c6355>')
                    ELSE FALSE END AS is_personal,
               NOT (CASE WHEN regexp_matches(LOWER(raw_name), '<pattern d38e06d5>')
                         THEN regexp_matches(regexp_replace(LOWER(raw_name), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                         ELSE FALSE END
                    OR CASE WHEN regexp_matches(LOWER(raw_name), '<pattern be0d6178>')
                            THEN regexp_matches(regexp_replace(LOWER(raw_name), '<pattern 1b7ca68d>', '&', 'g'), '<pattern be0d6178>')
                            ELSE FALSE END) AS is_harmless,
               regexp_replace(raw_name, '[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}|[0-9a-fA-F]{8,}|[0-9]{2,}', '<id>', 'g') AS pattern
        FROM (
          SELECT day, property AS raw_name, SUM(row_count) AS row_count
          FROM typed_values WHERE day IS NOT NULL GROUP BY day, property
        ) AS counted
      ) AS described
    ) AS grouped
  ) AS judged

),

-- A value that the plan allows is present, even if it looks like a sentinel.
property_rows AS (
  SELECT v.day, e.name AS event, v.source, CASE WHEN LENGTH(v.app_version) < 6 THEN v.app_version ELSE SUBSTR(CASE WHEN CASE WHEN regexp_matches(LOWER(v.app_version), '<pattern d38e06d5>')
              THEN regexp_matches(regexp_replace(LOWER(v.app_version), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
              ELSE FALSE END THEN '[redacted]' ELSE v.app_version END, 1, 50) END AS app_version,
         v.scope, n.name AS property, v.value, message_id, v.personal_kind, v.identifier_class,
         v.nested_json, v.row_count, v.value_count, v.value_form, v.value_size, v.top_rows,
         CASE WHEN v.value_type = 'sentinel' AND a.value_status IS NOT NULL THEN 'string' ELSE v.value_type END AS value_type,
         v.value_type NOT IN ('null', 'sentinel') OR a.value_status IS NOT NULL AS is_present,
         v.value_type NOT IN ('null', 'sentinel') AND p.accepted_types IS NOT NULL
           AND NOT contains(p.accepted_types, '|' || v.value_type || '|') AS is_mismatch,
         -- The property whose allowed values and constraints judge this value. A list's are for its entries.
         CASE WHEN v.value_type IN ('null', 'array', 'object') OR (v.value_type = 'sentinel' AND a.value_status IS NULL) THEN NULL
              WHEN p.holds IS NOT NULL AND SUBSTR(v.value, 1, 1) = '[' AND TRY_CAST(CAST(v.value AS VARCHAR) AS JSON) IS NOT NULL THEN NULL
              ELSE COALESCE(p.judged_as, v.property) END AS judged_as,
         p.presence, p.other_values, p.uniqueness, a.value_status
  FROM typed_values AS v
  -- Every event's name has a match. With inner joins, DuckDB may first pair each event's name with each key of its day.
  LEFT JOIN event_names AS e ON e.day = v.day AND e.raw_name = v.event
  LEFT JOIN property_names AS n ON n.day = v.day AND n.raw_name = v.property
  LEFT JOIN planned_properties AS p ON p.event = v.event AND p.scope = v.scope AND p.property = v.property
  LEFT JOIN allowed_values AS a ON a.event = v.event AND a.scope = v.scope AND a.property = v.property AND a.value = v.value
  WHERE v.day IS NOT NULL  -- the others are by segment

),

-- The list entries, or GA4's items, that there are for each property inside them.
entry_rows AS (
  SELECT v.day, v.event, v.source, v.app_version, p.scope, p.property, p.presence, v.row_count
  FROM property_rows AS v
  JOIN planned_properties AS p ON p.event = v.event AND p.scope = v.scope AND p.carrier = v.property
),

-- Part B: rows by value type. The app version is kept only where the type is not the planned one.
part_types AS (
  SELECT day, event, source, mismatch_version AS app_version, scope, property, value_type, is_mismatch AS is_tallied,
         SUM(row_count) AS row_count
  FROM (SELECT *, CASE WHEN is_mismatch THEN app_version END AS mismatch_version FROM property_rows) AS typed
  GROUP BY day, event, source, mismatch_version, scope, property, value_type, is_mismatch
),

-- Part B: rows or list entries that lack a required property.
-- The scope 'unread' stands for an event whose properties were not exported.
expected_rows AS (
  SELECT day, event, source, app_version, row_count
  FROM part_events
  WHERE day BETWEEN DATE '2026-03-08' AND DATE '2026-03-08'
  UNION ALL
  SELECT day, event, source, app_version, -row_count
  FROM property_rows
  WHERE scope = 'unread'
),

part_gaps AS (
  SELECT day, event, source, app_version, scope, property, SUM(change) AS row_count
  FROM (
    SELECT c.day, c.event, c.source, c.app_version, p.scope, p.property, c.row_count AS change
    FROM expected_rows AS c
    JOIN planned_properties AS p ON p.event = c.event
    WHERE p.presence = 'required' AND p.carrier IS NULL
    UNION ALL
    SELECT day, event, source, app_version, scope, property, row_count AS change
    FROM entry_rows
    WHERE presence = 'required'
    UNION ALL
    SELECT day, event, source, app_version, scope, property, -row_count AS change
    FROM property_rows
    WHERE presence = 'required' AND is_present
  ) AS expected_less_present
  GROUP BY day, event, source, app_version, scope, property
  HAVING SUM(change) > 0
),

-- Part B: the rows or list entries that should have a property, where that is not every row.
-- The scope 'calls' counts Segment's identify and group calls.
part_expected AS (
  SELECT day, event, source, scope, property, SUM(row_count) AS row_count
  FROM (
    SELECT day, event, source, scope, property, row_count FROM entry_rows
  ) AS carriers
  GROUP BY day, event, source, scope, property
),

planned_constraints AS (
  SELECT cells[1] AS event, cells[2] AS scope, cells[3] AS property, cells[4] AS examples, cells[5] AS pattern_is, cells[6] AS min_is, cells[7] AS max_is
  FROM (SELECT unnest(from_json('[]', '[["VARCHAR"]]')) AS cells)
),

-- Part C: values by the first constraint that they break.
constrained_values AS (
  SELECT v.day, v.event, v.source, v.app_version, v.scope, v.judged_as AS property, v.value, v.row_count, c.examples,
         CASE               WHEN TRY_CAST(v.value AS DOUBLE) < TRY_CAST(c.min_is AS DOUBLE) THEN 'min'
              WHEN TRY_CAST(v.value AS DOUBLE) > TRY_CAST(c.max_is AS DOUBLE) THEN 'max'
              WHEN TRY_CAST(v.value AS DOUBLE) IS NULL AND COALESCE(c.min_is, c.max_is) IS NOT NULL AND NOT v.is_mismatch THEN 'number'
              WHEN FALSE THEN 'unsupported'
              ELSE 'none' END AS violation
  FROM property_rows AS v
  JOIN planned_constraints AS c ON c.event = v.event AND c.scope = v.scope AND c.property = v.judged_as
),

-- Text could be anybody's name, so its example is only its shape: "draft-1" gives "aaaaa-9".
violation_examples AS (
  SELECT day, event, source, scope, property, violation, row_count,
         CASE WHEN violation <> 'none' THEN app_version END AS app_version,
         CASE WHEN violation IN ('none', 'unsupported') OR examples IS NULL THEN NULL
              WHEN violation IN ('min', 'max') THEN SUBSTR(value, 1, 40)
              ELSE regexp_replace(regexp_replace(regexp_replace(SUBSTR(value, 1, 40), '[A-Z]', 'A', 'g'), '[a-z]|[^ -~]', 'a', 'g'), '[0-9]', '9', 'g') END AS example
  FROM constrained_values
),

part_violations AS (
  SELECT day, event, source, app_version, scope, property, violation, row_count,
         CASE WHEN example IS NULL THEN NULL WHEN NOT (CASE WHEN regexp_matches(LOWER(example), '<pattern d38e06d5>')
                        THEN regexp_matches(regexp_replace(LOWER(example), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                        ELSE FALSE END
                   OR CASE WHEN regexp_matches(LOWER(example), '<pattern 3da8ffcf>')
                           THEN regexp_matches(regexp_replace(LOWER(example), '<pattern b920f7ca>', '&', 'g'), '<pattern 3da8ffcf>')
                           ELSE FALSE END) THEN example END AS value
  FROM (
    SELECT day, event, source, app_version, scope, property, violation, MIN(example) AS example, SUM(row_count) AS row_count
    FROM violation_examples
    GROUP BY day, event, source, app_version, scope, property, violation
  ) AS counted
),

-- Part B: how many names each replaced name stands for. Masked names are counted across days, by a salted hash.
part_property_names AS (
  SELECT day, name AS property, name_kind, CASE WHEN name_kind = 'masked' THEN CAST('0x' || substr(sha256('the salt is withheld' || raw_name), 1, 15) AS BIGINT) END AS name_hash,
         COUNT(*) AS name_count
  FROM property_names
  WHERE name_kind <> 'plain'
  GROUP BY day, name, name_kind, name_hash
),

-- Part C: the values of enum properties. Every row is counted; only some values are named.
enum_values AS (
  SELECT day, event, source, app_version, scope, judged_as AS property, value, row_count,
         COALESCE(value_status, 'outside') AS value_status,
         CASE WHEN value_status IS NULL AND other_values = 'named'
              THEN NOT (CASE WHEN regexp_matches(LOWER(value), '<pattern d38e06d5>')
                             THEN regexp_matches(regexp_replace(LOWER(value), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                             ELSE FALSE END
                        OR CASE WHEN regexp_matches(LOWER(value), '<pattern 3da8ffcf>')
                                THEN regexp_matches(regexp_replace(LOWER(value), '<pattern b920f7ca>', '&', 'g'), '<pattern 3da8ffcf>')
                                ELSE FALSE END)
              ELSE FALSE END AS may_be_named,
         SUM(row_count) OVER (PARTITION BY day, event, scope, judged_as, value) AS value_rows
  FROM property_rows
  WHERE other_values IS NOT NULL AND judged_as IS NOT NULL
),

ranked_values AS (
  SELECT *, DENSE_RANK() OVER (PARTITION BY day, event, scope, property, may_be_named ORDER BY value_rows DESC, value) AS place
  FROM enum_values
),

-- Among many values a rare one is likely to be free text, so it is not named.
named_values AS (
  SELECT day, event, source, scope, property, value_status, row_count,
         CASE WHEN value_status <> 'allowed' THEN app_version END AS app_version,
         CASE WHEN value_status = 'allowed' THEN value
              WHEN NOT may_be_named OR place > 50 THEN NULL
              WHEN value_rows >= 5
                   OR MAX(place) OVER (PARTITION BY day, event, scope, property, may_be_named) <= 50
              THEN SUBSTR(value, 1, 100) END AS value
  FROM ranked_values
),

part_values AS (
  SELECT day, event, source, app_version, scope, property, value_status, value, value_status <> 'allowed' AS is_tallied,
         SUM(row_count) AS row_count
  FROM named_values
  GROUP BY day, event, source, app_version, scope, property, value_status, value
),

-- Part D: repeats of one message.
part_transport AS (
  SELECT day, event, source, app_version, SUM(transport_rows) AS row_count
  FROM event_rows
  WHERE transport_rows > 0
  GROUP BY day, event, source, app_version
),

-- Part D: occurrence keys. A retry of one message is one occurrence. So is each row with no message ID.
occurrence_keys AS (
  SELECT day, event, value, MIN(message_id) AS message_id,
         CASE WHEN MIN(source) = MAX(source) THEN MIN(source) ELSE 'several' END AS source,
         COUNT(DISTINCT message_id) + SUM(CASE WHEN message_id IS NULL THEN row_count ELSE 0 END) AS occurrences,
         COUNT(*) OVER (PARTITION BY day, event) AS event_keys
  FROM property_rows
  WHERE uniqueness = 'occurrence_key' AND is_present
  GROUP BY day, event, value
),

-- A key can repeat on another day, so it comes back as a salted hash. The events with the fewest
-- keys fill the day's cap first; of the rest only the counts come back.
hashed_keys AS (
  SELECT day, event, source,
         CASE WHEN is_kept THEN CAST('0x' || substr(sha256('the salt is withheld' || value), 1, 15) AS BIGINT) END AS key_hash,
         CASE WHEN is_kept THEN CAST('0x' || substr(sha256('the salt is withheld' || message_id), 1, 15) AS BIGINT) END AS message_hash,
         COUNT(*) AS key_count, SUM(occurrences) AS occurrences
  FROM (
    SELECT *, COUNT(*) OVER (PARTITION BY day ORDER BY event_keys, event) <= 250000 AS is_kept
    FROM occurrence_keys
  ) AS capped
  GROUP BY day, event, source, key_hash, message_hash
),

part_keys AS (
  SELECT day, event, source, STRING_AGG(entry, ' ') AS packed
  FROM (
    SELECT day, event, source,
  COALESCE(CAST(key_hash AS VARCHAR), '') || ',' || COALESCE(CAST(message_hash AS VARCHAR), '') || ',' || COALESCE(CAST(key_count AS VARCHAR), '') || ',' || COALESCE(CAST(occurrences AS VARCHAR), '') AS entry,
           CEIL(ROW_NUMBER() OVER (PARTITION BY day, event, source ORDER BY day) / 1000) AS pack
    FROM hashed_keys
  ) AS entries
  GROUP BY day, event, source, pack
),

-- Part E: rows whose value looks personal, by what it looks like. The patterns are in sql/personal.sql.
part_personal AS (
  SELECT day, event, source, app_version, scope, property, personal_kind,
         SUM(row_count) AS row_count, SUM(value_count) AS value_count
  FROM property_rows
  WHERE personal_kind IS NOT NULL
  GROUP BY day, event, source, app_version, scope, property, personal_kind
),

nested_0 AS (
  SELECT day, event, source, app_version, scope, property, nested_json AS root_json, SUM(row_count) AS row_count,
         '' AS path, nested_json AS value
  FROM property_rows
  WHERE nested_json IS NOT NULL
  GROUP BY day, event, source, app_version, scope, property, nested_json
),

-- An object is read as an array of one.
nested_arrays_1 AS (
  SELECT day, event, source, app_version, scope, property, root_json, row_count, path || CASE WHEN SUBSTR(value, 1, 1) = '[' THEN '[]' ELSE '' END AS parent_path,
         TRY_CAST(CAST(CASE WHEN SUBSTR(value, 1, 1) = '[' THEN value ELSE '[' || value || ']' END AS VARCHAR) AS JSON) AS array_json
  FROM nested_0
  WHERE SUBSTR(value, 1, 1) IN ('[', '{')
),

nested_objects_1 AS (
  SELECT day, event, source, app_version, scope, property, root_json, row_count, parent_path, element_json
  FROM (SELECT *, unnest(json_extract(array_json, '$[*]')) AS element_json FROM nested_arrays_1) AS array_elements
  WHERE starts_with(ltrim(element_json, ' ' || chr(9) || chr(10) || chr(13)), '{')
),

nested_1 AS (
  SELECT day, event, source, app_version, scope, property, root_json, row_count, parent_path || '.' || member_key AS path, member_key, member_type AS value_type, member_text AS value
  FROM (SELECT *, CASE json_kind WHEN 'VARCHAR' THEN 'string' WHEN 'UBIGINT' THEN 'integer' WHEN 'BIGINT' THEN 'integer'
                                 WHEN 'DOUBLE' THEN 'number' ELSE lower(json_kind) END AS member_type
        FROM (SELECT *, unnest(json_keys(element_json)) AS member_key, unnest(json_type(element_json, '$.*')) AS json_kind,
                     unnest(json_extract_string(element_json, '$.*')) AS member_text
              FROM nested_objects_1)) AS object_members
),

-- An object is read as an array of one.
nested_arrays_2 AS (
  SELECT day, event, source, app_version, scope, property, root_json, row_count, path || CASE WHEN SUBSTR(value, 1, 1) = '[' THEN '[]' ELSE '' END AS parent_path,
         TRY_CAST(CAST(CASE WHEN SUBSTR(value, 1, 1) = '[' THEN value ELSE '[' || value || ']' END AS VARCHAR) AS JSON) AS array_json
  FROM nested_1
  WHERE SUBSTR(value, 1, 1) IN ('[', '{')
),

nested_objects_2 AS (
  SELECT day, event, source, app_version, scope, property, root_json, row_count, parent_path, element_json
  FROM (SELECT *, unnest(json_extract(array_json, '$[*]')) AS element_json FROM nested_arrays_2) AS array_elements
  WHERE starts_with(ltrim(element_json, ' ' || chr(9) || chr(10) || chr(13)), '{')
),

nested_2 AS (
  SELECT day, event, source, app_version, scope, property, root_json, row_count, parent_path || '.' || member_key AS path, member_key, member_type AS value_type, member_text AS value
  FROM (SELECT *, CASE json_kind WHEN 'VARCHAR' THEN 'string' WHEN 'UBIGINT' THEN 'integer' WHEN 'BIGINT' THEN 'integer'
                                 WHEN 'DOUBLE' THEN 'number' ELSE lower(json_kind) END AS member_type
        FROM (SELECT *, unnest(json_keys(element_json)) AS member_key, unnest(json_type(element_json, '$.*')) AS json_kind,
                     unnest(json_extract_string(element_json, '$.*')) AS member_text
              FROM nested_objects_2)) AS object_members
),

-- An object is read as an array of one.
nested_arrays_3 AS (
  SELECT day, event, source, app_version, scope, property, root_json, row_count, path || CASE WHEN SUBSTR(value, 1, 1) = '[' THEN '[]' ELSE '' END AS parent_path,
         TRY_CAST(CAST(CASE WHEN SUBSTR(value, 1, 1) = '[' THEN value ELSE '[' || value || ']' END AS VARCHAR) AS JSON) AS array_json
  FROM nested_2
  WHERE SUBSTR(value, 1, 1) IN ('[', '{')
),

nested_objects_3 AS (
  SELECT day, event, source, app_version, scope, property, root_json, row_count, parent_path, element_json
  FROM (SELECT *, unnest(json_extract(array_json, '$[*]')) AS element_json FROM nested_arrays_3) AS array_elements
  WHERE starts_with(ltrim(element_json, ' ' || chr(9) || chr(10) || chr(13)), '{')
),

nested_3 AS (
  SELECT day, event, source, app_version, scope, property, root_json, row_count, parent_path || '.' || member_key AS path, member_key, member_type AS value_type, member_text AS value
  FROM (SELECT *, CASE json_kind WHEN 'VARCHAR' THEN 'string' WHEN 'UBIGINT' THEN 'integer' WHEN 'BIGINT' THEN 'integer'
                                 WHEN 'DOUBLE' THEN 'number' ELSE lower(json_kind) END AS member_type
        FROM (SELECT *, unnest(json_keys(element_json)) AS member_key, unnest(json_type(element_json, '$.*')) AS json_kind,
                     unnest(json_extract_string(element_json, '$.*')) AS member_text
              FROM nested_objects_3)) AS object_members
),

nested_rows AS (
  SELECT * FROM nested_1 UNION ALL
  SELECT * FROM nested_2 UNION ALL
  SELECT * FROM nested_3
),

-- Part E: nested keys that end like a personal name. A row counts once, however many of its items have the key.
named_members AS (
  SELECT DISTINCT day, event, source, app_version, scope, property, root_json, row_count,
         regexp_replace(path, '[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}|[0-9a-fA-F]{8,}|[0-9]{2,}', '<id>', 'g') AS path,
         NULLIF(regexp_extract(LOWER(member_key), '<pattern 19d0f038>'), '') AS ending
  FROM nested_rows
  WHERE value_type NOT IN ('null', 'boolean')
    AND NOT LOWER(TRIM(value)) IN ('', 'null', 'undefined', 'nan', 'n/a', '(not set)', '[object object]', '0', '1', 'true', 'false', '{}', '[]')
),

part_nested_keys AS (
  SELECT day, event, source, app_version, scope, property,
         CASE WHEN place <= 50 AND NOT (CASE WHEN regexp_matches(LOWER(path), '<pattern d38e06d5>')
                        THEN regexp_matches(regexp_replace(LOWER(path), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                        ELSE FALSE END
                   OR CASE WHEN regexp_matches(LOWER(path), '<pattern 3da8ffcf>')
                           THEN regexp_matches(regexp_replace(LOWER(path), '<pattern b920f7ca>', '&', 'g'), '<pattern 3da8ffcf>')
                           ELSE FALSE END)
              THEN SUBSTR(path, 1, 500) ELSE '.*.' || ending END AS nested_path,
         SUM(row_count) AS row_count
  FROM (
    SELECT day, event, source, app_version, scope, property, path, ending, SUM(row_count) AS row_count,
           DENSE_RANK() OVER (PARTITION BY day, event, scope, property ORDER BY path) AS place
    FROM named_members
    WHERE ending IS NOT NULL
    GROUP BY day, event, source, app_version, scope, property, path, ending
  ) AS ranked
  GROUP BY day, event, source, app_version, scope, property, nested_path
),

-- Part F: identifiers by class: the tool's own two, and the properties that hold one.
identifier_rows AS (
  SELECT day, event, source, app_version, 'identity' AS scope, own.property,
         CASE own.property WHEN 'user_id' THEN user_class ELSE device_class END AS identifier_class, row_count
  FROM event_rows
  CROSS JOIN (SELECT 'user_id' AS property UNION ALL SELECT 'device_id' AS property) AS own
  UNION ALL
  SELECT day, event, source, app_version, scope, property, identifier_class, row_count
  FROM property_rows
),

part_identifiers AS (
  SELECT day, event, source, defect_version AS app_version, scope, property, identifier_class,
         scope <> 'identity' OR identifier_class <> 'fine' AS is_tallied, SUM(row_count) AS row_count
  FROM (SELECT *, CASE WHEN identifier_class <> 'fine' THEN app_version END AS defect_version FROM identifier_rows) AS classed
  WHERE identifier_class IS NOT NULL
  GROUP BY day, event, source, defect_version, scope, property, identifier_class
),

-- Each session's distinct attributions.
touches AS (
  SELECT day, source, NULLIF(device_id, '') || ' ' || session_id AS session_key, basis, utm_source, utm_medium, campaign, campaign_id, channel,
         MIN(first_at) AS first_at, MAX(click_id) AS click_id, SUM(row_count) AS row_count,
         SUM(CASE WHEN list_contains(['purchase'], event) THEN row_count ELSE 0 END) AS key_events
  FROM row_groups
  WHERE NOT is_excluded
  GROUP BY day, source, session_key, basis, utm_source, utm_medium, campaign, campaign_id, channel

),

-- Q15: rows with no pseudo ID or no session ID.
part_sessionless AS (
  SELECT day, source, SUM(row_count) AS row_count, SUM(key_events) AS key_events
  FROM touches
  WHERE session_key IS NULL
  GROUP BY day, source
),

-- Q15: sessions and key events by attribution. A session takes its earliest source and medium together, from its best basis.
first_touches AS (
  SELECT day, source, session_key, basis, utm_source, utm_medium, campaign, campaign_id, channel, first_at,
         MAX(click_id) OVER (PARTITION BY day, session_key) AS session_click_id,
         SUM(key_events) OVER (PARTITION BY day, session_key) AS session_key_events
  FROM touches
  WHERE session_key IS NOT NULL
  QUALIFY ROW_NUMBER() OVER (
    PARTITION BY day, session_key
    ORDER BY CASE basis WHEN 'last_click' THEN 1 WHEN 'collected' THEN 2 WHEN 'parameters' THEN 3 ELSE 4 END,
             CASE WHEN utm_source IS NULL AND utm_medium IS NULL THEN 1 ELSE 0 END,
             first_at, COALESCE(utm_source, ''), COALESCE(utm_medium, ''), COALESCE(campaign, ''), COALESCE(campaign_id, ''), COALESCE(channel, ''), source) = 1
),

-- Where GA4 attributes the day's sessions itself, one that it left empty stays empty.
-- A session can cross midnight, so it comes back as a salted hash, up to the day's cap.
attributed AS (
  SELECT day, source, CASE WHEN has_last_click THEN 'last_click' ELSE basis END AS basis,
         CASE WHEN is_kept THEN CAST('0x' || substr(sha256('the salt is withheld' || session_key), 1, 15) AS BIGINT) END AS session_hash,
         CASE WHEN is_kept THEN first_at END AS first_at,
         CASE WHEN basis = 'last_click' OR NOT has_last_click THEN utm_source END AS utm_source,
         CASE WHEN basis = 'last_click' OR NOT has_last_click THEN utm_medium END AS utm_medium,
         CASE WHEN basis = 'last_click' OR NOT has_last_click THEN campaign END AS campaign,
         CASE WHEN basis = 'last_click' OR NOT has_last_click THEN campaign_id END AS campaign_id,
         CASE WHEN basis = 'last_click' OR NOT has_last_click THEN channel END AS channel,
         session_click_id AS click_id, session_key_events
  FROM (
    SELECT *, COUNT(*) OVER (PARTITION BY day) <= 250000 AS is_kept,
           COUNT(CASE WHEN basis = 'last_click' THEN 1 END) OVER (PARTITION BY day) > 0 AS has_last_click
    FROM first_touches
  ) AS sized
),

ranked_attributions AS (
  SELECT day, source, basis, session_hash, first_at, utm_source, utm_medium, campaign, campaign_id, channel, click_id,
         COUNT(*) AS session_count, SUM(session_key_events) AS key_events,
         session_hash IS NULL AND ROW_NUMBER() OVER (
           PARTITION BY day, session_hash
           ORDER BY COUNT(*) DESC, COALESCE(utm_source, ''), COALESCE(utm_medium, ''), COALESCE(campaign, ''), COALESCE(campaign_id, ''), COALESCE(channel, ''), COALESCE(click_id, ''), source, basis
         ) > 10000 AS is_rare
  FROM attributed
  GROUP BY day, source, basis, session_hash, first_at, utm_source, utm_medium, campaign, campaign_id, channel, click_id
),

counted_sessions AS (
  SELECT day, source, basis, click_id, utm_source, utm_medium, campaign, campaign_id, channel, session_hash, first_at, SUM(session_count) AS session_count, SUM(key_events) AS key_events
  FROM (
    SELECT day, source, basis, click_id, session_hash, first_at, session_count, key_events,
           CASE WHEN is_rare THEN '[other]' ELSE utm_source END AS utm_source,
           CASE WHEN is_rare THEN '[other]' ELSE utm_medium END AS utm_medium,
           CASE WHEN is_rare THEN '[other]' ELSE campaign END AS campaign,
           CASE WHEN is_rare THEN '[other]' ELSE campaign_id END AS campaign_id,
           CASE WHEN is_rare THEN '[other]' ELSE channel END AS channel
    FROM ranked_attributions
  ) AS folded
  GROUP BY day, source, basis, click_id, utm_source, utm_medium, campaign, campaign_id, channel, session_hash, first_at
),

part_sessions AS (
  SELECT day, source, basis, click_id,
         SUBSTR(CASE WHEN CASE WHEN regexp_matches(LOWER(utm_source), '<pattern d38e06d5>')
              THEN regexp_matches(regexp_replace(LOWER(utm_source), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
              ELSE FALSE END THEN '[redacted]' ELSE utm_source END, 1, 500) AS utm_source,
         SUBSTR(CASE WHEN CASE WHEN regexp_matches(LOWER(utm_medium), '<pattern d38e06d5>')
              THEN regexp_matches(regexp_replace(LOWER(utm_medium), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
              ELSE FALSE END THEN '[redacted]' ELSE utm_medium END, 1, 500) AS utm_medium,
         SUBSTR(CASE WHEN CASE WHEN regexp_matches(LOWER(campaign), '<pattern d38e06d5>')
              THEN regexp_matches(regexp_replace(LOWER(campaign), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
              ELSE FALSE END THEN '[redacted]' ELSE campaign END, 1, 500) AS campaign,
         SUBSTR(CASE WHEN CASE WHEN regexp_matches(LOWER(campaign_id), '<pattern d38e06d5>')
              THEN regexp_matches(regexp_replace(LOWER(campaign_id), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
              ELSE FALSE END THEN '[redacted]' ELSE campaign_id END, 1, 500) AS campaign_id,
         SUBSTR(CASE WHEN CASE WHEN regexp_matches(LOWER(channel), '<pattern d38e06d5>')
              THEN regexp_matches(regexp_replace(LOWER(channel), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
              ELSE FALSE END THEN '[redacted]' ELSE channel END, 1, 500) AS channel,
         packed
  FROM (
    SELECT day, source, basis, click_id, utm_source, utm_medium, campaign, campaign_id, channel, STRING_AGG(entry, ' ') AS packed
    FROM (
      SELECT day, source, basis, click_id, utm_source, utm_medium, campaign, campaign_id, channel,
    COALESCE(CAST(session_hash AS VARCHAR), '') || ',' || COALESCE(CAST(first_at AS VARCHAR), '') || ',' || COALESCE(CAST(session_count AS VARCHAR), '') || ',' || COALESCE(CAST(key_events AS VARCHAR), '') AS entry,
             CEIL(ROW_NUMBER() OVER (PARTITION BY day, source, basis, click_id, utm_source, utm_medium, campaign, campaign_id, channel ORDER BY day) / 1000) AS pack
      FROM counted_sessions
    ) AS entries
    GROUP BY day, source, basis, click_id, utm_source, utm_medium, campaign, campaign_id, channel, pack
  ) AS packed_sessions
),

-- An amount beside the sum of its row's items, where every item has a price.
item_sums AS (
  SELECT day, event, source, 'value' AS property, items_total, amount, SUM(row_count) AS row_count
  FROM row_groups
  WHERE NOT is_excluded AND items_total IS NOT NULL
  GROUP BY day, event, source, items_total, amount
),

-- MON-01 to MON-03: the rows that have a property, by the form of its value (sql/inventory/forms.sql).
-- `top_rows` have the form's commonest value, which may differ between app versions.
formed_values AS (
  SELECT day, event, source, app_version, scope, property, value_form, value_size, SUM(row_count) AS row_count,
         CASE WHEN value IS NULL THEN MAX(top_rows) ELSE SUM(row_count) END AS top_rows
  FROM property_rows
  WHERE is_present
  GROUP BY day, event, source, app_version, scope, property, value_form, value_size, value
),

part_forms AS (
  SELECT day, event, source, scope, property, value_form, value_size, SUM(row_count) AS row_count, SUM(top_rows) AS top_rows
  FROM (
    SELECT day, event, source, scope, property, value_form, value_size, SUM(row_count) AS row_count, MAX(top_rows) AS top_rows
    FROM formed_values
    GROUP BY day, event, source, app_version, scope, property, value_form, value_size
  ) AS by_version
  GROUP BY day, event, source, scope, property, value_form, value_size
),

-- MON-02: rows by how far their amount is from the sum of their items, in steps of 4%. No amount is returned.
part_item_sums AS (
  SELECT s.day, e.name AS event, s.source, s.property,
         TRY_CAST(ROUND(25 * LN(LEAST(GREATEST(s.amount / s.items_total, 0.37), 2.72))) AS BIGINT) AS value_size,
         SUM(s.row_count) AS row_count
  FROM item_sums AS s
  LEFT JOIN event_names AS e ON e.day = s.day AND e.raw_name = s.event
  WHERE s.amount BETWEEN 0.001 AND 1e18 AND s.items_total >= 0.001
  GROUP BY s.day, e.name, s.source, s.property, value_size
),

-- Each event's rows and devices by browser, device, system, host, country and app version together.
segment_groups AS (
  SELECT day, event, source, browser, device_type, os_name, hostname, country, app_version,
         SUM(row_count) AS row_count, COUNT(DISTINCT COALESCE(device_id, user_id)) AS device_count,
         SUM(CASE WHEN COALESCE(device_id, '') = '' OR COALESCE(LOWER(consent) IN ('no', 'false'), FALSE) THEN row_count ELSE 0 END) AS unidentified_count
  FROM row_groups
  WHERE NOT is_excluded
  GROUP BY day, event, source, browser, device_type, os_name, hostname, country, app_version

),

-- Once for each dimension that they have. The empty dimension is the whole event.
segment_values AS (
  SELECT *
  FROM (
    SELECT day, event, source, CAST(hash(day, event, source, browser, device_type, os_name, hostname, country, app_version) AS VARCHAR) AS segment_key, row_count, device_count,
           unidentified_count, dimension,
           CASE dimension WHEN 'browser' THEN browser WHEN 'device' THEN device_type WHEN 'system' THEN os_name WHEN 'host' THEN LOWER(hostname) WHEN 'country' THEN country WHEN 'version' THEN app_version ELSE '' END AS raw_segment
    FROM segment_groups
    CROSS JOIN (SELECT '' AS dimension UNION ALL SELECT 'browser' UNION ALL SELECT 'device' UNION ALL SELECT 'system' UNION ALL SELECT 'host' UNION ALL SELECT 'country' UNION ALL SELECT 'version') AS dimensions
  ) AS unpivoted
  WHERE dimension = '' OR NOT LOWER(TRIM(raw_segment)) IN ('', 'null', 'undefined', 'nan', 'n/a', '(not set)', '[object object]')
),

-- The day's largest segments are named. A host needs a few rows, because a page's address can be any text.
segment_names AS (
  SELECT day, dimension, raw_segment,
         CASE WHEN place > 25 OR (dimension = 'host' AND row_count < 5) THEN '[other]'
              WHEN dimension = 'version' THEN CASE WHEN LENGTH(raw_segment) < 6 THEN raw_segment ELSE SUBSTR(CASE WHEN CASE WHEN regexp_matches(LOWER(raw_segment), '<pattern d38e06d5>')
                   THEN regexp_matches(regexp_replace(LOWER(raw_segment), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                   ELSE FALSE END THEN '[redacted]' ELSE raw_segment END, 1, 50) END
              WHEN dimension = 'host' AND NOT regexp_matches(raw_segment, '^(localhost|[a-z0-9_-]+([.][a-z0-9_-]+)+)$') THEN '[other]'
              WHEN NOT (CASE WHEN regexp_matches(LOWER(raw_segment), '<pattern d38e06d5>')
                        THEN regexp_matches(regexp_replace(LOWER(raw_segment), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                        ELSE FALSE END
                   OR CASE WHEN regexp_matches(LOWER(raw_segment), '<pattern 3da8ffcf>')
                           THEN regexp_matches(regexp_replace(LOWER(raw_segment), '<pattern b920f7ca>', '&', 'g'), '<pattern 3da8ffcf>')
                           ELSE FALSE END) THEN SUBSTR(raw_segment, 1, 100)
              ELSE '[name withheld]' END AS segment
  FROM (
    SELECT day, dimension, raw_segment, SUM(row_count) AS row_count,
           ROW_NUMBER() OVER (PARTITION BY day, dimension ORDER BY SUM(row_count) DESC, raw_segment) AS place
    FROM segment_values
    GROUP BY day, dimension, raw_segment
  ) AS ranked
),

-- Planned events and the day's largest others are kept apart.
segmented_events AS (
  SELECT e.day, e.event AS raw_event,
         CASE WHEN e.place <= 200 OR list_contains(['plan_chosen', 'purchase', 'sign_up'], e.event)
              THEN n.name ELSE '[other names]' END AS event
  FROM (
    SELECT day, event, ROW_NUMBER() OVER (PARTITION BY day ORDER BY SUM(row_count) DESC, event) AS place
    FROM segment_groups
    GROUP BY day, event
  ) AS e
  LEFT JOIN event_names AS n ON n.day = e.day AND n.raw_name = e.event
),

segment_rows AS (
  SELECT v.day, e.raw_event, e.event, v.source, v.segment_key, v.dimension, n.segment, v.row_count, v.device_count,
         v.unidentified_count
  FROM segment_values AS v
  LEFT JOIN segmented_events AS e ON e.day = v.day AND e.raw_event = v.event
  LEFT JOIN segment_names AS n ON n.day = v.day AND n.dimension = v.dimension AND n.raw_segment = v.raw_segment

),

-- Each event's rows and devices in each segment. A device counts once for each host or version that it was on.
part_segments AS (
  SELECT day, event, source, dimension, segment, SUM(row_count) AS row_count, SUM(device_count) AS device_count,
         SUM(unidentified_count) AS unidentified_count
  FROM segment_rows
  GROUP BY day, event, source, dimension, segment
),

-- The segments in which a property is missing or wrong.
-- Types are compared only as text, number and so on, which is how one segment's rows come to differ.
segmented_counts AS (
  SELECT s.day, s.event, s.source, v.scope, v.property, s.dimension, s.segment, SUM(v.row_count) AS present,
         SUM(CASE WHEN v.looks = 'email' THEN v.row_count ELSE 0 END) AS email_rows,
         SUM(CASE WHEN v.looks = 'zero' THEN v.row_count ELSE 0 END) AS zero_rows,
         SUM(CASE WHEN v.looks = 'unresolved' THEN v.row_count ELSE 0 END) AS unresolved_rows,
         SUM(CASE WHEN p.other_values IS NOT NULL AND a.value_status IS NULL AND SUBSTR(v.value, 1, 1) <> '[' THEN v.row_count ELSE 0 END) AS outside_rows,
         SUM(0) AS invalid_rows,
         SUM(CASE WHEN NOT contains(p.accepted_types, v.value_type) THEN v.row_count ELSE 0 END) AS mistyped_rows
  FROM (SELECT segment_key, scope, property, value_type, looks, judged_value AS value, row_count FROM typed_values) AS v
  JOIN segment_rows AS s ON s.segment_key = v.segment_key
  LEFT JOIN planned_properties AS p ON p.event = s.event AND p.scope = v.scope AND p.property = v.property
  LEFT JOIN allowed_values AS a ON a.event = s.event AND a.scope = v.scope AND a.property = v.property AND a.value = v.value
  WHERE (COALESCE(v.looks, '') <> 'sentinel' OR a.value_status IS NOT NULL) AND s.event = s.raw_event
  GROUP BY s.day, s.event, s.source, v.scope, v.property, s.dimension, s.segment

),

-- A property is expected on each event, or on each item. One with no name stands for an item.
segment_bases AS (
  SELECT day, event, source, dimension, segment, FALSE AS is_item, row_count AS base_count FROM part_segments
  UNION ALL
  SELECT day, event, source, dimension, segment, TRUE, present FROM segmented_counts WHERE scope = 'item' AND property = ''
),

segment_defects AS (
  SELECT w.day, w.event, w.source, w.scope, n.name AS property, b.dimension, b.segment, b.base_count, defect,
         COALESCE(CASE defect WHEN 'missing' THEN GREATEST(b.base_count - COALESCE(c.present, 0), 0)
                              WHEN 'mistyped' THEN c.mistyped_rows WHEN 'outside' THEN c.outside_rows WHEN 'invalid' THEN c.invalid_rows WHEN 'email' THEN c.email_rows WHEN 'zero' THEN c.zero_rows WHEN 'unresolved' THEN c.unresolved_rows END, 0) AS row_count
  FROM segmented_counts AS w
  JOIN property_names AS n ON n.day = w.day AND n.raw_name = w.property AND n.name = n.raw_name
  JOIN segment_bases AS b ON b.day = w.day AND b.event = w.event AND b.source = w.source AND b.is_item = (w.scope = 'item')
  LEFT JOIN segmented_counts AS c
    ON c.day = w.day AND c.event = w.event AND c.source = w.source AND c.scope = w.scope AND c.property = w.property
   AND c.dimension = b.dimension AND c.segment = b.segment
  CROSS JOIN (SELECT 'missing' AS defect UNION ALL SELECT 'mistyped' UNION ALL SELECT 'outside' UNION ALL SELECT 'invalid' UNION ALL SELECT 'email' UNION ALL SELECT 'zero' UNION ALL SELECT 'unresolved') AS defects
  WHERE w.dimension = '' AND w.property <> ''
),

-- The whole event's count comes back, and the segments that exceed its rate the most: two of each dimension.
part_segment_defects AS (
  SELECT day, event, source, scope, property, defect, dimension, segment, row_count, base_count
  FROM (
    SELECT *, ROW_NUMBER() OVER (PARTITION BY day, event, source, scope, property, defect, dimension ORDER BY excess DESC, segment) AS place
    FROM (
      SELECT *, row_count - base_count * MAX(CASE WHEN dimension = '' THEN TRY_CAST(row_count AS DOUBLE) / base_count END)
                                         OVER (PARTITION BY day, event, source, scope, property, defect) AS excess
      FROM segment_defects
      WHERE row_count > 0 OR (dimension = '' AND defect = 'missing')
    ) AS compared
  ) AS ranked
  WHERE dimension = '' OR (place <= 2 AND excess > 0.001)
  QUALIFY ROW_NUMBER() OVER (
    PARTITION BY day ORDER BY dimension <> '', excess DESC, base_count DESC, event, source, scope, property, defect, dimension, segment
  ) <= 10000
),

-- How rows divide among devices, sessions and users. Only counts come back.
-- The event is kept for the rows that lack an ID or consent.
visits AS (
  SELECT day, source, device_id, user_id, session_id, is_denied,
         CASE WHEN device_id IS NULL OR session_id IS NULL OR is_denied THEN event END AS lacking_event, SUM(row_count) AS row_count
  FROM (
    SELECT day, event, source, NULLIF(device_id, '') AS device_id, NULLIF(user_id, '') AS user_id, session_id,
           COALESCE(LOWER(consent) IN ('no', 'false'), FALSE) AS is_denied, row_count
    FROM row_groups
    WHERE NOT is_excluded
  ) AS identities
  GROUP BY day, source, device_id, user_id, session_id, is_denied, lacking_event

),

identity_totals AS (
  SELECT day, source, SUM(row_count) AS all_rows,
         SUM(CASE WHEN device_id IS NOT NULL THEN row_count ELSE 0 END) AS device_rows,
         SUM(CASE WHEN device_id IS NOT NULL AND session_id IS NOT NULL THEN row_count ELSE 0 END) AS session_rows,
         COUNT(DISTINCT device_id) AS devices,
         COUNT(DISTINCT device_id || ' ' || session_id) AS sessions,
         COUNT(DISTINCT CASE WHEN user_id IS NOT NULL THEN device_id END) AS identified_devices,
         MAX(CASE WHEN device_id IS NOT NULL THEN rows_of_device ELSE 0 END) AS most_device_rows,
         MAX(CASE WHEN user_id IS NOT NULL THEN devices_of_user ELSE 0 END) AS most_user_devices
  FROM (
    SELECT *, SUM(row_count) OVER (PARTITION BY day, source, device_id) AS rows_of_device,
           COUNT(DISTINCT CASE WHEN user_id IS NOT NULL THEN device_id END) OVER (PARTITION BY day, source, user_id) AS devices_of_user
    FROM visits
  ) AS sized
  GROUP BY day, source
),

part_identity AS (
  SELECT day, source, CAST(NULL AS VARCHAR) AS event, measure,
         CASE measure WHEN 'all_rows' THEN all_rows WHEN 'device_rows' THEN device_rows WHEN 'session_rows' THEN session_rows WHEN 'devices' THEN devices WHEN 'sessions' THEN sessions WHEN 'identified_devices' THEN identified_devices WHEN 'most_device_rows' THEN most_device_rows WHEN 'most_user_devices' THEN most_user_devices END AS row_count
  FROM identity_totals
  CROSS JOIN (SELECT 'all_rows' AS measure UNION ALL SELECT 'device_rows' AS measure UNION ALL SELECT 'session_rows' AS measure UNION ALL SELECT 'devices' AS measure UNION ALL SELECT 'sessions' AS measure UNION ALL SELECT 'identified_devices' AS measure UNION ALL SELECT 'most_device_rows' AS measure UNION ALL SELECT 'most_user_devices' AS measure) AS totals
  UNION ALL
  SELECT v.day, v.source, n.name AS event, measure, SUM(v.row_count) AS row_count
  FROM visits AS v
  JOIN event_names AS n ON n.day = v.day AND n.raw_name = v.lacking_event
  CROSS JOIN (SELECT 'no_device' AS measure UNION ALL SELECT 'no_session' UNION ALL SELECT 'denied') AS lacks
  WHERE CASE measure WHEN 'no_device' THEN v.device_id IS NULL WHEN 'no_session' THEN v.session_id IS NULL ELSE v.is_denied END
  GROUP BY v.day, v.source, n.name, measure
)

SELECT 'events' AS part, day, event, source, app_version, row_count, crowded_rows, most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS VARCHAR) AS packed, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_events
UNION ALL BY NAME
SELECT 'excluded' AS part, day, row_count
FROM part_excluded
UNION ALL BY NAME
SELECT 'event_names' AS part, day, event, name_kind, name_hash, name_count
FROM part_event_names
UNION ALL BY NAME
SELECT 'types' AS part, day, event, source, app_version, row_count, scope, property, value_type, is_tallied
FROM part_types
UNION ALL BY NAME
SELECT 'gaps' AS part, day, event, source, app_version, row_count, scope, property
FROM part_gaps
UNION ALL BY NAME
SELECT 'expected' AS part, day, event, source, row_count, scope, property
FROM part_expected
UNION ALL BY NAME
SELECT 'violations' AS part, day, event, source, app_version, row_count, scope, property, violation, value
FROM part_violations
UNION ALL BY NAME
SELECT 'property_names' AS part, day, name_kind, name_hash, name_count, property
FROM part_property_names
UNION ALL BY NAME
SELECT 'values' AS part, day, event, source, app_version, row_count, scope, property, is_tallied, value, value_status
FROM part_values
UNION ALL BY NAME
SELECT 'transport' AS part, day, event, source, app_version, row_count
FROM part_transport
UNION ALL BY NAME
SELECT 'keys' AS part, day, event, source, packed
FROM part_keys
UNION ALL BY NAME
SELECT 'personal' AS part, day, event, source, app_version, row_count, scope, property, personal_kind, value_count
FROM part_personal
UNION ALL BY NAME
SELECT 'nested_keys' AS part, day, event, source, app_version, row_count, scope, property, nested_path
FROM part_nested_keys
UNION ALL BY NAME
SELECT 'identifiers' AS part, day, event, source, app_version, row_count, scope, property, is_tallied, identifier_class
FROM part_identifiers
UNION ALL BY NAME
SELECT 'sessionless' AS part, day, source, row_count, key_events
FROM part_sessionless
UNION ALL BY NAME
SELECT 'sessions' AS part, day, source, packed, basis, utm_source, utm_medium, campaign, campaign_id, channel, click_id
FROM part_sessions
UNION ALL BY NAME
SELECT 'forms' AS part, day, event, source, row_count, scope, property, value_form, value_size, top_rows
FROM part_forms
UNION ALL BY NAME
SELECT 'item_sums' AS part, day, event, source, row_count, property, value_size
FROM part_item_sums
UNION ALL BY NAME
SELECT 'segments' AS part, day, event, source, row_count, dimension, segment, device_count, unidentified_count
FROM part_segments
UNION ALL BY NAME
SELECT 'segment_defects' AS part, day, event, source, row_count, scope, property, dimension, segment, defect, base_count
FROM part_segment_defects
UNION ALL BY NAME
SELECT 'identity' AS part, day, event, source, row_count, measure
FROM part_identity;
