{# Spend per campaign from Fivetran's ad connectors, or from BigQuery's Google Ads data transfer. #}
{% import 'sources/flat.sql' as flat %}

{# A history table has a row per version. Joined as it is, it would multiply the spend. #}
{% macro version(history, key) -%}
ROW_NUMBER() OVER (PARTITION BY {{ flat.id(key) }} ORDER BY
      {%- if history.active %} {{ flat.is_true(history.active) }} DESC,{% endif %}
      {%- for column in history.present('updated_at', 'updated_time', 'last_modified_time', 'modified_time', '_data_date', '_partitiontime', '_fivetran_synced') %} {{ flat.instant(column) }} DESC NULLS LAST,{% endfor %} {{ flat.text(history.get('name', 'campaign_name') or key) }})
{%- endmacro %}

{# The data transfer adds a partition to every table each day. #}
{% macro partitions(table, days) -%}
{% set day = table.get('_data_date', '_partitiontime') %}
{{- flat.within(day, days) if day else 'TRUE' }}
{%- endmacro %}

{% set report, spend, campaigns, accounts, ads = tables.report, tables.spend, tables.campaigns, tables.accounts, tables.ads %}
{% set day, amount = spend.need(report.day), spend.need(report.amount) %}
{% set spent_on = spend.need(report.campaign_id or 'ad_id') %}
daily AS (
  SELECT
    {{ flat.day(day) }} AS first_day,
    {{ flat.id(spent_on) }} AS spent_on,
    {{ flat.id(spend.get('account_id', 'customer_id')) }} AS account_id,
    {{ flat.text(spend.get('currency_code')) }} AS currency,
    {{ flat.number(amount) }} AS amount,
    {{ flat.is_bad_day(day) }} OR {{ flat.is_bad_number(amount) }} OR {{ flat.is_rounded_id(spend, spent_on) }} AS is_unreadable
  FROM {{ sql.table(spend.table) }}
  WHERE {{ flat.within(day, period) }} AND {{ partitions(spend, period) }} AND {{ flat.is_current(spend) }}
),

{% if ads %}
ads AS (
  SELECT
    {{ flat.id(ads.need('id')) }} AS ad_id,
    {{ flat.id(ads.need('campaign_id')) }} AS campaign_id,
    {{ version(ads, ads.need('id')) }} AS version
  FROM {{ sql.table(ads.table) }}
),

{% endif %}
{% set campaign_id = campaigns.need('id', 'campaign_id') %}
names AS (
  SELECT
    {{ flat.id(campaign_id) }} AS campaign_id,
    {{ flat.id(campaigns.get('account_id', 'customer_id')) }} AS account_id,
    {{ flat.text(campaigns.need('name', 'campaign_name')) }} AS name,
    {{ version(campaigns, campaign_id) }} AS version
  FROM {{ sql.table(campaigns.table) }}
  WHERE {{ partitions(campaigns, span) }}
),

{% if accounts %}
{% set account_id = accounts.need('id', 'customer_id') %}
accounts AS (
  SELECT
    {{ flat.id(account_id) }} AS account_id,
    {{ flat.text(accounts.get('currency_code', 'currency', 'customer_currency_code')) }} AS currency,
    {{ flat.text(accounts.get('time_zone', 'timezone_name', 'customer_time_zone')) }} AS time_zone,
    {{ version(accounts, account_id) }} AS version
  FROM {{ sql.table(accounts.table) }}
  WHERE {{ partitions(accounts, span) }}
),

{% endif %}
{% set campaign = 'ads.campaign_id' if ads else 'daily.spent_on' %}
spend AS (
  SELECT
    daily.first_day,
    {{ sql.null('text') }} AS last_day,
    {{ sql.null('text') }} AS platform,
    {{ campaign }} AS campaign_id,
    names.name,
    {{ 'COALESCE(daily.currency, accounts.currency)' if accounts else 'daily.currency' }} AS currency,
    {{ 'accounts.time_zone' if accounts else sql.null('text') }} AS time_zone,
    daily.amount,
    {{ sql.null('text') }} AS written,
    daily.is_unreadable
  FROM daily
{% if ads %}
  LEFT JOIN ads ON ads.ad_id = daily.spent_on AND ads.version = 1
{% endif %}
  LEFT JOIN names ON names.campaign_id = {{ campaign }} AND names.version = 1
{% if accounts %}
  LEFT JOIN accounts
    ON accounts.account_id = COALESCE(daily.account_id, names.account_id) AND accounts.version = 1
{% endif %}
)
