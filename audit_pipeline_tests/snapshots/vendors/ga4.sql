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
      FROM read_json(['./export/events_20260308.json'], format = 'auto', columns = {"event_date": 'VARCHAR', "event_name": 'VARCHAR', "user_id": 'VARCHAR', "user_pseudo_id": 'VARCHAR', "platform": 'VARCHAR', "stream_id": 'VARCHAR', "event_timestamp": 'BIGINT', "event_params": 'STRUCT(key VARCHAR, value STRUCT(string_value VARCHAR, int_value BIGINT, float_value DOUBLE, double_value DOUBLE))[]', "user_properties": 'STRUCT(key VARCHAR, value STRUCT(string_value VARCHAR, int_value BIGINT, float_value DOUBLE, double_value DOUBLE))[]', "items": '<pattern 9f295f7e>', "app_info": 'STRUCT(id VARCHAR, version VARCHAR)', "device": 'STRUCT(web_info STRUCT(hostname VARCHAR))', "collected_traffic_source": 'STRUCT(gclid VARCHAR, dclid VARCHAR, manual_source VARCHAR, manual_medium VARCHAR, manual_campaign_name VARCHAR, manual_campaign_id VARCHAR)', "session_traffic_source_last_click": '<pattern 3cff818f>'})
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
             CASE WHEN excluded_1_value."string_value" IS NOT NULL THEN CAST(excluded_1_value."string_value" AS STRING) WHEN excluded_1_value."int_value" IS NOT NULL THEN CAST(excluded_1_value."int_value" AS STRING) WHEN excluded_1_value."double_value" IS NOT NULL THEN CAST(excluded_1_value."double_value" AS STRING) WHEN excluded_1_value."float_value" IS NOT NULL THEN CAST(excluded_1_value."float_value" AS STRING) END AS excluded_1
      FROM columns
    ),

    common_rows AS (
      SELECT *,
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

-- The one pass over whole events.
event_groups AS (
  SELECT day, event, source, app_version, is_excluded, user_class, device_class,
         COUNT(*) AS row_count,
         COUNT(message_id) - COUNT(DISTINCT message_id) AS transport_rows,
         COUNT(CASE WHEN custom_parameters >= 25 THEN 1 END) AS crowded_rows,
         MAX(custom_parameters) AS most_parameters
  FROM (
    SELECT day, event, source, is_excluded,
           app_version, message_id, custom_parameters,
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
    FROM staged_0
  ) AS staged_events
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
  SELECT cells[1] AS event, cells[2] AS scope, cells[3] AS property, cells[4] AS presence, cells[5] AS accepted_types, cells[6] AS other_values, cells[7] AS uniqueness
  FROM (SELECT unnest(from_json('<pattern a8d481d7>', '[["VARCHAR"]]')) AS cells)
),

allowed_values AS (
  SELECT cells[1] AS event, cells[2] AS scope, cells[3] AS property, cells[4] AS value, cells[5] AS value_status
  FROM (SELECT unnest(from_json('<pattern 1cf1677f>', '[["VARCHAR"]]')) AS cells)
),

staged_properties AS (
  -- Only a parameter can be an occurrence key. Other pairs omit the message ID, which would read the parameters.
  SELECT day, event, source, app_version, is_excluded,
         message_id, 'event' AS scope,
         CAST(pair_key AS STRING) AS property,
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
           pair."value"."string_value" AS string_value,
           pair."value"."int_value" AS int_value,
           pair."value"."double_value" AS double_value,
           pair."value"."float_value" AS float_value,
           pair."key" AS pair_key
    FROM (SELECT *, unnest(event_params) AS pair FROM staged_0)
  ) AS pairs
  UNION ALL
  -- Only a parameter can be an occurrence key. Other pairs omit the message ID, which would read the parameters.
  SELECT day, event, source, app_version, is_excluded,
         CAST(NULL AS STRING) AS message_id, 'user' AS scope,
         CAST(pair_key AS STRING) AS property,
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
           pair."value"."string_value" AS string_value,
           pair."value"."int_value" AS int_value,
           pair."value"."double_value" AS double_value,
           pair."value"."float_value" AS float_value,
           pair."key" AS pair_key
    FROM (SELECT *, unnest(user_properties) AS pair FROM staged_0)
  ) AS pairs
  UNION ALL
  -- Only a parameter can be an occurrence key. Other pairs omit the message ID, which would read the parameters.
  SELECT day, event, source, app_version, is_excluded,
         CAST(NULL AS STRING) AS message_id, 'item' AS scope,
         CAST(pair_key AS STRING) AS property,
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
           pair."value"."string_value" AS string_value,
           pair."value"."int_value" AS int_value,
           pair."value"."double_value" AS double_value,
           pair."value"."float_value" AS float_value,
           pair."key" AS pair_key
    FROM (SELECT *, unnest(item."item_params") AS pair FROM (SELECT *, unnest(items) AS item FROM staged_0))
  ) AS pairs
),

-- The one pass over properties. Values are grouped first, so that each distinct one is matched once.
value_groups AS (
  SELECT day, event, source, app_version, scope, property, value_type, value, message_id, COUNT(*) AS row_count
  FROM (
    SELECT day, event, source, app_version, scope, property, value_type,
           CASE WHEN value_type <> 'integer' OR LENGTH(value) = 1 OR scope = 'group'
                  OR (LENGTH(value) BETWEEN 14 AND 16 AND value >= '2')  -- may be a card's number
                  OR list_contains(['method', 'order_id', 'plan', 'account_id', 'company_id', 'organization_id', 'user_id', 'workspace_id'], property)
                THEN value END AS value,
           CASE WHEN list_contains(['order_id'], property) THEN message_id END AS message_id
    FROM staged_properties
    WHERE NOT is_excluded AND property IS NOT NULL
  ) AS needed_values
  GROUP BY day, event, source, app_version, scope, property, value_type, value, message_id
),

-- 55.0 is the integer 55, in every warehouse.
normalized_values AS (
  SELECT day, event, source, app_version, scope, property, message_id, row_count,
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
  SELECT day, event, source, app_version, scope, property, message_id, personal_kind, nested_json, row_count,
         CASE WHEN value_type IN ('string', 'number') AND LOWER(TRIM(value)) IN ('', 'null', 'undefined', 'nan', 'n/a', '(not set)', '[object object]') THEN 'sentinel'
              WHEN value_type = 'integer' AND value IN ('0', '1') THEN 'zero_one'
              WHEN value_type <> 'string' THEN value_type
              WHEN value IN ('0', '1') THEN 'zero_one_string'
              WHEN LOWER(value) IN ('true', 'false') THEN 'boolean_string'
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
         CASE WHEN list_contains(['method', 'order_id', 'plan'], property) THEN value END AS value
  FROM matched_values
),

typed_values AS (
  SELECT day, event, source, app_version, scope, property, message_id, value_type, value, personal_kind, identifier_class,
         nested_json, FALSE AS is_excluded, SUM(row_count) AS row_count, COUNT(*) AS value_count
  FROM classified_values
  GROUP BY day, event, source, app_version, scope, property, message_id, value_type, value, personal_kind, identifier_class,
           nested_json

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
          FROM typed_values WHERE NOT is_excluded GROUP BY day, property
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
         v.scope, n.name AS property, v.value, v.message_id, v.personal_kind, v.identifier_class,
         v.nested_json, v.row_count, v.value_count,
         CASE WHEN v.value_type = 'sentinel' AND a.value_status IS NOT NULL THEN 'string' ELSE v.value_type END AS value_type,
         v.value_type NOT IN ('null', 'sentinel') OR a.value_status IS NOT NULL AS is_present,
         v.value_type NOT IN ('null', 'sentinel') AND p.accepted_types IS NOT NULL
           AND NOT contains(p.accepted_types, '|' || v.value_type || '|') AS is_mismatch,
         p.presence, p.other_values, p.uniqueness, a.value_status
  FROM typed_values AS v
  -- Every name has a match. With inner joins, DuckDB may first pair each event's name with each key of its day.
  LEFT JOIN event_names AS e ON e.day = v.day AND e.raw_name = v.event
  LEFT JOIN property_names AS n ON n.day = v.day AND n.raw_name = v.property
  LEFT JOIN planned_properties AS p ON p.event = v.event AND p.scope = v.scope AND p.property = v.property
  LEFT JOIN allowed_values AS a ON a.event = v.event AND a.scope = v.scope AND a.property = v.property AND a.value = v.value
),

-- Part B: rows by value type. The app version is kept only where the type is not the planned one.
part_types AS (
  SELECT day, event, source, mismatch_version AS app_version, scope, property, value_type, is_mismatch AS is_tallied,
         SUM(row_count) AS row_count
  FROM (SELECT *, CASE WHEN is_mismatch THEN app_version END AS mismatch_version FROM property_rows) AS typed
  GROUP BY day, event, source, mismatch_version, scope, property, value_type, is_mismatch
),

-- Part B: rows that lack a required property. It is expected on each event, or on each of its items.
-- A property with no name stands for an item, or (scope 'unread') for an event whose properties were not exported.
expected_rows AS (
  SELECT day, event, source, app_version, FALSE AS is_item, row_count
  FROM part_events
  WHERE day BETWEEN DATE '2026-03-08' AND DATE '2026-03-08'
  UNION ALL
  SELECT day, event, source, app_version, FALSE AS is_item, -row_count
  FROM property_rows
  WHERE scope = 'unread'
),

part_gaps AS (
  SELECT day, event, source, app_version, scope, property, SUM(change) AS row_count
  FROM (
    SELECT c.day, c.event, c.source, c.app_version, p.scope, p.property, c.row_count AS change
    FROM expected_rows AS c
    JOIN planned_properties AS p ON p.event = c.event
    WHERE p.presence = 'required' AND c.is_item = (p.scope = 'item')
    UNION ALL
    SELECT day, event, source, app_version, scope, property, -row_count AS change
    FROM property_rows
    WHERE presence = 'required' AND is_present
  ) AS expected_less_present
  GROUP BY day, event, source, app_version, scope, property
  HAVING SUM(change) > 0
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
  SELECT day, event, source, app_version, scope, property, value, row_count,
         COALESCE(value_status, 'outside') AS value_status,
         CASE WHEN value_status IS NULL AND other_values = 'named'
              THEN NOT (CASE WHEN regexp_matches(LOWER(value), '<pattern d38e06d5>')
                             THEN regexp_matches(regexp_replace(LOWER(value), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                             ELSE FALSE END
                        OR CASE WHEN regexp_matches(LOWER(value), '<pattern 3da8ffcf>')
                                THEN regexp_matches(regexp_replace(LOWER(value), '<pattern b920f7ca>', '&', 'g'), '<pattern 3da8ffcf>')
                                ELSE FALSE END)
              ELSE FALSE END AS may_be_named,
         SUM(row_count) OVER (PARTITION BY day, event, scope, property, value) AS value_rows
  FROM property_rows
  WHERE other_values IS NOT NULL AND is_present AND value_type NOT IN ('array', 'object')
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
part_keys AS (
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
  SELECT day, source, device_id || ' ' || session_id AS session_key, basis, utm_source, utm_medium, campaign, campaign_id, channel,
         MIN(event_time) AS first_at, MAX(click_id) AS click_id, COUNT(*) AS row_count,
         COUNT(CASE WHEN list_contains(['purchase'], event) THEN 1 END) AS key_events
  FROM (
    -- Each row's session and attribution. `basis` is the best of GA4's three records that the row has.
    SELECT day, event, source, is_excluded, NULLIF(device_id, '') AS device_id, event_time, basis,
           cross_default_channel_group AS channel,
           -- As a number, as text, or in the cookie's form s1700000000$o2$g1.
           NULLIF(regexp_replace(sent_session_id, '^(GS[0-9][.][0-9][.])?s|([$].*|[.]0)$', '', 'g'), '') AS session_id,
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
      SELECT *,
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
  ) AS staged_traffic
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

part_sessions AS (
  SELECT day, source, basis, session_hash, first_at, utm_source, utm_medium, campaign, campaign_id, channel, click_id,
         SUM(session_count) AS session_count, SUM(key_events) AS key_events
  FROM (
    SELECT day, source, basis, session_hash, first_at,
           CASE WHEN is_rare THEN '[other]' ELSE SUBSTR(CASE WHEN CASE WHEN regexp_matches(LOWER(utm_source), '<pattern d38e06d5>')
                THEN regexp_matches(regexp_replace(LOWER(utm_source), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                ELSE FALSE END THEN '[redacted]' ELSE utm_source END, 1, 500) END AS utm_source,
           CASE WHEN is_rare THEN '[other]' ELSE SUBSTR(CASE WHEN CASE WHEN regexp_matches(LOWER(utm_medium), '<pattern d38e06d5>')
                THEN regexp_matches(regexp_replace(LOWER(utm_medium), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                ELSE FALSE END THEN '[redacted]' ELSE utm_medium END, 1, 500) END AS utm_medium,
           CASE WHEN is_rare THEN '[other]' ELSE SUBSTR(CASE WHEN CASE WHEN regexp_matches(LOWER(campaign), '<pattern d38e06d5>')
                THEN regexp_matches(regexp_replace(LOWER(campaign), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                ELSE FALSE END THEN '[redacted]' ELSE campaign END, 1, 500) END AS campaign,
           CASE WHEN is_rare THEN '[other]' ELSE SUBSTR(CASE WHEN CASE WHEN regexp_matches(LOWER(campaign_id), '<pattern d38e06d5>')
                THEN regexp_matches(regexp_replace(LOWER(campaign_id), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                ELSE FALSE END THEN '[redacted]' ELSE campaign_id END, 1, 500) END AS campaign_id,
           CASE WHEN is_rare THEN '[other]' ELSE SUBSTR(CASE WHEN CASE WHEN regexp_matches(LOWER(channel), '<pattern d38e06d5>')
                THEN regexp_matches(regexp_replace(LOWER(channel), '<pattern 24e3cfc5>', '&', 'g'), '<pattern d38e06d5>')
                ELSE FALSE END THEN '[redacted]' ELSE channel END, 1, 500) END AS channel,
           click_id, session_count, key_events
    FROM ranked_attributions
  ) AS redacted
  GROUP BY day, source, basis, session_hash, first_at, utm_source, utm_medium, campaign, campaign_id, channel, click_id
)

SELECT 'events' AS part, day, event, source, app_version, row_count, crowded_rows, most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count
FROM part_events
UNION ALL
SELECT 'excluded' AS part, day, CAST(NULL AS VARCHAR) AS event, CAST(NULL AS VARCHAR) AS source, CAST(NULL AS VARCHAR) AS app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count
FROM part_excluded
UNION ALL
SELECT 'event_names' AS part, day, event, CAST(NULL AS VARCHAR) AS source, CAST(NULL AS VARCHAR) AS app_version, CAST(NULL AS BIGINT) AS row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, name_kind, name_hash, name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count
FROM part_event_names
UNION ALL
SELECT 'types' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, value_type, is_tallied, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count
FROM part_types
UNION ALL
SELECT 'gaps' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count
FROM part_gaps
UNION ALL
SELECT 'property_names' AS part, day, CAST(NULL AS VARCHAR) AS event, CAST(NULL AS VARCHAR) AS source, CAST(NULL AS VARCHAR) AS app_version, CAST(NULL AS BIGINT) AS row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, name_kind, name_hash, name_count, CAST(NULL AS VARCHAR) AS scope, property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count
FROM part_property_names
UNION ALL
SELECT 'values' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, CAST(NULL AS VARCHAR) AS value_type, is_tallied, value_status, value, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count
FROM part_values
UNION ALL
SELECT 'transport' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count
FROM part_transport
UNION ALL
SELECT 'keys' AS part, day, event, source, CAST(NULL AS VARCHAR) AS app_version, CAST(NULL AS BIGINT) AS row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS VARCHAR) AS value, key_hash, message_hash, key_count, occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count
FROM part_keys
UNION ALL
SELECT 'personal' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, personal_kind, value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count
FROM part_personal
UNION ALL
SELECT 'nested_keys' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count
FROM part_nested_keys
UNION ALL
SELECT 'identifiers' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, CAST(NULL AS VARCHAR) AS value_type, is_tallied, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, identifier_class, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count
FROM part_identifiers
UNION ALL
SELECT 'sessionless' AS part, day, CAST(NULL AS VARCHAR) AS event, source, CAST(NULL AS VARCHAR) AS app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count
FROM part_sessionless
UNION ALL
SELECT 'sessions' AS part, day, CAST(NULL AS VARCHAR) AS event, source, CAST(NULL AS VARCHAR) AS app_version, CAST(NULL AS BIGINT) AS row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, key_events, basis, utm_source, utm_medium, campaign, campaign_id, channel, click_id, session_hash, first_at, session_count
FROM part_sessions;
