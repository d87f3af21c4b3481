{# HubSpot's tables in the shape that Q17 reads: contacts, deals, links and history. #}
{% import 'sources/flat.sql' as flat %}
{% set people, deals = tables.contacts.table, tables.deals %}

{% macro changes(kind, history) -%}
  SELECT
    '{{ kind }}' AS kind,
    {{ flat.id(history.need(kind ~ '_id')) }} AS id,
    {{ flat.instant(history.need('timestamp')) }} AS changed_at,
    LOWER({{ flat.text(history.need('source')) }}) AS writer,
    LAG(LOWER({{ flat.text(history.need('value')) }})) OVER (
      PARTITION BY {{ flat.id(history.need(kind ~ '_id')) }} ORDER BY {{ flat.instant(history.need('timestamp')) }}
    ) AS old_value,
    LOWER({{ flat.text(history.need('value')) }}) AS new_value
  FROM {{ sql.table(history.table) }}
  WHERE {{ flat.within(history.need('timestamp'), span) }}
    AND REPLACE(LOWER({{ flat.text(history.need('name')) }}), '_', '') = {{ tables.property_key | bind('property') }}
{%- endmacro %}

{# A merged-away contact keeps its row, and other tables keep its ID. A merge can come at any later date. #}
{% set merged_ids, merged_vids = people.get('property_hs_merged_object_ids'), people.get('property_hs_calculated_merged_vids') %}
survivors AS (
  SELECT
    {{ flat.id(people.need('id')) }} AS id,
    -- The first lists IDs as 1;2, and the second with the time of each merge, as 1:1791700000000;2:1791700000001.
    COALESCE({{ flat.id(merged_ids) }}, '') || ';' || COALESCE({{ sql.replace_all(flat.id(merged_vids), "':[^;]*'", "''") }}, '') AS merged_ids
  FROM {{ sql.table(people.table) }}
  WHERE COALESCE({{ flat.id(merged_ids) }}, {{ flat.id(merged_vids) }}) IS NOT NULL
    AND {{ flat.is_active(people) }}
),

pairs AS (
  SELECT TRIM(part) AS old_id, id FROM {{ sql.each_part('survivors', 'merged_ids', "';'") }}
{% if tables.contacts.merges %}
  UNION ALL
  SELECT {{ flat.id(tables.contacts.merges.need('vid_to_merge')) }}, {{ flat.id(tables.contacts.merges.need('canonical_vid', 'contact_id')) }}
  FROM {{ sql.table(tables.contacts.merges.table) }}
{% endif %}
),

{# A survivor that was merged away in its turn keeps its list, so the one that is in no list is taken. #}
merges AS (
  SELECT pairs.old_id, COALESCE(MAX(CASE WHEN later.old_id IS NULL THEN pairs.id END), MAX(later.id)) AS id
  FROM pairs
  LEFT JOIN pairs AS later ON later.old_id = pairs.id AND later.old_id <> later.id
  WHERE pairs.old_id <> pairs.id AND pairs.old_id <> ''
  GROUP BY 1
),

{% if tables.submissions %}
submitters AS (
  SELECT DISTINCT COALESCE(merges.id, {{ flat.id(tables.submissions.need('contact_id')) }}) AS id
  FROM {{ sql.table(tables.submissions.table) }}
  LEFT JOIN merges ON merges.old_id = {{ flat.id(tables.submissions.need('contact_id')) }}
  WHERE {{ flat.within(tables.submissions.need('timestamp'), span) }}
),

{% endif %}
{% set created = people.need('property_createdate', 'property_created_at') %}
people AS (
  SELECT
    {{ flat.id(people.need('id')) }} AS id,
    {{ flat.instant(created) }} AS created_at,
    {{ flat.within(created, period) }} AS is_new,
    {{ flat.is_bad_day(created) }} AS is_unreadable,
    LOWER({{ flat.text(tables.contacts.source) }}) AS source,
    {{ flat.is_filled(tables.web_form) }} AS is_web_form,
    {{ flat.text(tables.campaign) }} AS campaign,
    {{ flat.id(tables.campaign_id) }} AS campaign_id
  FROM {{ sql.table(people.table) }}
  WHERE {{ flat.is_current(people) }}
),

contacts AS (
  SELECT
    people.id, created_at, is_new, is_unreadable, source, campaign, campaign_id,
    {{ 'submitters.id IS NOT NULL' if tables.submissions else 'is_web_form' }} AS is_web_form
  FROM people
  LEFT JOIN merges ON merges.old_id = people.id
{% if tables.submissions %}
  LEFT JOIN submitters ON submitters.id = people.id
{% endif %}
  WHERE merges.old_id IS NULL
),

{% if deals %}
{% set deal_id, created = deals.table.need('deal_id', 'id'), deals.table.need('property_createdate') %}
deals AS (
  SELECT
    {{ flat.id(deal_id) }} AS id,
    {{ flat.instant(created) }} AS created_at,
    {{ flat.is_bad_day(created) }} AS is_unreadable,
    LOWER({{ flat.text(deals.source) }}) AS source
  FROM {{ sql.table(deals.table.table) }}
  WHERE {{ flat.within(created, period) }} AND {{ flat.is_current(deals.table) }}
{% if deals.merges %}
    AND {{ flat.id(deal_id) }} NOT IN (
      SELECT {{ flat.id(deals.merges.need('merged_deal_id')) }}
      FROM {{ sql.table(deals.merges.table) }}
      WHERE {{ flat.id(deals.merges.need('merged_deal_id')) }} <> {{ flat.id(deals.merges.need('deal_id')) }}
    )
{% endif %}
),

links AS (
{% if tables.deal_contacts %}
  SELECT
    {{ flat.id(tables.deal_contacts.need('deal_id')) }} AS deal_id,
    COALESCE(merges.id, {{ flat.id(tables.deal_contacts.need('contact_id')) }}) AS contact_id
  FROM {{ sql.table(tables.deal_contacts.table) }}
  LEFT JOIN merges ON merges.old_id = {{ flat.id(tables.deal_contacts.need('contact_id')) }}
  WHERE {{ flat.is_current(tables.deal_contacts) }}
{% else %}
  SELECT {{ sql.null('text') }} AS deal_id, {{ sql.null('text') }} AS contact_id
{% endif %}
),

{% endif %}
history AS (
{% for kind, history in histories %}
  {{ changes(kind, history) }}
  UNION ALL
{% endfor %}
  {{ no_change }}
)
