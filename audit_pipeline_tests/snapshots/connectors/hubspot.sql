-- Q17: the contacts and deals made in the period, by what became of their original source.
-- Only counts and campaign tags come back. A deal's contacts can be of any age, so all are read.
WITH
contact_columns AS (
  SELECT
    NULLIF(TRIM(CAST(`id` AS STRING)), '') AS id,
    SAFE_CAST(`property_createdate` AS TIMESTAMP) AS created_at,
    LOWER(NULLIF(TRIM(CAST(`property_hs_analytics_source` AS STRING)), '')) AS source,
    COALESCE(LOWER(CAST(NULL AS STRING)), 'false') <> 'false' AS is_web_form,
    CAST(NULL AS STRING) AS campaign,
    CAST(NULL AS STRING) AS campaign_id,
    NULLIF(TRIM(CAST(`property_hs_merged_object_ids` AS STRING)), '') AS merged_ids,
    NULLIF(TRIM(CAST(`property_hs_calculated_merged_vids` AS STRING)), '') AS merged_vids,
    (`property_createdate` >= '2026-10-01' AND `property_createdate` < '2026-10-29') AS is_new,
    FALSE AS is_unreadable,
    (COALESCE(SAFE_CAST(`_fivetran_deleted` AS BOOL), FALSE) OR FALSE) AS is_removed
  FROM `shop.raw.contact` WHERE TRUE
),

contact_merge_columns AS (
  SELECT
    CAST(NULL AS STRING) AS old_id,
    CAST(NULL AS STRING) AS id
  FROM (SELECT 1 AS absent LIMIT 0) AS absent
),

submission_columns AS (
  SELECT
    NULLIF(TRIM(CAST(`contact_id` AS STRING)), '') AS contact_id
  FROM `shop.raw.contact_form_submission` WHERE (`timestamp` >= '2026-08-01' AND `timestamp` < '2026-11-02')
),

deal_columns AS (
  SELECT
    NULLIF(TRIM(CAST(`deal_id` AS STRING)), '') AS id,
    SAFE_CAST(`property_createdate` AS TIMESTAMP) AS created_at,
    LOWER(NULLIF(TRIM(CAST(`property_hs_analytics_source` AS STRING)), '')) AS source,
    FALSE AS is_unreadable
  FROM `shop.raw.deal` WHERE TRUE AND (`property_createdate` >= '2026-10-01' AND `property_createdate` < '2026-10-29')
),

deal_merge_columns AS (
  SELECT
    CAST(NULL AS STRING) AS old_id,
    CAST(NULL AS STRING) AS id
  FROM (SELECT 1 AS absent LIMIT 0) AS absent
),

link_columns AS (
  SELECT
    NULLIF(TRIM(CAST(`deal_id` AS STRING)), '') AS deal_id,
    NULLIF(TRIM(CAST(`contact_id` AS STRING)), '') AS contact_id
  FROM `shop.raw.deal_contact` WHERE TRUE
),

history_columns AS (
  SELECT
    NULLIF(TRIM(CAST(`contact_id` AS STRING)), '') AS id,
    SAFE_CAST(`timestamp` AS TIMESTAMP) AS changed_at,
    LOWER(NULLIF(TRIM(CAST(`name` AS STRING)), '')) AS property,
    LOWER(NULLIF(TRIM(CAST(`source` AS STRING)), '')) AS writer,
    LOWER(NULLIF(TRIM(CAST(`value` AS STRING)), '')) AS new_value, 'contact' AS kind
  FROM `shop.raw.contact_property_history` WHERE (`timestamp` >= '2026-08-01' AND `timestamp` < '2026-11-02') UNION ALL
  SELECT
    CAST(NULL AS STRING) AS id,
    CAST(NULL AS TIMESTAMP) AS changed_at,
    LOWER(CAST(NULL AS STRING)) AS property,
    LOWER(CAST(NULL AS STRING)) AS writer,
    LOWER(CAST(NULL AS STRING)) AS new_value, 'deal' AS kind
  FROM (SELECT 1 AS absent LIMIT 0) AS absent WHERE TRUE
),

-- A merged contact keeps its row, and other tables keep its ID. A merge can come at any later date.
-- `merged_ids` is written 1;2, and `merged_vids` with the time of each merge: 1:1791700000000;2:1791700000001.
survivors AS (
  SELECT id, COALESCE(merged_ids, '') || ';' || COALESCE(REGEXP_REPLACE(merged_vids, ':[^;]*', ''), '') AS old_ids
  FROM contact_columns
  WHERE COALESCE(merged_ids, merged_vids) IS NOT NULL
),

pairs AS (
  SELECT TRIM(part) AS old_id, id FROM survivors CROSS JOIN UNNEST(SPLIT(old_ids, ';')) AS part
  UNION ALL
  SELECT old_id, id FROM contact_merge_columns
),

-- A survivor that was merged later keeps its list, so the contact that is in no list is taken.
merges AS (
  SELECT pairs.old_id, COALESCE(MAX(CASE WHEN later.old_id IS NULL THEN pairs.id END), MAX(later.id)) AS id
  FROM pairs
  LEFT JOIN pairs AS later ON later.old_id = pairs.id AND later.old_id <> later.id
  WHERE pairs.old_id <> pairs.id AND pairs.old_id <> ''
  GROUP BY pairs.old_id
),

submitters AS (
  SELECT DISTINCT COALESCE(merges.id, contact_id) AS id
  FROM submission_columns
  LEFT JOIN merges ON merges.old_id = contact_id
),

contacts AS (
  SELECT
    contact.id, created_at, is_new, is_unreadable, source, campaign, campaign_id,
    is_web_form OR submitters.id IS NOT NULL AS is_web_form
  FROM contact_columns AS contact
  LEFT JOIN merges ON merges.old_id = contact.id
  LEFT JOIN submitters ON submitters.id = contact.id
  WHERE merges.old_id IS NULL AND NOT is_removed
),

deals AS (
  SELECT deal.id, created_at, is_unreadable, source
  FROM deal_columns AS deal
  LEFT JOIN deal_merge_columns AS merged ON merged.old_id = deal.id AND merged.old_id <> merged.id
  WHERE merged.old_id IS NULL
),

links AS (
  SELECT deal_id, COALESCE(merges.id, contact_id) AS contact_id
  FROM link_columns
  LEFT JOIN merges ON merges.old_id = contact_id
),

changes AS (
  SELECT
    kind, id, changed_at, writer, new_value,
    LAG(new_value) OVER (PARTITION BY kind, id ORDER BY changed_at) AS old_value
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
    writer IN UNNEST(@imports) AS is_import,
    writer IN UNNEST(@workflows) AS is_workflow,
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
