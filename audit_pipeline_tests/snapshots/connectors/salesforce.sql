-- Q17: the contacts and deals made in the period, by what became of their original source.
-- Only counts and campaign tags come back. A deal's contacts can be of any age, so all are read.
WITH
lead_columns AS (
  SELECT
    NULLIF(TRIM(CAST(`id` AS STRING)), '') AS id,
    SAFE_CAST(`created_date` AS TIMESTAMP) AS created_at,
    LOWER(NULLIF(TRIM(CAST(`lead_source` AS STRING)), '')) AS source,
    CAST(NULL AS STRING) AS campaign,
    CAST(NULL AS STRING) AS campaign_id,
    NULLIF(TRIM(CAST(`converted_opportunity_id` AS STRING)), '') AS deal_id,
    CAST(NULL AS STRING) AS merged_into,
    (`created_date` >= '2026-10-01' AND `created_date` < '2026-10-29') AS is_new,
    FALSE AS is_unreadable,
    TRUE AS is_web_form
  FROM `shop.raw.lead` WHERE TRUE AND NOT (COALESCE(SAFE_CAST(`is_deleted` AS BOOL), FALSE) OR FALSE)
),

deals AS (
  SELECT
    NULLIF(TRIM(CAST(`id` AS STRING)), '') AS id,
    SAFE_CAST(`created_date` AS TIMESTAMP) AS created_at,
    LOWER(NULLIF(TRIM(CAST(`lead_source` AS STRING)), '')) AS source,
    FALSE AS is_unreadable
  FROM `shop.raw.opportunity` WHERE TRUE AND (`created_date` >= '2026-10-01' AND `created_date` < '2026-10-29')
),

history_columns AS (
  SELECT
    NULLIF(TRIM(CAST(`lead_id` AS STRING)), '') AS id,
    SAFE_CAST(`created_date` AS TIMESTAMP) AS changed_at,
    LOWER(NULLIF(TRIM(CAST(`field` AS STRING)), '')) AS property,
    NULLIF(TRIM(CAST(`created_by_id` AS STRING)), '') AS writer,
    LOWER(NULLIF(TRIM(CAST(`old_value` AS STRING)), '')) AS old_value,
    LOWER(NULLIF(TRIM(CAST(`new_value` AS STRING)), '')) AS new_value, 'contact' AS kind
  FROM `shop.raw.lead_history` WHERE TRUE AND (`created_date` >= '2026-08-01' AND `created_date` < '2026-11-02') UNION ALL
  SELECT
    CAST(NULL AS STRING) AS id,
    CAST(NULL AS TIMESTAMP) AS changed_at,
    LOWER(CAST(NULL AS STRING)) AS property,
    CAST(NULL AS STRING) AS writer,
    LOWER(CAST(NULL AS STRING)) AS old_value,
    LOWER(CAST(NULL AS STRING)) AS new_value, 'deal' AS kind
  FROM (SELECT 1 AS absent LIMIT 0) AS absent WHERE TRUE AND TRUE
),

contacts AS (
  SELECT id, created_at, is_new, is_unreadable, source, campaign, campaign_id, is_web_form, deal_id
  FROM lead_columns
  WHERE merged_into IS NULL
),

links AS (
  SELECT deal_id, id AS contact_id FROM contacts WHERE deal_id IS NOT NULL
),

changes AS (
  SELECT
    kind, id, changed_at, old_value, new_value,
    -- An ID has 15 characters in the interface, and three more in the API.
    SUBSTR(writer, 1, 15) AS writer
  FROM history_columns
  WHERE REPLACE(property, '_', '') = @property
),

linked AS (
  SELECT
    deals.id,
    COALESCE(contacts.source, '') = COALESCE(deals.source, '') AS is_same,
    ROW_NUMBER() OVER (PARTITION BY deals.id ORDER BY contacts.created_at NULLS LAST, contacts.id) AS seniority
  FROM deals
  INNER JOIN links ON links.deal_id = deals.id
  INNER JOIN contacts ON contacts.id = links.contact_id
),

compared AS (
  SELECT id, MIN(CASE WHEN is_same THEN seniority END) AS first_same
  FROM linked
  GROUP BY id
),

records AS (
  SELECT
    'contact' AS kind, id, created_at, is_unreadable, source, is_web_form AS is_judged, campaign, campaign_id,
    FALSE AS has_contacts, FALSE AS has_first_contacts_source, FALSE AS has_any_contacts_source
  FROM contacts
  WHERE is_new
  UNION ALL
  SELECT
    'deal', deals.id, created_at, is_unreadable, source, TRUE, NULL, NULL,
    compared.id IS NOT NULL, COALESCE(first_same = 1, FALSE), first_same IS NOT NULL
  FROM deals
  LEFT JOIN compared ON compared.id = deals.id
),

edits AS (
  SELECT
    records.kind,
    records.id,
    changed_at > created_at AND old_value <> COALESCE(new_value, '') AS is_change,
    old_value IS NULL OR old_value IN UNNEST(@unknown) AS was_unknown,
    old_value IN UNNEST(@offline) AS was_offline,
    FALSE AS is_import,
    FALSE AS is_workflow,
    new_value = source AND new_value IN ('direct', 'direct_traffic', 'direct traffic', '(direct)') AS is_still_direct
  FROM records
  INNER JOIN changes ON changes.kind = records.kind AND changes.id = records.id
),

edited AS (
  SELECT
    kind,
    id,
    COUNT(CASE WHEN is_change AND NOT was_unknown THEN 1 END) AS change_count,
    COUNT(CASE WHEN is_change AND NOT was_unknown AND is_import THEN 1 END) AS overwrite_count,
    COUNT(CASE WHEN (was_unknown OR was_offline) AND is_still_direct AND (is_import OR is_workflow) THEN 1 END) AS default_count
  FROM edits
  GROUP BY kind, id
),

states AS (
  SELECT
    records.kind, is_judged, is_unreadable, campaign, campaign_id,
    has_contacts, has_first_contacts_source, has_any_contacts_source,
    DATE(SAFE_CAST(created_at AS TIMESTAMP)) AS created_on,
    CASE
      WHEN default_count > 0 OR FALSE THEN 'defaulted'
      WHEN source IS NULL OR source IN UNNEST(@unknown) THEN 'unknown'
      WHEN source IN UNNEST(@offline) THEN 'offline'
      ELSE 'known'
    END AS state,
    CASE WHEN overwrite_count > 0 THEN 'overwritten' WHEN change_count > 0 THEN 'changed' END AS edit,
    tracked.kind IS NOT NULL AS has_history
  FROM records
  LEFT JOIN edited ON edited.kind = records.kind AND edited.id = records.id
  LEFT JOIN (SELECT DISTINCT kind FROM changes) AS tracked ON tracked.kind = records.kind
),

totals AS (
  SELECT
    kind, created_on, is_judged, state, edit, has_history, campaign, campaign_id,
    has_contacts, has_first_contacts_source, has_any_contacts_source,
    COUNT(*) AS record_count,
    COUNT(CASE WHEN is_unreadable THEN 1 END) AS unreadable
  FROM states
  GROUP BY
    kind, created_on, is_judged, state, edit, has_history, campaign, campaign_id,
    has_contacts, has_first_contacts_source, has_any_contacts_source
)

SELECT
  kind, created_on, is_judged, state, edit, has_history,
  has_contacts, has_first_contacts_source, has_any_contacts_source,
  CASE WHEN CASE WHEN REGEXP_CONTAINS(LOWER(campaign), r'''[^[:space:]/@:=,;("'<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}|[?&#](e-?mail|e?mail_?address|user_?email|phone|phone_?number|first_?name|last_?name|full_?name|ssn|dob|password|passwd|pwd|secret|client_secret|api_?key|token|(access|id|refresh|auth|reset|session)_?token)=[^&# ]|(^|[^0-9a-z])([+]|%2b)[1-9](([ ().-]|%20){0,2}[0-9]){9,14}([^0-9]|$)|(^|[^0-9a-z./_ -]|[^0-9] )00[1-9][0-9]{0,2} ([ ()-]{0,2}[0-9]){8,11}([^0-9a-z ]| [a-z]|$)|(^|[^0-9a-z./-])(1[ .-]?)?[(][2-9][0-9]{2}[)][ .-]?[0-9]{3}[ .-]?[0-9]{4}([^0-9a-z]|$)|(^|[^0-9a-z./_-]|(call|phone|tel|mobile|cell|sms|text|contact|whatsapp)[_-])(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_ -]|[a-z] )0[1-9]([0-9]{1,2} [0-9]{3,4} [0-9]{4}|[0-9]{3} [0-9]{3} ?[0-9]{3})([^0-9a-z ]| [a-z]|$)|(^|[^a-z])tel:[+(]?[0-9]([ ().-]{0,2}[0-9]){6}|(^|[^0-9a-z./_-]|ssn[_-])(00[1-9]|0[1-9][0-9]|[1-8][0-9]{2})-(0[1-9]|[1-9][0-9])-[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_@-]|ip[_-])((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.]((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])))([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z:])2[0-9a-f]{3}((:[0-9a-f]{1,4}){7}([^0-9a-z:]|$)|(:[0-9a-f]{1,4}){1,5}::[0-9a-f])|[a-z0-9]_(gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|gmx|protonmail|yandex)_(com|net|co_uk|de|fr|es|it|ru)$|(^|[^0-9a-z])((4[0-9]{3}|5[1-5][0-9]{2}|2[2-7][0-9]{2}|35[0-9]{2}|6011|6[245][0-9]{2})([ _-]?[0-9]{4}){3}|3[47][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{5}|3[068][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{4}|(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}|[0-9]{3}[ _-][0-9]{2}[ _-]([013-9][0-9]|2[1-9])[0-9]{2})([^0-9a-z]|$)''')
     THEN REGEXP_CONTAINS(REGEXP_REPLACE(LOWER(campaign), r'''(@|%40)[a-z0-9._-]*[.](png|jpe?g|gif|svg|webp|avif|ico|m?js|css|json)([^a-z.]|$)|%2f(@|%40)|[+][0-9]+[.][0-9]{5,}|[+][0-9]{5,}[.][0-9]+|=(true|false|yes|no|null|undefined|0|1|([[(]|%5b)?redacted[^&#]*)([&#]|$)|(^|[^0-9 +(.-]|[^0-9][ .-])((([+]|%2b|00)?1([ .-]|%20)?)?[(]?8(00|33|44|55|66|77|88)|(0|([+]|%2b|00)44 ?)80[08])([ ).-]|%20){0,2}[0-9]{3}([ .-]|%20)?[0-9]{4}([^0-9@]|$)|(^|[^0-9.])((10|127)[.][0-9]+|192[.]168|169[.]254|172[.](1[6-9]|2[0-9]|3[01])|255[.]255|[0-9]+[.]0[.]0)[.][0-9]{1,3}([.][0-9]{1,3})?([^0-9@.]|$)''', '&'), r'''[^[:space:]/@:=,;("'<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}|[?&#](e-?mail|e?mail_?address|user_?email|phone|phone_?number|first_?name|last_?name|full_?name|ssn|dob|password|passwd|pwd|secret|client_secret|api_?key|token|(access|id|refresh|auth|reset|session)_?token)=[^&# ]|(^|[^0-9a-z])([+]|%2b)[1-9](([ ().-]|%20){0,2}[0-9]){9,14}([^0-9]|$)|(^|[^0-9a-z./_ -]|[^0-9] )00[1-9][0-9]{0,2} ([ ()-]{0,2}[0-9]){8,11}([^0-9a-z ]| [a-z]|$)|(^|[^0-9a-z./-])(1[ .-]?)?[(][2-9][0-9]{2}[)][ .-]?[0-9]{3}[ .-]?[0-9]{4}([^0-9a-z]|$)|(^|[^0-9a-z./_-]|(call|phone|tel|mobile|cell|sms|text|contact|whatsapp)[_-])(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_ -]|[a-z] )0[1-9]([0-9]{1,2} [0-9]{3,4} [0-9]{4}|[0-9]{3} [0-9]{3} ?[0-9]{3})([^0-9a-z ]| [a-z]|$)|(^|[^a-z])tel:[+(]?[0-9]([ ().-]{0,2}[0-9]){6}|(^|[^0-9a-z./_-]|ssn[_-])(00[1-9]|0[1-9][0-9]|[1-8][0-9]{2})-(0[1-9]|[1-9][0-9])-[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_@-]|ip[_-])((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.]((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])))([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z:])2[0-9a-f]{3}((:[0-9a-f]{1,4}){7}([^0-9a-z:]|$)|(:[0-9a-f]{1,4}){1,5}::[0-9a-f])|[a-z0-9]_(gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|gmx|protonmail|yandex)_(com|net|co_uk|de|fr|es|it|ru)$|(^|[^0-9a-z])((4[0-9]{3}|5[1-5][0-9]{2}|2[2-7][0-9]{2}|35[0-9]{2}|6011|6[245][0-9]{2})([ _-]?[0-9]{4}){3}|3[47][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{5}|3[068][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{4}|(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}|[0-9]{3}[ _-][0-9]{2}[ _-]([013-9][0-9]|2[1-9])[0-9]{2})([^0-9a-z]|$)''')
     ELSE FALSE END THEN '[redacted]' ELSE campaign END AS campaign,
  CASE WHEN CASE WHEN REGEXP_CONTAINS(LOWER(campaign_id), r'''[^[:space:]/@:=,;("'<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}|[?&#](e-?mail|e?mail_?address|user_?email|phone|phone_?number|first_?name|last_?name|full_?name|ssn|dob|password|passwd|pwd|secret|client_secret|api_?key|token|(access|id|refresh|auth|reset|session)_?token)=[^&# ]|(^|[^0-9a-z])([+]|%2b)[1-9](([ ().-]|%20){0,2}[0-9]){9,14}([^0-9]|$)|(^|[^0-9a-z./_ -]|[^0-9] )00[1-9][0-9]{0,2} ([ ()-]{0,2}[0-9]){8,11}([^0-9a-z ]| [a-z]|$)|(^|[^0-9a-z./-])(1[ .-]?)?[(][2-9][0-9]{2}[)][ .-]?[0-9]{3}[ .-]?[0-9]{4}([^0-9a-z]|$)|(^|[^0-9a-z./_-]|(call|phone|tel|mobile|cell|sms|text|contact|whatsapp)[_-])(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_ -]|[a-z] )0[1-9]([0-9]{1,2} [0-9]{3,4} [0-9]{4}|[0-9]{3} [0-9]{3} ?[0-9]{3})([^0-9a-z ]| [a-z]|$)|(^|[^a-z])tel:[+(]?[0-9]([ ().-]{0,2}[0-9]){6}|(^|[^0-9a-z./_-]|ssn[_-])(00[1-9]|0[1-9][0-9]|[1-8][0-9]{2})-(0[1-9]|[1-9][0-9])-[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_@-]|ip[_-])((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.]((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])))([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z:])2[0-9a-f]{3}((:[0-9a-f]{1,4}){7}([^0-9a-z:]|$)|(:[0-9a-f]{1,4}){1,5}::[0-9a-f])|[a-z0-9]_(gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|gmx|protonmail|yandex)_(com|net|co_uk|de|fr|es|it|ru)$|(^|[^0-9a-z])((4[0-9]{3}|5[1-5][0-9]{2}|2[2-7][0-9]{2}|35[0-9]{2}|6011|6[245][0-9]{2})([ _-]?[0-9]{4}){3}|3[47][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{5}|3[068][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{4}|(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}|[0-9]{3}[ _-][0-9]{2}[ _-]([013-9][0-9]|2[1-9])[0-9]{2})([^0-9a-z]|$)''')
     THEN REGEXP_CONTAINS(REGEXP_REPLACE(LOWER(campaign_id), r'''(@|%40)[a-z0-9._-]*[.](png|jpe?g|gif|svg|webp|avif|ico|m?js|css|json)([^a-z.]|$)|%2f(@|%40)|[+][0-9]+[.][0-9]{5,}|[+][0-9]{5,}[.][0-9]+|=(true|false|yes|no|null|undefined|0|1|([[(]|%5b)?redacted[^&#]*)([&#]|$)|(^|[^0-9 +(.-]|[^0-9][ .-])((([+]|%2b|00)?1([ .-]|%20)?)?[(]?8(00|33|44|55|66|77|88)|(0|([+]|%2b|00)44 ?)80[08])([ ).-]|%20){0,2}[0-9]{3}([ .-]|%20)?[0-9]{4}([^0-9@]|$)|(^|[^0-9.])((10|127)[.][0-9]+|192[.]168|169[.]254|172[.](1[6-9]|2[0-9]|3[01])|255[.]255|[0-9]+[.]0[.]0)[.][0-9]{1,3}([.][0-9]{1,3})?([^0-9@.]|$)''', '&'), r'''[^[:space:]/@:=,;("'<](@|%40|%2540)(([^[:space:][:punct:]]|-|%[89a-f][0-9a-f])+[.])+([^[:space:][:punct:][:digit:]]|%[89a-f][0-9a-f]){2}|[?&#](e-?mail|e?mail_?address|user_?email|phone|phone_?number|first_?name|last_?name|full_?name|ssn|dob|password|passwd|pwd|secret|client_secret|api_?key|token|(access|id|refresh|auth|reset|session)_?token)=[^&# ]|(^|[^0-9a-z])([+]|%2b)[1-9](([ ().-]|%20){0,2}[0-9]){9,14}([^0-9]|$)|(^|[^0-9a-z./_ -]|[^0-9] )00[1-9][0-9]{0,2} ([ ()-]{0,2}[0-9]){8,11}([^0-9a-z ]| [a-z]|$)|(^|[^0-9a-z./-])(1[ .-]?)?[(][2-9][0-9]{2}[)][ .-]?[0-9]{3}[ .-]?[0-9]{4}([^0-9a-z]|$)|(^|[^0-9a-z./_-]|(call|phone|tel|mobile|cell|sms|text|contact|whatsapp)[_-])(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_ -]|[a-z] )0[1-9]([0-9]{1,2} [0-9]{3,4} [0-9]{4}|[0-9]{3} [0-9]{3} ?[0-9]{3})([^0-9a-z ]| [a-z]|$)|(^|[^a-z])tel:[+(]?[0-9]([ ().-]{0,2}[0-9]){6}|(^|[^0-9a-z./_-]|ssn[_-])(00[1-9]|0[1-9][0-9]|[1-8][0-9]{2})-(0[1-9]|[1-9][0-9])-[0-9]{4}([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z./_@-]|ip[_-])((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.]((25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])|(25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])[.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[4-9][0-9]|3[2-9])))([^0-9a-z._-]|[.]( |$)|$)|(^|[^0-9a-z:])2[0-9a-f]{3}((:[0-9a-f]{1,4}){7}([^0-9a-z:]|$)|(:[0-9a-f]{1,4}){1,5}::[0-9a-f])|[a-z0-9]_(gmail|googlemail|yahoo|hotmail|outlook|icloud|aol|gmx|protonmail|yandex)_(com|net|co_uk|de|fr|es|it|ru)$|(^|[^0-9a-z])((4[0-9]{3}|5[1-5][0-9]{2}|2[2-7][0-9]{2}|35[0-9]{2}|6011|6[245][0-9]{2})([ _-]?[0-9]{4}){3}|3[47][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{5}|3[068][0-9]{2}[ _-]?[0-9]{6}[ _-]?[0-9]{4}|(1[ .-])?[2-9][0-9]{2}(-[0-9]{3}-|[.][2-9][0-9]{2}[.]| [2-9][0-9]{2}[ -])[0-9]{4}|[0-9]{3}[ _-][0-9]{2}[ _-]([013-9][0-9]|2[1-9])[0-9]{2})([^0-9a-z]|$)''')
     ELSE FALSE END THEN '[redacted]' ELSE campaign_id END AS campaign_id,
  record_count, unreadable
FROM totals
LIMIT 200001
