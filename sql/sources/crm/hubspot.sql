{# HubSpot's tables in the shape that Q17 reads: contacts, deals, links and changes. #}
{% import 'sources/flat.sql' as flat %}
{% set change = {'id': 'id', 'changed_at': 'instant', 'property': 'lower', 'writer': 'lower', 'new_value': 'lower'} %}
contact_columns AS (
  SELECT
    {{ flat.columns(contacts, id='id', created_at='instant', source='lower', is_web_form='filled', campaign='text', campaign_id='id', merged_ids='id', merged_vids='id') }},
    {{ flat.within(contacts['created_at'], period) }} AS is_new,
    {{ flat.is_bad_day(contacts['created_at']) }} AS is_unreadable,
    {{ flat.is_deleted(contacts) }} AS is_removed
  FROM {{ flat.table(contacts) }} WHERE {{ flat.is_active(contacts) }}
),

contact_merge_columns AS (
  SELECT
    {{ flat.columns(contact_merges, old_id='id', id='id') }}
  FROM {{ flat.table(contact_merges) }}
),

submission_columns AS (
  SELECT
    {{ flat.columns(submissions, contact_id='id') }}
  FROM {{ flat.table(submissions) }} WHERE {{ flat.within(submissions['submitted_at'], span) }}
),

deal_columns AS (
  SELECT
    {{ flat.columns(deals, id='id', created_at='instant', source='lower') }},
    {{ flat.is_bad_day(deals['created_at']) }} AS is_unreadable
  FROM {{ flat.table(deals) }} WHERE {{ flat.is_current(deals) }} AND {{ flat.within(deals['created_at'], period) }}
),

deal_merge_columns AS (
  SELECT
    {{ flat.columns(deal_merges, old_id='id', id='id') }}
  FROM {{ flat.table(deal_merges) }}
),

link_columns AS (
  SELECT
    {{ flat.columns(links, deal_id='id', contact_id='id') }}
  FROM {{ flat.table(links) }} WHERE {{ flat.is_current(links) }}
),

history_columns AS (
{% for kind, history in [('contact', contact_history), ('deal', deal_history)] %}
  SELECT
    {{ flat.columns(history, **change) }}, '{{ kind }}' AS kind
  FROM {{ flat.table(history) }} WHERE {{ flat.within(history['changed_at'], span) }}{{ ' UNION ALL' if loop.first }}
{% endfor %}
),

-- A merged contact keeps its row, and other tables keep its ID. A merge can come at any later date.
-- `merged_ids` is written 1;2, and `merged_vids` with the time of each merge: 1:1791700000000;2:1791700000001.
survivors AS (
  SELECT id, COALESCE(merged_ids, '') || ';' || COALESCE({{ sql.replace_all('merged_vids', "':[^;]*'", "''") }}, '') AS old_ids
  FROM contact_columns
  WHERE COALESCE(merged_ids, merged_vids) IS NOT NULL
),

pairs AS (
  SELECT TRIM(part) AS old_id, id FROM {{ sql.each_part('survivors', 'old_ids', "';'") }}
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
  WHERE REPLACE(property, '_', '') = {{ source_property | bind('property') }}
)
