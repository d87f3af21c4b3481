SET TimeZone = 'UTC';

-- amplitude on files (duckdb), 1 of 1.
-- The inventory of amplitude: counts by day, and no event's own data.
WITH
staged_0 AS (
  SELECT *
  FROM (
    WITH parsed AS (
      SELECT *, TRY_CAST(CAST("user_properties" AS VARCHAR) AS JSON) AS user_json, TRY_CAST(CAST("groups" AS VARCHAR) AS JSON) AS group_json,
             -- Properties that are not a JSON object become one property that says so, for the report to show.
             CASE WHEN starts_with(ltrim(TRY_CAST(CAST("event_properties" AS VARCHAR) AS JSON), ' ' || chr(9) || chr(10) || chr(13)), '{') THEN TRY_CAST(CAST("event_properties" AS VARCHAR) AS JSON)
                  WHEN CAST("event_properties" AS VARCHAR) NOT IN ('', 'null', '[]')
                  THEN TRY_CAST(CAST('{"[not a JSON object]": true}' AS VARCHAR) AS JSON)
                  END AS event_json
      FROM read_json(['./export/export.json.gz'], format = 'auto', columns = {"event_time": 'VARCHAR', "event_properties": 'VARCHAR', "user_properties": 'VARCHAR', "groups": 'VARCHAR', "event_type": 'VARCHAR', "user_id": 'VARCHAR', "device_id": 'VARCHAR', "uuid": 'VARCHAR', "platform": 'VARCHAR', "library": 'VARCHAR', "os_name": 'VARCHAR', "app": 'VARCHAR', "version_name": 'VARCHAR', "device_family": 'VARCHAR', "country": 'VARCHAR', "session_id": 'VARCHAR'})
      WHERE (TRUE)
    ),

    columns AS (
      SELECT CAST(timezone('UTC', COALESCE(CASE WHEN TRY_CAST("event_time" AS DOUBLE) BETWEEN 0 AND 1e17 THEN CAST(make_timestamp(CAST(FLOOR(TRY_CAST("event_time" AS DOUBLE) * CASE WHEN TRY_CAST("event_time" AS DOUBLE) < 1e11 THEN 1e6 WHEN TRY_CAST("event_time" AS DOUBLE) < 1e14 THEN 1e3 ELSE 1 END) AS BIGINT)) AS TIMESTAMPTZ) END, TRY_CAST(REPLACE(REPLACE(REPLACE(CAST("event_time" AS VARCHAR), ' +', '+'), ' -', '-'), ' Z', 'Z') AS TIMESTAMPTZ))) AS DATE) AS day,
             COALESCE(CASE WHEN TRY_CAST("event_time" AS DOUBLE) BETWEEN 0 AND 1e17 THEN CAST(make_timestamp(CAST(FLOOR(TRY_CAST("event_time" AS DOUBLE) * CASE WHEN TRY_CAST("event_time" AS DOUBLE) < 1e11 THEN 1e6 WHEN TRY_CAST("event_time" AS DOUBLE) < 1e14 THEN 1e3 ELSE 1 END) AS BIGINT)) AS TIMESTAMPTZ) END, TRY_CAST(REPLACE(REPLACE(REPLACE(CAST("event_time" AS VARCHAR), ' +', '+'), ' -', '-'), ' Z', 'Z') AS TIMESTAMPTZ)) AS happened_at,
             CAST("platform" AS STRING) AS platform,
             CAST("library" AS STRING) AS library,
             CAST("os_name" AS STRING) AS os,
             json_extract_string(event_json, '/[Amplitude] Page Domain') AS page,
             CAST("app" AS STRING) AS app,
             CAST(NULL AS STRING) AS stream_id,
             CAST("version_name" AS STRING) AS sent_version,
             CAST("os_name" AS STRING) AS sent_browser,
             CAST("device_family" AS STRING) AS sent_device,
             CAST(NULL AS STRING) AS user_agent,
             CAST("country" AS STRING) AS country,
             CAST("session_id" AS STRING) AS sent_session_id,
             CAST(NULL AS STRING) AS consent,
             CAST("event_type" AS STRING) AS event_name,
             CAST("user_id" AS STRING) AS user_id,
             CAST("device_id" AS STRING) AS device_id,
             CAST("uuid" AS STRING) AS message_key,
             COALESCE(json_extract_string(event_json, '/traffic'), json_extract_string(user_json, '/traffic')) AS excluded_1,
             event_json, user_json, group_json
      FROM parsed
    ),

    vendor_rows AS (
      SELECT * FROM columns
    ),

    -- Libraries are named like amplitude-swift/1.9, posthog-node or "segment: analytics.js".
    -- For one that runs on several platforms, the operating system decides.
    common_rows AS (
      SELECT *,
             CASE WHEN LOWER(platform) IN ('web', 'ios', 'android', 'server') THEN LOWER(platform)
                  WHEN regexp_matches(LOWER(library), '(^|[^a-z])(web|^js|analytics[.]js|analytics-next|javascript|amp|(amplitude|posthog)-[jt]s)([^a-z]|$)') THEN 'web'
                  WHEN regexp_matches(LOWER(library), '(^|[^a-z])(node|python|ruby|rails|java|php|go|rs|rust|clojure|elixir|net|dotnet|edge|server|http|batch)([^a-z]|$)') THEN 'server'
                  WHEN LOWER(os) IN ('ios', 'ipados', 'iphone os') THEN 'ios'
                  WHEN LOWER(os) = 'android' THEN 'android'
                  WHEN regexp_matches(LOWER(library), '(^|[^a-z])(ios|iphone|swift)([^a-z]|$)') THEN 'ios'
                  WHEN regexp_matches(LOWER(library), '(^|[^a-z])(android|kotlin)([^a-z]|$)') THEN 'android'
                  ELSE '' END AS source,
             -- Amplitude's os_name is the browser on the web, and the system in an app.
             CASE WHEN sent_browser = os AND COALESCE(LOWER(platform), '') <> 'web' THEN NULL
                  ELSE COALESCE(sent_browser, user_agent) END AS browser,
             CASE WHEN sent_browser = os AND LOWER(platform) = 'web' THEN NULL
                  ELSE COALESCE(os, user_agent) END AS os_name,
             COALESCE(sent_device, user_agent) AS device_type,
             -- Amplitude writes -1 outside a session.
             NULLIF(NULLIF(sent_session_id, '-1'), '') AS session_id,
             CAST(NULL AS BIGINT) AS custom_parameters, regexp_replace(page, '^[A-Za-z]+://|[:/?#].*$', '', 'g') AS hostname
      FROM vendor_rows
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
  SELECT cells[1] AS event, cells[2] AS scope, cells[3] AS property, cells[4] AS presence, cells[5] AS accepted_types, cells[6] AS other_values, cells[7] AS uniqueness, cells[8] AS holds, cells[9] AS carrier, cells[10] AS judged_as
  FROM (SELECT unnest(from_json('<pattern d3850579>', '[["VARCHAR"]]')) AS cells)
),

allowed_values AS (
  SELECT cells[1] AS event, cells[2] AS scope, cells[3] AS property, cells[4] AS value, cells[5] AS value_status
  FROM (SELECT unnest(from_json('<pattern 1cf1677f>', '[["VARCHAR"]]')) AS cells)
),

staged_properties AS (
  -- A row for each member of the JSON objects.
  SELECT day, event, source, app_version, is_excluded, message_id, CAST(NULL AS VARCHAR) AS row_key, CAST(NULL AS VARCHAR) AS entry_key,
         'event' AS scope, member_key AS property, member_type AS value_type, member_text AS value
  FROM (SELECT *, CASE json_kind WHEN 'VARCHAR' THEN 'string' WHEN 'UBIGINT' THEN 'integer' WHEN 'BIGINT' THEN 'integer'
                                 WHEN 'DOUBLE' THEN 'number' ELSE lower(json_kind) END AS member_type
        FROM (SELECT *, unnest(json_keys(event_json)) AS member_key, unnest(json_type(event_json, '$.*')) AS json_kind,
                     unnest(json_extract_string(event_json, '$.*')) AS member_text
              FROM staged_0)) AS event_members
  -- These keys repeat the row's user or device ID. A defect in one is reported once, as the identifier's.
  WHERE NOT COALESCE(FALSE
                     AND (member_text = user_id OR member_text = device_id), FALSE)
  UNION ALL
  SELECT day, event, source, app_version, is_excluded, message_id, CAST(NULL AS VARCHAR) AS row_key, CAST(NULL AS VARCHAR) AS entry_key,
         'user' AS scope, member_key AS property, member_type AS value_type, member_text AS value
  FROM (SELECT *, CASE json_kind WHEN 'VARCHAR' THEN 'string' WHEN 'UBIGINT' THEN 'integer' WHEN 'BIGINT' THEN 'integer'
                                 WHEN 'DOUBLE' THEN 'number' ELSE lower(json_kind) END AS member_type
        FROM (SELECT *, unnest(json_keys(user_json)) AS member_key, unnest(json_type(user_json, '$.*')) AS json_kind,
                     unnest(json_extract_string(user_json, '$.*')) AS member_text
              FROM staged_0)) AS user_members
  UNION ALL
  -- A row per group type. Of several groups of one type, only the first is checked.
  SELECT day, event, source, app_version, is_excluded, message_id, CAST(NULL AS VARCHAR) AS row_key, CAST(NULL AS VARCHAR) AS entry_key,
         'group' AS scope, member_key AS property,
         CASE WHEN group_id IS NULL THEN 'null' ELSE 'string' END AS value_type, group_id AS value
  FROM (
    SELECT *, CASE member_type WHEN 'array' THEN json_extract_string(TRY_CAST(CAST(member_text AS VARCHAR) AS JSON), '/0')
                               ELSE member_text END AS group_id
    FROM (SELECT *, CASE json_kind WHEN 'VARCHAR' THEN 'string' WHEN 'UBIGINT' THEN 'integer' WHEN 'BIGINT' THEN 'integer'
                                   WHEN 'DOUBLE' THEN 'number' ELSE lower(json_kind) END AS member_type
          FROM (SELECT *, unnest(json_keys(group_json)) AS member_key, unnest(json_type(group_json, '$.*')) AS json_kind,
                       unnest(json_extract_string(group_json, '$.*')) AS member_text
                FROM staged_0)) AS group_members
  ) AS group_ids
),

-- The one pass over properties. Values are grouped first, so that each distinct one is matched once.
value_groups AS (
  SELECT day, event, source, app_version, scope, property, value_type, value, message_id, row_key, entry_key,
         COUNT(*) AS row_count
  FROM (
    SELECT day, event, source, app_version, scope, property, value_type,
           CASE WHEN value_type <> 'integer' OR LENGTH(value) = 1 OR scope = 'group'
                  OR (LENGTH(value) BETWEEN 14 AND 16 AND value >= '2')  -- may be a card's number
                  OR list_contains(['method', 'order_id', 'plan', 'account_id', 'company_id', 'organization_id', 'user_id', 'workspace_id'], property)
                  OR (regexp_matches(property, '<pattern a4a60722>')
                      OR FALSE)
                  OR (SUBSTR(property, 1, 3) <> 'ga_' AND regexp_matches(property, '(^|[^A-Za-z])(id|uuid|sku|number)$|(^|[^A-Z])(Id|Uuid|Sku|Number|ID|UUID|SKU|NUMBER)$')
                      OR list_contains(['order_id'], property))
                THEN value END AS value,
           CASE WHEN list_contains(['order_id'], property) THEN message_id END AS message_id,
           CASE WHEN FALSE THEN row_key END AS row_key,
           CASE WHEN FALSE THEN entry_key END AS entry_key
    FROM staged_properties
    WHERE NOT is_excluded AND property IS NOT NULL
  ) AS needed_values
  GROUP BY day, event, source, app_version, scope, property, value_type, value, message_id, row_key, entry_key

),

-- 55.0 is the integer 55, in every warehouse.
normalized_values AS (
  SELECT day, event, source, app_version, scope, property, message_id, row_key, entry_key, row_count,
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
  SELECT day, event, source, app_version, scope, property, message_id, row_key, entry_key, personal_kind, nested_json, row_count,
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
         nested_json, row_key, entry_key, FALSE AS is_excluded, SUM(row_count) AS row_count, COUNT(*) AS value_count,
         value_form, value_size, MAX(row_count) AS top_rows
  FROM classified_values
  GROUP BY day, event, source, app_version, scope, property, message_id, value_type, value, personal_kind, identifier_class,
           nested_json, row_key, entry_key, value_form, value_size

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
         v.nested_json, v.row_key, v.entry_key, v.row_count, v.value_count, v.value_form, v.value_size, v.top_rows,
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

item_lists AS (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY day, event, source, amount_1, amount_2, amount_3, amount_4, amount_5, amount_6 ORDER BY day) AS list_number
  FROM (
    SELECT day, event, source,
           json_extract_string(event_json, '/revenue') AS amount_1,
           json_extract_string(event_json, '/total') AS amount_2,
           json_extract_string(event_json, '/value') AS amount_3,
           json_extract_string(event_json, '/subtotal') AS amount_4,
           json_extract_string(event_json, '/amount') AS amount_5,
           json_extract_string(event_json, '/$revenue') AS amount_6,
           COALESCE(json_extract(event_json, '/products'), json_extract(event_json, '/items'), json_extract(event_json, '/line_items')) AS items
    FROM staged_0 WHERE NOT is_excluded AND COALESCE(json_extract(event_json, '/products'), json_extract(event_json, '/items'), json_extract(event_json, '/line_items')) IS NOT NULL

  ) AS listing_rows
),

listed_items AS (
  SELECT day, event, source, list_number, amount_1, amount_2, amount_3, amount_4, amount_5, amount_6,
         json_extract_string(element_json, '/price') AS sent_price,
         json_extract_string(element_json, '/quantity') AS sent_quantity,
         json_extract_string(element_json, '/product_id') AS sent_product_id,
         json_extract_string(element_json, '/item_id') AS sent_item_id,
         json_extract_string(element_json, '/id') AS sent_id,
         json_extract_string(element_json, '/sku') AS sent_sku,
         json_extract_string(element_json, '/name') AS sent_name,
         json_extract_string(element_json, '/item_name') AS sent_item_name,
         json_extract_string(element_json, '/category') AS sent_category,
         json_extract_string(element_json, '/brand') AS sent_brand,
         json_extract_string(element_json, '/variant') AS sent_variant
  FROM (SELECT *, unnest(json_extract(items, '$[*]')) AS element_json FROM item_lists) AS elements
  WHERE starts_with(ltrim(element_json, ' ' || chr(9) || chr(10) || chr(13)), '{')

),

-- An amount beside the sum of its row's items, where every item has a price.
item_sums AS (
  SELECT day, event, source, amount_keys.property, items_total,
         TRY_CAST(CASE amount_keys.property WHEN 'revenue' THEN amount_1 WHEN 'total' THEN amount_2 WHEN 'value' THEN amount_3 WHEN 'subtotal' THEN amount_4 WHEN 'amount' THEN amount_5 WHEN '$revenue' THEN amount_6 END AS DOUBLE) AS amount
  FROM (
    SELECT day, event, source, amount_1, amount_2, amount_3, amount_4, amount_5, amount_6,
           SUM(TRY_CAST(sent_price AS DOUBLE) * COALESCE(TRY_CAST(sent_quantity AS DOUBLE), 1)) AS items_total
    FROM listed_items
    GROUP BY day, event, source, amount_1, amount_2, amount_3, amount_4, amount_5, amount_6, list_number
    HAVING COUNT(CASE WHEN ABS(TRY_CAST(sent_price AS DOUBLE)) < 1e18 AND ABS(COALESCE(TRY_CAST(sent_quantity AS DOUBLE), 1)) < 1e18 THEN 1 END) = COUNT(*)
  ) AS summed
  CROSS JOIN (SELECT 'revenue' AS property UNION ALL SELECT 'total' AS property UNION ALL SELECT 'value' AS property UNION ALL SELECT 'subtotal' AS property UNION ALL SELECT 'amount' AS property UNION ALL SELECT '$revenue' AS property) AS amount_keys
),

-- GA4's item fields are among its properties. As there, each item is also a field with no name.
item_fields AS (
  SELECT day, event, source, property, value, COUNT(*) AS row_count
  FROM (
    SELECT day, event, source, fields.property,
           CASE fields.property WHEN 'price' THEN sent_price WHEN 'quantity' THEN sent_quantity WHEN 'product_id' THEN sent_product_id WHEN 'item_id' THEN sent_item_id WHEN 'id' THEN sent_id WHEN 'sku' THEN sent_sku WHEN 'name' THEN sent_name WHEN 'item_name' THEN sent_item_name WHEN 'category' THEN sent_category WHEN 'brand' THEN sent_brand WHEN 'variant' THEN sent_variant END AS value
    FROM listed_items
    CROSS JOIN (SELECT 'price' AS property UNION ALL SELECT 'quantity' AS property UNION ALL SELECT 'product_id' AS property UNION ALL SELECT 'item_id' AS property UNION ALL SELECT 'id' AS property UNION ALL SELECT 'sku' AS property UNION ALL SELECT 'name' AS property UNION ALL SELECT 'item_name' AS property UNION ALL SELECT 'category' AS property UNION ALL SELECT 'brand' AS property UNION ALL SELECT 'variant' AS property UNION ALL SELECT '' AS property) AS fields
  ) AS sent_fields
  WHERE property = '' OR NOT LOWER(TRIM(value)) IN ('', 'null', 'undefined', 'nan', 'n/a', '(not set)', '[object object]')
  GROUP BY day, event, source, property, value
),

-- MON-01 to MON-03: the rows that have a property, by the form of its value (sql/inventory/forms.sql).
-- `top_rows` have the form's commonest value, which may differ between app versions.
formed_values AS (
  SELECT day, event, source, app_version, scope, property, value_form, value_size, SUM(row_count) AS row_count,
         CASE WHEN value IS NULL THEN MAX(top_rows) ELSE SUM(row_count) END AS top_rows
  FROM property_rows
  WHERE is_present
  GROUP BY day, event, source, app_version, scope, property, value_form, value_size, value
  UNION ALL
  SELECT f.day, e.name AS event, f.source, '' AS app_version, 'item' AS scope, f.property, f.value_form,
         CASE WHEN SUBSTR(f.value_form, 1, 3) = 'id:' THEN LEAST(LENGTH(f.value), 40)
              WHEN f.value_form = 'positive' THEN TRY_CAST(FLOOR(LN(GREATEST(TRY_CAST(f.value AS DOUBLE), 0.001)) / LN(2) + 1e-9) AS BIGINT) END AS value_size, f.row_count, f.row_count AS top_rows
  FROM (SELECT *, CASE WHEN value IN ('[]', '{}') THEN 'empty'
                       WHEN value IS NULL OR 'string' NOT IN ('string', 'integer', 'number') THEN 'other'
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
                       WHEN 'string' = 'string' THEN 'text'
                       ELSE 'other' END AS value_form FROM item_fields) AS f
  LEFT JOIN event_names AS e ON e.day = f.day AND e.raw_name = f.event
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
         COUNT(*) AS row_count
  FROM item_sums AS s
  LEFT JOIN event_names AS e ON e.day = s.day AND e.raw_name = s.event
  WHERE s.amount BETWEEN 0.001 AND 1e18 AND s.items_total >= 0.001
  GROUP BY s.day, e.name, s.source, s.property, value_size
),

-- Each event's rows and devices by browser, device, system, host, country and app version together.
segment_groups AS (
  SELECT day, event, source, browser, device_type, os_name, hostname, country, app_version,
         COUNT(*) AS row_count, COUNT(DISTINCT COALESCE(device_id, user_id)) AS device_count,
         COUNT(CASE WHEN COALESCE(device_id, '') = '' OR COALESCE(LOWER(consent) IN ('no', 'false'), FALSE) THEN 1 END) AS unidentified_count
  FROM (
    SELECT day, event, source, device_id, user_id, consent, browser, device_type, os_name, hostname, country, app_version FROM staged_0 WHERE NOT is_excluded
  ) AS staged_segments
  GROUP BY day, event, source, browser, device_type, os_name, hostname, country, app_version

),

-- Once for each dimension that they have. The empty dimension is the whole event.
segment_values AS (
  SELECT *
  FROM (
    SELECT day, event, source, CAST(hash(browser, device_type, os_name, hostname, country, app_version) AS VARCHAR) AS segment_key, row_count, device_count,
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

-- The segments in which a property is missing or wrong. This is a pass of its own: in `value_groups`, each value
-- would be matched once per segment. The vendors' queries pass `app_version` on, so here it stands for all segments.
segmented_0 AS NOT MATERIALIZED (
  SELECT * REPLACE (CAST(hash(browser, device_type, os_name, hostname, country, app_version) AS VARCHAR) AS app_version) FROM staged_0
),

segmented_values AS (
  SELECT day, event, source, scope, property, segment_key, value_type, looks, value, COUNT(*) AS row_count
  FROM (
    SELECT day, event, source, scope, property, app_version AS segment_key, value_type,
           CASE WHEN value_type <> 'string'
                THEN CASE WHEN value IN ('0', '0.0') THEN CASE WHEN (regexp_matches(property, '<pattern a4a60722>')
                       OR FALSE) THEN 'zero' END END
                WHEN CASE WHEN LENGTH(value) <= 20 THEN LOWER(TRIM(value)) IN ('', 'null', 'undefined', 'nan', 'n/a', '(not set)', '[object object]') END THEN 'sentinel'
                WHEN contains(value, '{{') THEN 'unresolved'
                WHEN CASE WHEN contains(value, '@') OR contains(value, CHR(37) || '40')
                          THEN CASE WHEN regexp_matches(LOWER(value), '[^[:space:]/@:=,;("''<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}')
                                    THEN regexp_matches(regexp_replace(LOWER(value), '<pattern 24e3cfc5>', '&', 'g'), '[^[:space:]/@:=,;("''<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}')
                                    ELSE FALSE END END THEN 'email'
                END AS looks,
           CASE WHEN list_contains(['plan', 'method'], property) THEN value END AS value
    FROM (
      -- A row for each member of the JSON objects.
      SELECT day, event, source, app_version, is_excluded, message_id, CAST(NULL AS VARCHAR) AS row_key, CAST(NULL AS VARCHAR) AS entry_key,
             'event' AS scope, member_key AS property, member_type AS value_type, member_text AS value
      FROM (SELECT *, CASE json_kind WHEN 'VARCHAR' THEN 'string' WHEN 'UBIGINT' THEN 'integer' WHEN 'BIGINT' THEN 'integer'
                                     WHEN 'DOUBLE' THEN 'number' ELSE lower(json_kind) END AS member_type
            FROM (SELECT *, unnest(json_keys(event_json)) AS member_key, unnest(json_type(event_json, '$.*')) AS json_kind,
                         unnest(json_extract_string(event_json, '$.*')) AS member_text
                  FROM segmented_0)) AS event_members
      -- These keys repeat the row's user or device ID. A defect in one is reported once, as the identifier's.
      WHERE NOT COALESCE(FALSE
                         AND (member_text = user_id OR member_text = device_id), FALSE)
      UNION ALL
      SELECT day, event, source, app_version, is_excluded, message_id, CAST(NULL AS VARCHAR) AS row_key, CAST(NULL AS VARCHAR) AS entry_key,
             'user' AS scope, member_key AS property, member_type AS value_type, member_text AS value
      FROM (SELECT *, CASE json_kind WHEN 'VARCHAR' THEN 'string' WHEN 'UBIGINT' THEN 'integer' WHEN 'BIGINT' THEN 'integer'
                                     WHEN 'DOUBLE' THEN 'number' ELSE lower(json_kind) END AS member_type
            FROM (SELECT *, unnest(json_keys(user_json)) AS member_key, unnest(json_type(user_json, '$.*')) AS json_kind,
                         unnest(json_extract_string(user_json, '$.*')) AS member_text
                  FROM segmented_0)) AS user_members
      UNION ALL
      -- A row per group type. Of several groups of one type, only the first is checked.
      SELECT day, event, source, app_version, is_excluded, message_id, CAST(NULL AS VARCHAR) AS row_key, CAST(NULL AS VARCHAR) AS entry_key,
             'group' AS scope, member_key AS property,
             CASE WHEN group_id IS NULL THEN 'null' ELSE 'string' END AS value_type, group_id AS value
      FROM (
        SELECT *, CASE member_type WHEN 'array' THEN json_extract_string(TRY_CAST(CAST(member_text AS VARCHAR) AS JSON), '/0')
                                   ELSE member_text END AS group_id
        FROM (SELECT *, CASE json_kind WHEN 'VARCHAR' THEN 'string' WHEN 'UBIGINT' THEN 'integer' WHEN 'BIGINT' THEN 'integer'
                                       WHEN 'DOUBLE' THEN 'number' ELSE lower(json_kind) END AS member_type
              FROM (SELECT *, unnest(json_keys(group_json)) AS member_key, unnest(json_type(group_json, '$.*')) AS json_kind,
                           unnest(json_extract_string(group_json, '$.*')) AS member_text
                    FROM segmented_0)) AS group_members
      ) AS group_ids

    ) AS segmented_properties
    WHERE NOT is_excluded AND value_type <> 'null' AND scope <> 'unread'
      -- The vendor's own keys are most of the rows, and are read only if planned.
      AND (property IN (SELECT unnest(['', 'account_id', 'amount', 'company_id', 'is_trial', 'method', 'order_id', 'organization_id', 'plan', 'seats', 'user_id', 'workspace_id']))
           OR NOT (property IN (SELECT unnest(['initial__kx', 'initial_dclid', 'initial_epik', 'initial_fbclid', 'initial_gad_source', 'initial_gbraid', 'initial_gclid', 'initial_gclsrc', 'initial_igshid', 'initial_irclid', 'initial_ko_click_id', 'initial_li_fat_id', 'initial_mc_cid', 'initial_msclkid', 'initial_qclid', 'initial_rdt_cid', 'initial_referrer', 'initial_referring_domain', 'initial_sccid', 'initial_ttclid', 'initial_twclid', 'initial_utm_campaign', 'initial_utm_campaign_id', 'initial_utm_content', 'initial_utm_creative_format', 'initial_utm_id', 'initial_utm_marketing_tactic', 'initial_utm_medium', 'initial_utm_source', 'initial_utm_source_platform', 'initial_utm_term', 'initial_wbraid'])) OR SUBSTR(property, 1, 1) = '$' OR SUBSTR(property, 1, 11) = '[Amplitude]' OR SUBSTR(property, 1, 12) = '[Experiment]' OR SUBSTR(property, 1, 16) = '[Guides-Surveys]'))
  ) AS described
  GROUP BY day, event, source, scope, property, segment_key, value_type, looks, value
),

-- Types are compared only as text, number and so on, which is how one segment's rows come to differ.
segmented_counts AS (
  SELECT v.day, s.event, v.source, v.scope, v.property, s.dimension, s.segment, SUM(v.row_count) AS present,
         SUM(CASE WHEN v.looks = 'email' THEN v.row_count ELSE 0 END) AS email_rows,
         SUM(CASE WHEN v.looks = 'zero' THEN v.row_count ELSE 0 END) AS zero_rows,
         SUM(CASE WHEN v.looks = 'unresolved' THEN v.row_count ELSE 0 END) AS unresolved_rows,
         SUM(CASE WHEN p.other_values IS NOT NULL AND a.value_status IS NULL AND SUBSTR(v.value, 1, 1) <> '[' THEN v.row_count ELSE 0 END) AS outside_rows,
         SUM(0) AS invalid_rows,
         SUM(CASE WHEN NOT contains(p.accepted_types, v.value_type) THEN v.row_count ELSE 0 END) AS mistyped_rows
  FROM segmented_values AS v
  JOIN segment_rows AS s ON s.day = v.day AND s.raw_event = v.event AND s.source = v.source AND s.segment_key = v.segment_key
  LEFT JOIN planned_properties AS p ON p.event = v.event AND p.scope = v.scope AND p.property = v.property
  LEFT JOIN allowed_values AS a ON a.event = v.event AND a.scope = v.scope AND a.property = v.property AND a.value = v.value
  WHERE (COALESCE(v.looks, '') <> 'sentinel' OR a.value_status IS NOT NULL) AND s.event = s.raw_event
  GROUP BY v.day, s.event, v.source, v.scope, v.property, s.dimension, s.segment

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
         CASE WHEN device_id IS NULL OR session_id IS NULL OR is_denied THEN event END AS lacking_event, COUNT(*) AS row_count
  FROM (
    SELECT day, event, source, NULLIF(device_id, '') AS device_id, NULLIF(user_id, '') AS user_id, session_id,
           COALESCE(LOWER(consent) IN ('no', 'false'), FALSE) AS is_denied
    FROM (
      SELECT day, event, source, device_id, user_id, session_id, consent FROM staged_0 WHERE NOT is_excluded
    ) AS staged_identities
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

SELECT 'events' AS part, day, event, source, app_version, row_count, crowded_rows, most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_events
UNION ALL
SELECT 'excluded' AS part, day, CAST(NULL AS VARCHAR) AS event, CAST(NULL AS VARCHAR) AS source, CAST(NULL AS VARCHAR) AS app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_excluded
UNION ALL
SELECT 'event_names' AS part, day, event, CAST(NULL AS VARCHAR) AS source, CAST(NULL AS VARCHAR) AS app_version, CAST(NULL AS BIGINT) AS row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, name_kind, name_hash, name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_event_names
UNION ALL
SELECT 'types' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, value_type, is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_types
UNION ALL
SELECT 'gaps' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_gaps
UNION ALL
SELECT 'expected' AS part, day, event, source, CAST(NULL AS VARCHAR) AS app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_expected
UNION ALL
SELECT 'violations' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, violation, value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_violations
UNION ALL
SELECT 'property_names' AS part, day, CAST(NULL AS VARCHAR) AS event, CAST(NULL AS VARCHAR) AS source, CAST(NULL AS VARCHAR) AS app_version, CAST(NULL AS BIGINT) AS row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, name_kind, name_hash, name_count, CAST(NULL AS VARCHAR) AS scope, property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_property_names
UNION ALL
SELECT 'values' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, CAST(NULL AS VARCHAR) AS value_type, is_tallied, CAST(NULL AS VARCHAR) AS violation, value, value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_values
UNION ALL
SELECT 'transport' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_transport
UNION ALL
SELECT 'keys' AS part, day, event, source, CAST(NULL AS VARCHAR) AS app_version, CAST(NULL AS BIGINT) AS row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, key_hash, message_hash, key_count, occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_keys
UNION ALL
SELECT 'personal' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, personal_kind, value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_personal
UNION ALL
SELECT 'nested_keys' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_nested_keys
UNION ALL
SELECT 'identifiers' AS part, day, event, source, app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, CAST(NULL AS VARCHAR) AS value_type, is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_identifiers
UNION ALL
SELECT 'forms' AS part, day, event, source, CAST(NULL AS VARCHAR) AS app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, value_form, value_size, top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_forms
UNION ALL
SELECT 'item_sums' AS part, day, event, source, CAST(NULL AS VARCHAR) AS app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, CAST(NULL AS VARCHAR) AS scope, property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_item_sums
UNION ALL
SELECT 'segments' AS part, day, event, source, CAST(NULL AS VARCHAR) AS app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, dimension, segment, device_count, unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_segments
UNION ALL
SELECT 'segment_defects' AS part, day, event, source, CAST(NULL AS VARCHAR) AS app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, scope, property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, dimension, segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, defect, base_count, CAST(NULL AS VARCHAR) AS measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_segment_defects
UNION ALL
SELECT 'identity' AS part, day, event, source, CAST(NULL AS VARCHAR) AS app_version, row_count, CAST(NULL AS BIGINT) AS crowded_rows, CAST(NULL AS BIGINT) AS most_parameters, CAST(NULL AS VARCHAR) AS name_kind, CAST(NULL AS BIGINT) AS name_hash, CAST(NULL AS BIGINT) AS name_count, CAST(NULL AS VARCHAR) AS scope, CAST(NULL AS VARCHAR) AS property, CAST(NULL AS VARCHAR) AS value_type, CAST(NULL AS BOOLEAN) AS is_tallied, CAST(NULL AS VARCHAR) AS violation, CAST(NULL AS VARCHAR) AS value, CAST(NULL AS VARCHAR) AS value_status, CAST(NULL AS BIGINT) AS key_hash, CAST(NULL AS BIGINT) AS message_hash, CAST(NULL AS BIGINT) AS key_count, CAST(NULL AS BIGINT) AS occurrences, CAST(NULL AS VARCHAR) AS personal_kind, CAST(NULL AS BIGINT) AS value_count, CAST(NULL AS VARCHAR) AS nested_path, CAST(NULL AS VARCHAR) AS identifier_class, CAST(NULL AS VARCHAR) AS value_form, CAST(NULL AS BIGINT) AS value_size, CAST(NULL AS BIGINT) AS top_rows, CAST(NULL AS VARCHAR) AS dimension, CAST(NULL AS VARCHAR) AS segment, CAST(NULL AS BIGINT) AS device_count, CAST(NULL AS BIGINT) AS unidentified_count, CAST(NULL AS VARCHAR) AS defect, CAST(NULL AS BIGINT) AS base_count, measure, CAST(NULL AS BIGINT) AS key_events, CAST(NULL AS VARCHAR) AS basis, CAST(NULL AS VARCHAR) AS utm_source, CAST(NULL AS VARCHAR) AS utm_medium, CAST(NULL AS VARCHAR) AS campaign, CAST(NULL AS VARCHAR) AS campaign_id, CAST(NULL AS VARCHAR) AS channel, CAST(NULL AS VARCHAR) AS click_id, CAST(NULL AS BIGINT) AS session_hash, CAST(NULL AS BIGINT) AS first_at, CAST(NULL AS BIGINT) AS session_count, CAST(NULL AS VARCHAR) AS currency, CAST(NULL AS BIGINT) AS order_group, CAST(NULL AS BIGINT) AS group_hundredths, CAST(NULL AS BIGINT) AS amount_hash, CAST(NULL AS BOOLEAN) AS has_amount
FROM part_identity;
