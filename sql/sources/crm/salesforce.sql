{# Salesforce's tables in the shape that Q17 reads. Leads are its contacts, and opportunities its deals. #}
{% import 'sources/flat.sql' as flat %}
{% set change = {'id': 'id', 'changed_at': 'instant', 'property': 'lower', 'writer': 'text', 'old_value': 'lower', 'new_value': 'lower'} %}
lead_columns AS (
  SELECT
    {{ flat.columns(contacts, id='id', created_at='instant', source='lower', campaign='text', campaign_id='id', deal_id='id', merged_into='id') }},
    {{ flat.within(contacts['created_at'], period) }} AS is_new,
    {{ flat.is_bad_day(contacts['created_at']) }} AS is_unreadable,
    {{ flat.is_filled(contacts['is_web_form']) if contacts['is_web_form'] else 'TRUE' }} AS is_web_form
  FROM {{ flat.table(contacts) }} WHERE {{ flat.is_current(contacts) }}
),

deals AS (
  SELECT
    {{ flat.columns(deals, id='id', created_at='instant', source='lower') }},
    {{ flat.is_bad_day(deals['created_at']) }} AS is_unreadable
  FROM {{ flat.table(deals) }} WHERE {{ flat.is_current(deals) }} AND {{ flat.within(deals['created_at'], period) }}
),

history_columns AS (
{% for kind, history in [('contact', contact_history), ('deal', deal_history)] %}
  SELECT
    {{ flat.columns(history, **change) }}, '{{ kind }}' AS kind
  FROM {{ flat.table(history) }} WHERE {{ flat.is_current(history) }} AND {{ flat.within(history['changed_at'], span) }}{{ ' UNION ALL' if loop.first }}
{% endfor %}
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
  WHERE REPLACE(property, '_', '') = {{ source_property | bind('property') }}
)
