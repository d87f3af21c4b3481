{# The user's own query. As a subquery it can only read. The prefix keeps these names apart from the user's tables. #}
{% for name, table in files.items() %}{{ name | quoted }} AS (SELECT * FROM {{ sql.table(table) }}),
{% endfor %}
audited_query AS (
{% for piece in query %}{{ bounds[piece[1:]] | bind(piece[1:]) if loop.index is even else piece }}{% endfor %}

),

audited_columns AS (
  SELECT
    NULLIF(TRIM({{ sql.as_text(system.key or 'NULL') }}), '') AS record_key,
    {{ sql.as_number(system.count or 1) }} AS quantity,
    {{ system.count or 1 }} IS NOT NULL AS has_quantity
  FROM audited_query
),

audited_records AS (
  SELECT
    -- 12.0 is the same key as 12.
    CASE WHEN {{ sql.matches('record_key', "'^[0-9]+[.]0+$'") }} THEN {{ sql.replace_all('record_key', "'[.]0+$'", "''") }}
         ELSE record_key END AS record_key,
    {{ sql.null('text') }} AS currency, {{ sql.null('number') }} AS amount,
    quantity,
    has_quantity AND quantity IS NULL AS is_unreadable
  FROM audited_columns
)
