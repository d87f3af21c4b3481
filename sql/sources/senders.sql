{% from 'sources/macros.sql' import hostname %}
{% macro library_is(words) %}{{ sql.matches('LOWER(library)', "'(^|[^a-z])(" ~ words ~ ")([^a-z]|$)'") }}{% endmacro %}
-- Libraries are named like amplitude-swift/1.9, posthog-node or "segment: analytics.js".
-- For one that runs on several platforms, the operating system decides.
common_rows AS (
  SELECT *,
         CASE WHEN LOWER(platform) IN ('web', 'ios', 'android', 'server') THEN LOWER(platform)
              WHEN {{ library_is('web|^js|analytics[.]js|analytics-next|javascript|amp|(amplitude|posthog)-[jt]s') }} THEN 'web'
              WHEN {{ library_is('node|python|ruby|rails|java|php|go|rs|rust|clojure|elixir|net|dotnet|edge|server|http|batch') }} THEN 'server'
              WHEN LOWER(os) IN ('ios', 'ipados', 'iphone os') THEN 'ios'
              WHEN LOWER(os) = 'android' THEN 'android'
              WHEN {{ library_is('ios|iphone|swift') }} THEN 'ios'
              WHEN {{ library_is('android|kotlin') }} THEN 'android'
              ELSE '' END AS source,
         {{ sql.null('integer') }} AS custom_parameters{{ ', ' ~ hostname('page') ~ ' AS hostname' if tool.exclude.hostnames }}
  FROM vendor_rows
)
