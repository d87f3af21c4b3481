-- Q22b: how many values of each flagged column are raw personal data, and how many are hashes.
-- Only counts come back, and only the flagged columns are read.
{% import 'personal.sql' as personal %}
{% import 'sources/flat.sql' as flat %}
{% set hash_pattern = '^([0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128}|[0-9a-z+/]{43}=)$' %}
{% set no_value_pattern = '^(|-|0|1|true|false|yes|no|null|none|nan|n/a|unknown|undefined|[(]not set[)]|.?(redacted|masked|deleted).?|x{3,})$|[*]{3}' %}
WITH flagged AS (
  SELECT
    {% for suspect in suspects %}
    LOWER(TRIM({{ sql.as_text(sql.column(suspect.column)) }})) AS value_{{ loop.index }}{{ ',' if not loop.last }}
    {% endfor %}
  FROM {{ sql.table(table) }}
  {% if dated_by %}
  WHERE {{ flat.since(dated_by, since) }}
  {% endif %}
)

SELECT
  {% for suspect in suspects %}
  {% set value = 'value_' ~ loop.index %}
  {% set is_hash = sql.matches(value, hash_pattern | bind('hash_pattern')) %}
  COUNT(CASE WHEN {{ is_hash }} THEN 1 END) AS hashed_{{ loop.index }},
  {% if suspect.test == 'pattern' %}
  COUNT(CASE WHEN {{ personal.is_flagged(value) }} THEN 1 END) AS raw_{{ loop.index }},
  {% elif suspect.test == 'digits' %}
  COUNT(CASE WHEN {{ sql.matches(value, '^[0-9]{7}' | bind('digits_pattern')) }} THEN 1 END) AS raw_{{ loop.index }},
  {% else %}
  COUNT(CASE WHEN NOT ({{ is_hash }} OR {{ sql.matches(value, no_value_pattern | bind('no_value_pattern')) }}) THEN 1 END) AS raw_{{ loop.index }},
  {% endif %}
  {% endfor %}
  COUNT(*) AS row_count
FROM flagged
