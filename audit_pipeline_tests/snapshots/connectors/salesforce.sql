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
  redacted(campaign) AS campaign,
  redacted(campaign_id) AS campaign_id,
  record_count, unreadable
FROM totals
LIMIT 200001
