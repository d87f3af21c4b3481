-- Q17: the contacts and deals made in the period, by what became of their original source.
-- Only counts and campaign tags come back. A deal's contacts can be of any age, so all are read.
{% import 'personal.sql' as personal %}
WITH
{% include staging %},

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
    old_value IS NULL OR {{ sql.in_list('old_value', unknown, 'unknown') }} AS was_unknown,
    {{ sql.in_list('old_value', offline, 'offline') }} AS was_offline,
    {{ sql.in_list('writer', imports, 'imports') }} AS is_import,
    {{ sql.in_list('writer', workflows, 'workflows') }} AS is_workflow,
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
    {{ sql.as_date('created_at') }} AS created_on,
    CASE
      WHEN default_count > 0 OR {{ sql.in_list('source', defaults, 'defaults') }} THEN 'defaulted'
      WHEN source IS NULL OR {{ sql.in_list('source', unknown, 'unknown') }} THEN 'unknown'
      WHEN {{ sql.in_list('source', offline, 'offline') }} THEN 'offline'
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
  {{ personal.redacted('campaign') }} AS campaign,
  {{ personal.redacted('campaign_id') }} AS campaign_id,
  record_count, unreadable
FROM totals
LIMIT {{ limit }}
