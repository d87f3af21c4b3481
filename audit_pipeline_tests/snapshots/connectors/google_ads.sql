-- Q18: spend per campaign and day in the period, and every name that those campaigns have had.
-- The sessions that it joins to are in the day store, so the join itself costs no query.
WITH
report_columns AS (
  SELECT
    REPLACE(CAST(DATE(SAFE_CAST(`date` AS TIMESTAMP)) AS STRING), '-', '') AS first_day,
    NULLIF(TRIM(CAST(`id` AS STRING)), '') AS campaign_id,
    CAST(NULL AS STRING) AS ad_id,
    NULLIF(TRIM(CAST(`customer_id` AS STRING)), '') AS account_id,
    CAST(NULL AS STRING) AS currency,
    SAFE_CAST(`cost_micros` AS FLOAT64) AS amount,
    FALSE OR (NULLIF(TRIM(CAST(`cost_micros` AS STRING)), '') IS NOT NULL AND NOT COALESCE(ABS(SAFE_CAST(`cost_micros` AS FLOAT64)) < 1e300, FALSE))
      OR FALSE AS is_unreadable
  FROM `shop.raw.campaign_stats`
  WHERE TRUE AND (`date` >= '2026-10-01' AND `date` < '2026-10-29') AND TRUE
),

ad_columns AS (
  SELECT
    CAST(NULL AS STRING) AS ad_id,
    CAST(NULL AS STRING) AS campaign_id,
    COALESCE(CAST(NULL AS BOOL), FALSE) AS is_active,
    CAST(NULL AS TIMESTAMP) AS updated_at,
    CAST(NULL AS TIMESTAMP) AS snapshot,
    CAST(NULL AS TIMESTAMP) AS synced_at
  FROM (SELECT 1 AS absent LIMIT 0) AS absent
),

campaign_columns AS (
  SELECT
    NULLIF(TRIM(CAST(`id` AS STRING)), '') AS campaign_id,
    NULLIF(TRIM(CAST(`customer_id` AS STRING)), '') AS account_id,
    NULLIF(TRIM(CAST(`name` AS STRING)), '') AS name,
    COALESCE(SAFE_CAST(`_fivetran_active` AS BOOL), FALSE) AS is_active,
    SAFE_CAST(`updated_at` AS TIMESTAMP) AS updated_at,
    CAST(NULL AS TIMESTAMP) AS snapshot,
    CAST(NULL AS TIMESTAMP) AS synced_at
  FROM `shop.raw.campaign_history` WHERE TRUE
),

account_columns AS (
  SELECT
    NULLIF(TRIM(CAST(`id` AS STRING)), '') AS account_id,
    NULLIF(TRIM(CAST(`currency_code` AS STRING)), '') AS currency,
    NULLIF(TRIM(CAST(`time_zone` AS STRING)), '') AS time_zone,
    COALESCE(CAST(NULL AS BOOL), FALSE) AS is_active,
    SAFE_CAST(`updated_at` AS TIMESTAMP) AS updated_at,
    CAST(NULL AS TIMESTAMP) AS snapshot,
    CAST(NULL AS TIMESTAMP) AS synced_at
  FROM `shop.raw.account_history` WHERE TRUE
),

-- A history table has a row per version. Joining them all would multiply the spend.
ads AS (
  SELECT ad_id, campaign_id, ROW_NUMBER() OVER (
    PARTITION BY ad_id
    ORDER BY is_active DESC, updated_at DESC NULLS LAST, synced_at DESC NULLS LAST, campaign_id
  ) AS version
  FROM ad_columns
),

names AS (
  SELECT campaign_id, account_id, name, ROW_NUMBER() OVER (
    PARTITION BY campaign_id
    ORDER BY is_active DESC, updated_at DESC NULLS LAST, snapshot DESC NULLS LAST, synced_at DESC NULLS LAST, name
  ) AS version
  FROM campaign_columns
),

accounts AS (
  SELECT account_id, currency, time_zone, ROW_NUMBER() OVER (
    PARTITION BY account_id
    ORDER BY is_active DESC, updated_at DESC NULLS LAST, snapshot DESC NULLS LAST, synced_at DESC NULLS LAST, currency
  ) AS version
  FROM account_columns
),

spend AS (
  SELECT
    report.first_day,
    COALESCE(report.campaign_id, ads.campaign_id) AS campaign_id,
    names.name,
    COALESCE(report.currency, accounts.currency) AS currency,
    accounts.time_zone,
    report.amount,
    report.is_unreadable,
    CAST(NULL AS STRING) AS last_day, CAST(NULL AS STRING) AS platform, CAST(NULL AS STRING) AS amount_text
  FROM report_columns AS report
  LEFT JOIN ads ON ads.ad_id = report.ad_id AND ads.version = 1
  LEFT JOIN names ON names.campaign_id = COALESCE(report.campaign_id, ads.campaign_id) AND names.version = 1
  LEFT JOIN accounts ON accounts.account_id = COALESCE(report.account_id, names.account_id) AND accounts.version = 1
),

totals AS (
  SELECT
    first_day, last_day, platform, campaign_id, name, currency, time_zone, amount_text,
    SUM(CASE WHEN amount_text IS NULL THEN amount END) AS amount,
    COUNT(*) AS row_count,
    COUNT(CASE WHEN is_unreadable THEN 1 END) AS unreadable
  FROM spend
  GROUP BY first_day, last_day, platform, campaign_id, name, currency, time_zone, amount_text
),

lines AS (
  SELECT
    'spend' AS kind, first_day, last_day, platform, campaign_id, name, currency, time_zone, amount_text,
    amount, row_count, unreadable
  FROM totals
  UNION ALL
  SELECT 'name', NULL, NULL, NULL, campaign_id, name, NULL, NULL, NULL, 0, 0, 0
  FROM names
  WHERE name IS NOT NULL AND campaign_id IN (SELECT campaign_id FROM totals)
  GROUP BY campaign_id, name
)

SELECT
  kind,
  CASE WHEN REGEXP_CONTAINS(first_day, '^[0-9]{8}$') THEN first_day END AS first_day,
  CASE WHEN REGEXP_CONTAINS(last_day, '^[0-9]{8}$') THEN last_day END AS last_day,
  CASE WHEN CASE WHEN REGEXP_CONTAINS(LOWER(platform), r'''[^[:space:]/@:=,;("'<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}|[?&#](e-?mail|e?mail_?address|user_?email|phone|phone_?number|first_?name|last_?name|full_?name|ssn|dob|password|passwd|pwd|secret|client_secret|api_?key|token|(access|id|refresh|auth|reset|session)_?token)=[^&# ]|(^|[^0-9a-z])([+]|%2b)[1-9](([ ().-]|%20){0,2}[0-9]){9,14}([^0-9]|$)|(^|[^0-9a-z./_ -]|[^0-9] )00[1-9][0-9]{0,2} ([ ()-]{0,2}[0-9]){8,11}([^0-9a-z ]| [a-z]|$)|(^|[^0-9a-z./-])(1[ .-]?)?[(][2-9][0-9]{2}[)][ .-]?[0-9]{3}[ .-]?[0-9]{4}([^0-9a-z]|$)|(^|[^0-9a-z./_-]|(call|phone|tel|mobile|cell|sms|text|contact|whatsapp)[_-])(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_ -]|[a-z] )0[1-9]([0-9]{1,2} [0-9]{3,4} [0-9]{4}|[0-9]{3} [0-9]{3} ?[0-9]{3})([^0-9a-z ]| [a-z]|$)|(^|[^a-z])tel:[+(]?[0-9]([ ().-]{0,2}[0-9]){6}|(^|[^0-9a-z./_-]|ssn[_-])(00[1-9]|0[1-9][0-9]|[1-8][0-9]{2})-(0[1-9]|[1-9][0-9])-[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_@-]|ip[_-])((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.]((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])))([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z:])2[0-9a-f]{3}((:[0-9a-f]{1,4}){7}([^0-9a-z:]|$)|(:[0-9a-f]{1,4}){1,5}::[0-9a-f])|[a-z0-9]_(gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|gmx|protonmail|yandex)_(com|net|co_uk|de|fr|es|it|ru)$|(^|[^0-9a-z])((4[0-9]{3}|5[1-5][0-9]{2}|2[2-7][0-9]{2}|35[0-9]{2}|6011|6[245][0-9]{2})([ _-]?[0-9]{4}){3}|3[47][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{5}|3[068][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{4}|(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}|[0-9]{3}[ _-][0-9]{2}[ _-]([013-9][0-9]|2[1-9])[0-9]{2})([^0-9a-z]|$)''')
     THEN REGEXP_CONTAINS(REGEXP_REPLACE(LOWER(platform), r'''(@|%40)[a-z0-9._-]*[.](png|jpe?g|gif|svg|webp|avif|ico|m?js|css|json)([^a-z.]|$)|%2f(@|%40)|[+][0-9]+[.][0-9]{5,}|[+][0-9]{5,}[.][0-9]+|=(true|false|yes|no|null|undefined|0|1|([[(]|%5b)?redacted[^&#]*)([&#]|$)|(^|[^0-9 +(.-]|[^0-9][ .-])((([+]|%2b|00)?1([ .-]|%20)?)?[(]?8(00|33|44|55|66|77|88)|(0|([+]|%2b|00)44 ?)80[08])([ ).-]|%20){0,2}[0-9]{3}([ .-]|%20)?[0-9]{4}([^0-9@]|$)|(^|[^0-9.])((10|127)[.][0-9]+|192[.]168|169[.]254|172[.](1[6-9]|2[0-9]|3[01])|255[.]255|[0-9]+[.]0[.]0)[.][0-9]{1,3}([.][0-9]{1,3})?([^0-9@.]|$)''', '&'), r'''[^[:space:]/@:=,;("'<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}|[?&#](e-?mail|e?mail_?address|user_?email|phone|phone_?number|first_?name|last_?name|full_?name|ssn|dob|password|passwd|pwd|secret|client_secret|api_?key|token|(access|id|refresh|auth|reset|session)_?token)=[^&# ]|(^|[^0-9a-z])([+]|%2b)[1-9](([ ().-]|%20){0,2}[0-9]){9,14}([^0-9]|$)|(^|[^0-9a-z./_ -]|[^0-9] )00[1-9][0-9]{0,2} ([ ()-]{0,2}[0-9]){8,11}([^0-9a-z ]| [a-z]|$)|(^|[^0-9a-z./-])(1[ .-]?)?[(][2-9][0-9]{2}[)][ .-]?[0-9]{3}[ .-]?[0-9]{4}([^0-9a-z]|$)|(^|[^0-9a-z./_-]|(call|phone|tel|mobile|cell|sms|text|contact|whatsapp)[_-])(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_ -]|[a-z] )0[1-9]([0-9]{1,2} [0-9]{3,4} [0-9]{4}|[0-9]{3} [0-9]{3} ?[0-9]{3})([^0-9a-z ]| [a-z]|$)|(^|[^a-z])tel:[+(]?[0-9]([ ().-]{0,2}[0-9]){6}|(^|[^0-9a-z./_-]|ssn[_-])(00[1-9]|0[1-9][0-9]|[1-8][0-9]{2})-(0[1-9]|[1-9][0-9])-[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_@-]|ip[_-])((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.]((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])))([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z:])2[0-9a-f]{3}((:[0-9a-f]{1,4}){7}([^0-9a-z:]|$)|(:[0-9a-f]{1,4}){1,5}::[0-9a-f])|[a-z0-9]_(gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|gmx|protonmail|yandex)_(com|net|co_uk|de|fr|es|it|ru)$|(^|[^0-9a-z])((4[0-9]{3}|5[1-5][0-9]{2}|2[2-7][0-9]{2}|35[0-9]{2}|6011|6[245][0-9]{2})([ _-]?[0-9]{4}){3}|3[47][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{5}|3[068][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{4}|(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}|[0-9]{3}[ _-][0-9]{2}[ _-]([013-9][0-9]|2[1-9])[0-9]{2})([^0-9a-z]|$)''')
     ELSE FALSE END THEN '[redacted]' ELSE platform END AS platform,
  CASE WHEN CASE WHEN REGEXP_CONTAINS(LOWER(campaign_id), r'''[^[:space:]/@:=,;("'<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}|[?&#](e-?mail|e?mail_?address|user_?email|phone|phone_?number|first_?name|last_?name|full_?name|ssn|dob|password|passwd|pwd|secret|client_secret|api_?key|token|(access|id|refresh|auth|reset|session)_?token)=[^&# ]|(^|[^0-9a-z])([+]|%2b)[1-9](([ ().-]|%20){0,2}[0-9]){9,14}([^0-9]|$)|(^|[^0-9a-z./_ -]|[^0-9] )00[1-9][0-9]{0,2} ([ ()-]{0,2}[0-9]){8,11}([^0-9a-z ]| [a-z]|$)|(^|[^0-9a-z./-])(1[ .-]?)?[(][2-9][0-9]{2}[)][ .-]?[0-9]{3}[ .-]?[0-9]{4}([^0-9a-z]|$)|(^|[^0-9a-z./_-]|(call|phone|tel|mobile|cell|sms|text|contact|whatsapp)[_-])(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_ -]|[a-z] )0[1-9]([0-9]{1,2} [0-9]{3,4} [0-9]{4}|[0-9]{3} [0-9]{3} ?[0-9]{3})([^0-9a-z ]| [a-z]|$)|(^|[^a-z])tel:[+(]?[0-9]([ ().-]{0,2}[0-9]){6}|(^|[^0-9a-z./_-]|ssn[_-])(00[1-9]|0[1-9][0-9]|[1-8][0-9]{2})-(0[1-9]|[1-9][0-9])-[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_@-]|ip[_-])((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.]((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])))([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z:])2[0-9a-f]{3}((:[0-9a-f]{1,4}){7}([^0-9a-z:]|$)|(:[0-9a-f]{1,4}){1,5}::[0-9a-f])|[a-z0-9]_(gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|gmx|protonmail|yandex)_(com|net|co_uk|de|fr|es|it|ru)$|(^|[^0-9a-z])((4[0-9]{3}|5[1-5][0-9]{2}|2[2-7][0-9]{2}|35[0-9]{2}|6011|6[245][0-9]{2})([ _-]?[0-9]{4}){3}|3[47][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{5}|3[068][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{4}|(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}|[0-9]{3}[ _-][0-9]{2}[ _-]([013-9][0-9]|2[1-9])[0-9]{2})([^0-9a-z]|$)''')
     THEN REGEXP_CONTAINS(REGEXP_REPLACE(LOWER(campaign_id), r'''(@|%40)[a-z0-9._-]*[.](png|jpe?g|gif|svg|webp|avif|ico|m?js|css|json)([^a-z.]|$)|%2f(@|%40)|[+][0-9]+[.][0-9]{5,}|[+][0-9]{5,}[.][0-9]+|=(true|false|yes|no|null|undefined|0|1|([[(]|%5b)?redacted[^&#]*)([&#]|$)|(^|[^0-9 +(.-]|[^0-9][ .-])((([+]|%2b|00)?1([ .-]|%20)?)?[(]?8(00|33|44|55|66|77|88)|(0|([+]|%2b|00)44 ?)80[08])([ ).-]|%20){0,2}[0-9]{3}([ .-]|%20)?[0-9]{4}([^0-9@]|$)|(^|[^0-9.])((10|127)[.][0-9]+|192[.]168|169[.]254|172[.](1[6-9]|2[0-9]|3[01])|255[.]255|[0-9]+[.]0[.]0)[.][0-9]{1,3}([.][0-9]{1,3})?([^0-9@.]|$)''', '&'), r'''[^[:space:]/@:=,;("'<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}|[?&#](e-?mail|e?mail_?address|user_?email|phone|phone_?number|first_?name|last_?name|full_?name|ssn|dob|password|passwd|pwd|secret|client_secret|api_?key|token|(access|id|refresh|auth|reset|session)_?token)=[^&# ]|(^|[^0-9a-z])([+]|%2b)[1-9](([ ().-]|%20){0,2}[0-9]){9,14}([^0-9]|$)|(^|[^0-9a-z./_ -]|[^0-9] )00[1-9][0-9]{0,2} ([ ()-]{0,2}[0-9]){8,11}([^0-9a-z ]| [a-z]|$)|(^|[^0-9a-z./-])(1[ .-]?)?[(][2-9][0-9]{2}[)][ .-]?[0-9]{3}[ .-]?[0-9]{4}([^0-9a-z]|$)|(^|[^0-9a-z./_-]|(call|phone|tel|mobile|cell|sms|text|contact|whatsapp)[_-])(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_ -]|[a-z] )0[1-9]([0-9]{1,2} [0-9]{3,4} [0-9]{4}|[0-9]{3} [0-9]{3} ?[0-9]{3})([^0-9a-z ]| [a-z]|$)|(^|[^a-z])tel:[+(]?[0-9]([ ().-]{0,2}[0-9]){6}|(^|[^0-9a-z./_-]|ssn[_-])(00[1-9]|0[1-9][0-9]|[1-8][0-9]{2})-(0[1-9]|[1-9][0-9])-[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_@-]|ip[_-])((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.]((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])))([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z:])2[0-9a-f]{3}((:[0-9a-f]{1,4}){7}([^0-9a-z:]|$)|(:[0-9a-f]{1,4}){1,5}::[0-9a-f])|[a-z0-9]_(gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|gmx|protonmail|yandex)_(com|net|co_uk|de|fr|es|it|ru)$|(^|[^0-9a-z])((4[0-9]{3}|5[1-5][0-9]{2}|2[2-7][0-9]{2}|35[0-9]{2}|6011|6[245][0-9]{2})([ _-]?[0-9]{4}){3}|3[47][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{5}|3[068][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{4}|(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}|[0-9]{3}[ _-][0-9]{2}[ _-]([013-9][0-9]|2[1-9])[0-9]{2})([^0-9a-z]|$)''')
     ELSE FALSE END THEN '[redacted]' ELSE campaign_id END AS campaign_id,
  CASE WHEN CASE WHEN REGEXP_CONTAINS(LOWER(name), r'''[^[:space:]/@:=,;("'<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}|[?&#](e-?mail|e?mail_?address|user_?email|phone|phone_?number|first_?name|last_?name|full_?name|ssn|dob|password|passwd|pwd|secret|client_secret|api_?key|token|(access|id|refresh|auth|reset|session)_?token)=[^&# ]|(^|[^0-9a-z])([+]|%2b)[1-9](([ ().-]|%20){0,2}[0-9]){9,14}([^0-9]|$)|(^|[^0-9a-z./_ -]|[^0-9] )00[1-9][0-9]{0,2} ([ ()-]{0,2}[0-9]){8,11}([^0-9a-z ]| [a-z]|$)|(^|[^0-9a-z./-])(1[ .-]?)?[(][2-9][0-9]{2}[)][ .-]?[0-9]{3}[ .-]?[0-9]{4}([^0-9a-z]|$)|(^|[^0-9a-z./_-]|(call|phone|tel|mobile|cell|sms|text|contact|whatsapp)[_-])(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_ -]|[a-z] )0[1-9]([0-9]{1,2} [0-9]{3,4} [0-9]{4}|[0-9]{3} [0-9]{3} ?[0-9]{3})([^0-9a-z ]| [a-z]|$)|(^|[^a-z])tel:[+(]?[0-9]([ ().-]{0,2}[0-9]){6}|(^|[^0-9a-z./_-]|ssn[_-])(00[1-9]|0[1-9][0-9]|[1-8][0-9]{2})-(0[1-9]|[1-9][0-9])-[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_@-]|ip[_-])((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.]((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])))([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z:])2[0-9a-f]{3}((:[0-9a-f]{1,4}){7}([^0-9a-z:]|$)|(:[0-9a-f]{1,4}){1,5}::[0-9a-f])|[a-z0-9]_(gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|gmx|protonmail|yandex)_(com|net|co_uk|de|fr|es|it|ru)$|(^|[^0-9a-z])((4[0-9]{3}|5[1-5][0-9]{2}|2[2-7][0-9]{2}|35[0-9]{2}|6011|6[245][0-9]{2})([ _-]?[0-9]{4}){3}|3[47][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{5}|3[068][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{4}|(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}|[0-9]{3}[ _-][0-9]{2}[ _-]([013-9][0-9]|2[1-9])[0-9]{2})([^0-9a-z]|$)''')
     THEN REGEXP_CONTAINS(REGEXP_REPLACE(LOWER(name), r'''(@|%40)[a-z0-9._-]*[.](png|jpe?g|gif|svg|webp|avif|ico|m?js|css|json)([^a-z.]|$)|%2f(@|%40)|[+][0-9]+[.][0-9]{5,}|[+][0-9]{5,}[.][0-9]+|=(true|false|yes|no|null|undefined|0|1|([[(]|%5b)?redacted[^&#]*)([&#]|$)|(^|[^0-9 +(.-]|[^0-9][ .-])((([+]|%2b|00)?1([ .-]|%20)?)?[(]?8(00|33|44|55|66|77|88)|(0|([+]|%2b|00)44 ?)80[08])([ ).-]|%20){0,2}[0-9]{3}([ .-]|%20)?[0-9]{4}([^0-9@]|$)|(^|[^0-9.])((10|127)[.][0-9]+|192[.]168|169[.]254|172[.](1[6-9]|2[0-9]|3[01])|255[.]255|[0-9]+[.]0[.]0)[.][0-9]{1,3}([.][0-9]{1,3})?([^0-9@.]|$)''', '&'), r'''[^[:space:]/@:=,;("'<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}|[?&#](e-?mail|e?mail_?address|user_?email|phone|phone_?number|first_?name|last_?name|full_?name|ssn|dob|password|passwd|pwd|secret|client_secret|api_?key|token|(access|id|refresh|auth|reset|session)_?token)=[^&# ]|(^|[^0-9a-z])([+]|%2b)[1-9](([ ().-]|%20){0,2}[0-9]){9,14}([^0-9]|$)|(^|[^0-9a-z./_ -]|[^0-9] )00[1-9][0-9]{0,2} ([ ()-]{0,2}[0-9]){8,11}([^0-9a-z ]| [a-z]|$)|(^|[^0-9a-z./-])(1[ .-]?)?[(][2-9][0-9]{2}[)][ .-]?[0-9]{3}[ .-]?[0-9]{4}([^0-9a-z]|$)|(^|[^0-9a-z./_-]|(call|phone|tel|mobile|cell|sms|text|contact|whatsapp)[_-])(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_ -]|[a-z] )0[1-9]([0-9]{1,2} [0-9]{3,4} [0-9]{4}|[0-9]{3} [0-9]{3} ?[0-9]{3})([^0-9a-z ]| [a-z]|$)|(^|[^a-z])tel:[+(]?[0-9]([ ().-]{0,2}[0-9]){6}|(^|[^0-9a-z./_-]|ssn[_-])(00[1-9]|0[1-9][0-9]|[1-8][0-9]{2})-(0[1-9]|[1-9][0-9])-[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_@-]|ip[_-])((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.]((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])))([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z:])2[0-9a-f]{3}((:[0-9a-f]{1,4}){7}([^0-9a-z:]|$)|(:[0-9a-f]{1,4}){1,5}::[0-9a-f])|[a-z0-9]_(gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|gmx|protonmail|yandex)_(com|net|co_uk|de|fr|es|it|ru)$|(^|[^0-9a-z])((4[0-9]{3}|5[1-5][0-9]{2}|2[2-7][0-9]{2}|35[0-9]{2}|6011|6[245][0-9]{2})([ _-]?[0-9]{4}){3}|3[47][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{5}|3[068][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{4}|(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}|[0-9]{3}[ _-][0-9]{2}[ _-]([013-9][0-9]|2[1-9])[0-9]{2})([^0-9a-z]|$)''')
     ELSE FALSE END THEN '[redacted]' ELSE name END AS name,
  UPPER(SUBSTR(currency, 1, 3)) AS currency,
  time_zone,
  SUBSTR(CASE WHEN CASE WHEN REGEXP_CONTAINS(LOWER(amount_text), r'''[^[:space:]/@:=,;("'<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}|[?&#](e-?mail|e?mail_?address|user_?email|phone|phone_?number|first_?name|last_?name|full_?name|ssn|dob|password|passwd|pwd|secret|client_secret|api_?key|token|(access|id|refresh|auth|reset|session)_?token)=[^&# ]|(^|[^0-9a-z])([+]|%2b)[1-9](([ ().-]|%20){0,2}[0-9]){9,14}([^0-9]|$)|(^|[^0-9a-z./_ -]|[^0-9] )00[1-9][0-9]{0,2} ([ ()-]{0,2}[0-9]){8,11}([^0-9a-z ]| [a-z]|$)|(^|[^0-9a-z./-])(1[ .-]?)?[(][2-9][0-9]{2}[)][ .-]?[0-9]{3}[ .-]?[0-9]{4}([^0-9a-z]|$)|(^|[^0-9a-z./_-]|(call|phone|tel|mobile|cell|sms|text|contact|whatsapp)[_-])(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_ -]|[a-z] )0[1-9]([0-9]{1,2} [0-9]{3,4} [0-9]{4}|[0-9]{3} [0-9]{3} ?[0-9]{3})([^0-9a-z ]| [a-z]|$)|(^|[^a-z])tel:[+(]?[0-9]([ ().-]{0,2}[0-9]){6}|(^|[^0-9a-z./_-]|ssn[_-])(00[1-9]|0[1-9][0-9]|[1-8][0-9]{2})-(0[1-9]|[1-9][0-9])-[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_@-]|ip[_-])((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.]((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])))([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z:])2[0-9a-f]{3}((:[0-9a-f]{1,4}){7}([^0-9a-z:]|$)|(:[0-9a-f]{1,4}){1,5}::[0-9a-f])|[a-z0-9]_(gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|gmx|protonmail|yandex)_(com|net|co_uk|de|fr|es|it|ru)$|(^|[^0-9a-z])((4[0-9]{3}|5[1-5][0-9]{2}|2[2-7][0-9]{2}|35[0-9]{2}|6011|6[245][0-9]{2})([ _-]?[0-9]{4}){3}|3[47][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{5}|3[068][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{4}|(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}|[0-9]{3}[ _-][0-9]{2}[ _-]([013-9][0-9]|2[1-9])[0-9]{2})([^0-9a-z]|$)''')
     THEN REGEXP_CONTAINS(REGEXP_REPLACE(LOWER(amount_text), r'''(@|%40)[a-z0-9._-]*[.](png|jpe?g|gif|svg|webp|avif|ico|m?js|css|json)([^a-z.]|$)|%2f(@|%40)|[+][0-9]+[.][0-9]{5,}|[+][0-9]{5,}[.][0-9]+|=(true|false|yes|no|null|undefined|0|1|([[(]|%5b)?redacted[^&#]*)([&#]|$)|(^|[^0-9 +(.-]|[^0-9][ .-])((([+]|%2b|00)?1([ .-]|%20)?)?[(]?8(00|33|44|55|66|77|88)|(0|([+]|%2b|00)44 ?)80[08])([ ).-]|%20){0,2}[0-9]{3}([ .-]|%20)?[0-9]{4}([^0-9@]|$)|(^|[^0-9.])((10|127)[.][0-9]+|192[.]168|169[.]254|172[.](1[6-9]|2[0-9]|3[01])|255[.]255|[0-9]+[.]0[.]0)[.][0-9]{1,3}([.][0-9]{1,3})?([^0-9@.]|$)''', '&'), r'''[^[:space:]/@:=,;("'<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}|[?&#](e-?mail|e?mail_?address|user_?email|phone|phone_?number|first_?name|last_?name|full_?name|ssn|dob|password|passwd|pwd|secret|client_secret|api_?key|token|(access|id|refresh|auth|reset|session)_?token)=[^&# ]|(^|[^0-9a-z])([+]|%2b)[1-9](([ ().-]|%20){0,2}[0-9]){9,14}([^0-9]|$)|(^|[^0-9a-z./_ -]|[^0-9] )00[1-9][0-9]{0,2} ([ ()-]{0,2}[0-9]){8,11}([^0-9a-z ]| [a-z]|$)|(^|[^0-9a-z./-])(1[ .-]?)?[(][2-9][0-9]{2}[)][ .-]?[0-9]{3}[ .-]?[0-9]{4}([^0-9a-z]|$)|(^|[^0-9a-z./_-]|(call|phone|tel|mobile|cell|sms|text|contact|whatsapp)[_-])(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_ -]|[a-z] )0[1-9]([0-9]{1,2} [0-9]{3,4} [0-9]{4}|[0-9]{3} [0-9]{3} ?[0-9]{3})([^0-9a-z ]| [a-z]|$)|(^|[^a-z])tel:[+(]?[0-9]([ ().-]{0,2}[0-9]){6}|(^|[^0-9a-z./_-]|ssn[_-])(00[1-9]|0[1-9][0-9]|[1-8][0-9]{2})-(0[1-9]|[1-9][0-9])-[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_@-]|ip[_-])((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.]((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])))([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z:])2[0-9a-f]{3}((:[0-9a-f]{1,4}){7}([^0-9a-z:]|$)|(:[0-9a-f]{1,4}){1,5}::[0-9a-f])|[a-z0-9]_(gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|gmx|protonmail|yandex)_(com|net|co_uk|de|fr|es|it|ru)$|(^|[^0-9a-z])((4[0-9]{3}|5[1-5][0-9]{2}|2[2-7][0-9]{2}|35[0-9]{2}|6011|6[245][0-9]{2})([ _-]?[0-9]{4}){3}|3[47][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{5}|3[068][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{4}|(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}|[0-9]{3}[ _-][0-9]{2}[ _-]([013-9][0-9]|2[1-9])[0-9]{2})([^0-9a-z]|$)''')
     ELSE FALSE END THEN '[redacted]' ELSE amount_text END, 1, 40) AS amount_text,
  amount, row_count, unreadable
FROM lines
LIMIT 1000001
