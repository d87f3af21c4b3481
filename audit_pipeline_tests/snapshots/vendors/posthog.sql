SET TimeZone = 'UTC';

-- posthog on files (duckdb), 1 of 1.
-- The inventory of posthog: counts by day, and no event's own data.
WITH
staged_0 AS (
  SELECT *
  FROM (
    WITH parsed AS (
      SELECT *,
             -- Properties that are not a JSON object become one property that says so, for the report to show.
             CASE WHEN starts_with(ltrim(TRY_CAST(CAST("properties" AS VARCHAR) AS JSON), ' ' || chr(9) || chr(10) || chr(13)), '{') THEN TRY_CAST(CAST("properties" AS VARCHAR) AS JSON)
                  WHEN CAST("properties" AS VARCHAR) NOT IN ('', 'null', '[]')
                  THEN TRY_CAST(CAST('{"[not a JSON object]": true}' AS VARCHAR) AS JSON)
                  END AS event_json
      FROM read_json(['./export/export.json.gz'], format = 'auto', columns = {"timestamp": 'VARCHAR', "properties": 'VARCHAR', "event": 'VARCHAR', "distinct_id": 'VARCHAR', "uuid": 'VARCHAR'})
      WHERE (TRUE)
    ),

    columns AS (
      SELECT CAST(timezone('UTC', COALESCE(CASE WHEN TRY_CAST("timestamp" AS DOUBLE) BETWEEN 0 AND 1e17 THEN CAST(make_timestamp(CAST(FLOOR(TRY_CAST("timestamp" AS DOUBLE) * CASE WHEN TRY_CAST("timestamp" AS DOUBLE) < 1e11 THEN 1e6 WHEN TRY_CAST("timestamp" AS DOUBLE) < 1e14 THEN 1e3 ELSE 1 END) AS BIGINT)) AS TIMESTAMPTZ) END, TRY_CAST(REPLACE(REPLACE(REPLACE(CAST("timestamp" AS VARCHAR), ' +', '+'), ' -', '-'), ' Z', 'Z') AS TIMESTAMPTZ))) AS DATE) AS day,
             COALESCE(CASE WHEN TRY_CAST("timestamp" AS DOUBLE) BETWEEN 0 AND 1e17 THEN CAST(make_timestamp(CAST(FLOOR(TRY_CAST("timestamp" AS DOUBLE) * CASE WHEN TRY_CAST("timestamp" AS DOUBLE) < 1e11 THEN 1e6 WHEN TRY_CAST("timestamp" AS DOUBLE) < 1e14 THEN 1e3 ELSE 1 END) AS BIGINT)) AS TIMESTAMPTZ) END, TRY_CAST(REPLACE(REPLACE(REPLACE(CAST("timestamp" AS VARCHAR), ' +', '+'), ' -', '-'), ' Z', 'Z') AS TIMESTAMPTZ)) AS happened_at,
             CAST(NULL AS STRING) AS platform,
             json_extract_string(event_json, '/$lib') AS library,
             COALESCE(json_extract_string(event_json, '/$os'), json_extract_string(event_json, '/$os_name')) AS os,
             COALESCE(json_extract_string(event_json, '/$host'), json_extract_string(event_json, '/$current_url')) AS page,
             json_extract_string(event_json, '/$app_namespace') AS app,
             CAST(NULL AS STRING) AS stream_id,
             json_extract_string(event_json, '/$app_version') AS sent_version,
             CAST("event" AS STRING) AS event_name,
             COALESCE(CAST("distinct_id" AS STRING), json_extract_string(event_json, '/distinct_id')) AS distinct_id,
             json_extract_string(event_json, '/$is_identified') AS is_identified,
             json_extract_string(event_json, '/$device_id') AS sent_device_id,
             CAST("uuid" AS STRING) AS message_key,
             json_extract_string(event_json, '/traffic') AS excluded_1,
             event_json, json_extract(event_json, '/$groups') AS group_json
      FROM parsed
    ),

    vendor_rows AS (
      -- PostHog: distinct_id is the device until the user is identified.
      SELECT *,
             CASE WHEN is_identified = 'false' THEN NULL ELSE distinct_id END AS user_id,
             COALESCE(sent_device_id, CASE WHEN is_identified = 'false' THEN distinct_id END) AS device_id
      FROM columns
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
             CAST(NULL AS BIGINT) AS custom_parameters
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
  SELECT cells[1] AS event, cells[2] AS scope, cells[3] AS property, cells[4] AS presence, cells[5] AS accepted_types, cells[6] AS other_values, cells[7] AS uniqueness
  FROM (SELECT unnest(from_json('<pattern 3071d50c>', '[["VARCHAR"]]')) AS cells)
),

allowed_values AS (
  SELECT cells[1] AS event, cells[2] AS scope, cells[3] AS property, cells[4] AS value, cells[5] AS value_status
  FROM (SELECT unnest(from_json('<pattern 1cf1677f>', '[["VARCHAR"]]')) AS cells)
),

staged_properties AS (
  -- A row for each member of the JSON objects.
  SELECT day, event, source, app_version, is_excluded, message_id,
         'event' AS scope, member_key AS property, member_type AS value_type, member_text AS value
  FROM (SELECT *, CASE json_kind WHEN 'VARCHAR' THEN 'string' WHEN 'UBIGINT' THEN 'integer' WHEN 'BIGINT' THEN 'integer'
                                 WHEN 'DOUBLE' THEN 'number' ELSE lower(json_kind) END AS member_type
        FROM (SELECT *, unnest(json_keys(event_json)) AS member_key, unnest(json_type(event_json, '$.*')) AS json_kind,
                     unnest(json_extract_string(event_json, '$.*')) AS member_text
              FROM staged_0)) AS event_members
  -- These keys repeat the row's user or device ID. A defect in one is reported once, as the identifier's.
  WHERE NOT COALESCE(list_contains(['$user_id', '$device_id', 'distinct_id'], member_key)
                     AND (member_text = user_id OR member_text = device_id), FALSE)
  UNION ALL
  -- A row per group type. Of several groups of one type, only the first is checked.
  SELECT day, event, source, app_version, is_excluded, message_id,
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
FROM part_identifiers;
