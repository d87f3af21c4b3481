{# GA4's export in the common shape. Older tables lack the newer columns, and read as NULL there.

   Layouts: `wildcard` (events_2*), `named_table` and `named_files` have their day in their name;
   `rows` has it in event_date. Both follow the property's time zone.

   `shard.columns` goes by the names of Google's own export, whatever a loader calls them.
   The parameters are arrays of pairs (ga4_nested.sql), or Fivetran's columns (ga4_fivetran.sql). #}
{% import 'inventory/macros.sql' as inventory %}
{% import 'sources/ga4_nested.sql' as nested %}
{% import 'sources/ga4_fivetran.sql' as fivetran %}
{% set shapes = {'nested': nested, 'fivetran': fivetran} %}

{% macro field(shard, name) %}{{ shapes[shard.details.shape].field(shard, name) }}{% endmacro %}
{% macro text(shard, name) %}{{ sql.as_text(field(shard, name)) if name in shard.columns else sql.null('text') }}{% endmacro %}
{% macro parameter(shard, key) %}{{ shapes[shard.details.shape].parameter(shard, key) }}{% endmacro %}
{% macro text_of(shard, value) %}{{ shapes[shard.details.shape].text_of(shard, value) }}{% endmacro %}
{% macro properties(staged, shard, wanted) %}{{ shapes[shard.details.shape].properties(staged, shard, wanted) }}{% endmacro %}

{% macro day(shard, tool) -%}
{% if shard.layout == 'wildcard' %}{{ sql.compact_date("'2' || _TABLE_SUFFIX") }}
{%- elif shard.layout == 'named_files' %}{{ sql.compact_date("regexp_extract(parse_filename(filename), '2[0-9]{7}')") }}
{%- elif shard.layout == 'named_table' %}{{ sql.date(shard.days[0]) }}
{%- elif shard.columns['event_date'].type in ('date', 'timestamp') %}{{ sql.as_date(field(shard, 'event_date')) }}
{%- else %}{{ sql.compact_date('REPLACE(' ~ text(shard, 'event_date') ~ ", '-', '')") }}
{%- endif %}
{%- endmacro %}

{# Only constants are sure to prune a wildcard. #}
{% macro bounds(shard, tool) -%}
{% if shard.layout == 'wildcard' %}_TABLE_SUFFIX IN ({% for day in shard.days %}'{{ day.strftime('%Y%m%d')[1:] }}'{{ ', ' if not loop.last }}{% endfor %})
{%- elif shard.layout != 'rows' or shard.table.files %}TRUE
{%- elif shard.columns['event_date'].type == 'text' %}(
  {%- for form in ['%Y%m%d', '%Y-%m-%d'] %}{{ field(shard, 'event_date') }} BETWEEN '{{ shard.days[0].strftime(form) }}' AND '{{ shard.days[-1].strftime(form) }}'{{ ' OR ' if loop.first }}{% endfor %})
{%- elif shard.columns['event_date'].type == 'date' %}{{ inventory.among(field(shard, 'event_date'), shard.days) }}
{%- else %}{{ inventory.among(day(shard, tool), shard.days) }}
{%- endif %}
{#- Snowflake's connector flags the loads that ended, and Fivetran the rows that were streamed. #}
{%- if 'ingestion_complete' in shard.columns %} AND {{ field(shard, 'ingestion_complete') }}{% endif %}
{%- if 'is_intraday' in shard.columns %} AND {{ 'NOT ' if not shard.details.is_intraday }}COALESCE({{ sql.as_boolean(field(shard, 'is_intraday')) }}, FALSE){% endif %}
{%- endmacro %}

{% macro loaded_at(shard) %}{{ field(shard, 'loaded_at' if 'loaded_at' in shard.columns else 'event_timestamp') }}{% endmacro %}

{% macro events(shard, wanted, tool) %}
{% set shape = shapes[shard.details.shape] %}
{% set page_host = sql.replace_all(text_of(shard, parameter(shard, 'page_location')), "'^[A-Za-z]+://|[:/?#].*$'", "''") %}
SELECT {{ day(shard, tool) }} AS day,
       COALESCE({{ text(shard, 'event_name') }}, '') AS event,
       CASE UPPER({{ text(shard, 'platform') }}) WHEN 'WEB' THEN 'web' WHEN 'IOS' THEN 'ios' WHEN 'ANDROID' THEN 'android' ELSE '' END AS source,
       {% call(key) inventory.is_excluded(tool.exclude, 'COALESCE(' ~ text(shard, 'device.web_info.hostname') ~ ', ' ~ page_host ~ ')',
                                          text(shard, 'stream_id'), text(shard, 'app_info.id'), text(shard, 'user_id')) %}
         {{ text_of(shard, shape.parameter(shard, key, key | bind('excluded_key'))) }}
       {% endcall %} AS is_excluded
       {%- if shard.is_detailed %},
       COALESCE({{ text(shard, 'app_info.version') }}, '') AS app_version,
       {{ text(shard, 'user_id') }} AS user_id,
       {{ text(shard, 'user_pseudo_id') }} AS device_id,
       -- The export has no message ID, so a row that is the same in every way counts as a retry.
       CASE WHEN {{ sql.in_list(text(shard, 'event_name'), wanted.keyed_events, 'keyed_events') }}
            THEN {{ sql.digest([field(shard, 'event_timestamp'), text(shard, 'user_pseudo_id'), shape.parameters(shard)]) }} END AS message_id,
       {{ shape.custom_parameters(shard, wanted, tool) | trim | indent(7) }} AS custom_parameters,
       {{ shard.details.carried | map('quoted') | join(', ') }}
       {%- endif %}

FROM {{ sql.table(shard.table) }}
WHERE {{ bounds(shard, tool) }}
{% endmacro %}

{% macro traffic(staged, shard) %}
{% set last_click = 'session_traffic_source_last_click.' %}
{% set cross, manual, collected = last_click ~ 'cross_channel_campaign.', last_click ~ 'manual_campaign.', 'collected_traffic_source.' %}
{% set ads, timestamp = last_click ~ 'google_ads_campaign.', field(shard, 'event_timestamp') %}
{% set ads_name = 'NULLIF(' ~ text(shard, ads ~ 'campaign_name') ~ ", '(not set)')" %}
{% set auto_tagged = {'source': "'google'", 'medium': "'cpc'", 'campaign_name': ads_name} %}
SELECT day, event, source, is_excluded, NULLIF(device_id, '') AS device_id, event_time, basis, channel,
       -- As a number, as text, or in the cookie's form s1700000000$o2$g1.
       NULLIF({{ sql.replace_all(text_of(shard, 'ga_session_id_value'), "'^(GS[0-9][.][0-9][.])?s|([$].*|[.]0)$'", "''") }}, '') AS session_id,
       {% for name, alias in [('source', 'utm_source'), ('medium', 'utm_medium'), ('campaign_name', 'campaign'), ('campaign_id', 'campaign_id')] %}
       {% if name == 'campaign_id' %}
       -- Auto-tagging's ID, else utm_id from whichever record holds it.
       CASE basis WHEN 'last_click' THEN COALESCE({% for record in [ads, cross, manual] %}NULLIF({{ text(shard, record ~ name) }}, '(not set)'), {% endfor %}

                       CASE WHEN {{ text(shard, collected ~ 'manual_source') }} = {{ text(shard, cross ~ 'source') }} THEN {{ text(shard, collected ~ 'manual_' ~ name) }} END)
       {% else %}
       CASE basis WHEN 'last_click' THEN CASE WHEN is_auto_tagged THEN {{ auto_tagged[name] }}
                                              WHEN is_cross_channel THEN {{ text(shard, cross ~ name) }} ELSE {{ text(shard, manual ~ name) }} END
       {% endif %}
                  WHEN 'collected' THEN {{ text(shard, collected ~ 'manual_' ~ name) }}
                  WHEN 'parameters' THEN {{ text_of(shard, name | replace('_name', '') ~ '_value') }}
                  END AS {{ alias }},
       {% endfor %}
       CASE {% for name in ['gclid', 'dclid'] %}WHEN {{ text(shard, collected ~ name) }} <> '' THEN '{{ name }}' {% endfor %}

            {% for name in ['gclid', 'dclid'] %}
            WHEN {{ text_of(shard, name ~ '_value') }} <> '' THEN '{{ name }}'
            {% endfor %}
            WHEN {{ sql.contains('page_location', "'clid='") }} OR {{ sql.contains('page_location', "'msclkid='") }}
            THEN {{ sql.first_match(sql.first_match('page_location', "'[?&#](gclid|dclid|msclkid)=[^&#]'"), "'gclid|dclid|msclkid'") }}
            END AS click_id
FROM (
  SELECT *, {{ sql.micros(sql.as_timestamp(timestamp)) if shard.columns['event_timestamp'].type == 'timestamp' else sql.as_integer(timestamp) }} AS event_time,
         {{ text_of(shard, 'page_location_value') }} AS page_location,
         {{ text(shard, cross ~ 'default_channel_group') }} AS channel,
         COALESCE({{ text(shard, cross ~ 'source') }}, {{ text(shard, cross ~ 'medium') }}) IS NOT NULL AS is_cross_channel,
         -- The manual fields know nothing of auto-tagging, and call an ad click organic or leave it empty.
         COALESCE(NULLIF({{ text(shard, ads ~ 'campaign_id') }}, '(not set)'), {{ ads_name }}, '') <> ''
           AND {{ text(shard, cross ~ 'default_channel_group') }} IS NULL
           AND COALESCE({{ text(shard, cross ~ 'medium') }} = 'organic',
                        COALESCE({{ text(shard, manual ~ 'medium') }}, '') IN ('', '(not set)', '(none)', 'organic', 'referral')) AS is_auto_tagged,
         CASE WHEN COALESCE({% for name in [cross ~ 'source', cross ~ 'medium', cross ~ 'default_channel_group', manual ~ 'source', manual ~ 'medium',
                                            ads ~ 'campaign_id', ads ~ 'campaign_name'] %}{{ text(shard, name) }}{{ ', ' if not loop.last }}{% endfor %}) IS NOT NULL THEN 'last_click'
              WHEN COALESCE({{ text(shard, collected ~ 'manual_source') }}, {{ text(shard, collected ~ 'manual_medium') }}) IS NOT NULL THEN 'collected'
              WHEN source_value IS NOT NULL OR medium_value IS NOT NULL THEN 'parameters'
              ELSE 'none' END AS basis
  FROM (
    SELECT *{% for name in ['ga_session_id', 'page_location', 'source', 'medium', 'campaign', 'campaign_id', 'gclid', 'dclid'] %},
           {{ parameter(shard, name) }} AS {{ name }}_value
           {%- endfor %}

    FROM {{ staged }}
  ) AS looked_up
) AS traffic_rows
{% endmacro %}
