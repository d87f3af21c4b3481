{# DuckDB's spelling of what differs between warehouses. Every dialect has the same macros. #}

{# ---- Tables and columns #}

{# Without `skip = 0`, a last CSV row with a cell too many is taken for the header, and all before it are lost.
   Without `comment = ''`, so is a row that begins with #.
   Without `dateformat` and `timestampformat`, 03/04/2026 is taken to be in April, and 10/04/26 in 2010.
   A warehouse's CSV export writes NULL as a backslash and an N. JSON is a row on each line, or one array. #}
{% macro table(table) -%}
{% if table.path %}{{ table.path | map('quoted') | join('.') }}
{%- elif table.format == 'parquet' %}read_parquet({{ table.files | list | bind('files') }}, union_by_name = true)
{%- elif table.format == 'csv' %}read_csv({{ table.files | list | bind('files') }}, union_by_name = true, header = true, skip = 0, comment = '',
  {{- ' all_varchar = true, quote = \'"\', escape = \'"\', nullstr = [\'\', \'\\N\']' if table.json_columns else " sample_size = -1, dateformat = '%Y-%m-%d', timestampformat = 'iso'" }})
{%- elif table.json_columns %}read_json({{ table.files | list | bind('files') }}, format = 'auto', columns = {
  {%- for name, type in table.json_columns.items() %}{{ name | quoted }}: '{{ type }}'{{ ', ' if not loop.last }}{% endfor %}})
{%- else %}read_json({{ table.files | list | bind('files') }}, format = 'auto', union_by_name = true, sample_size = -1, case_insensitive_keys = true)
{%- endif %}
{%- endmacro %}

{% macro column(column) %}{{ (column.path or column.name.split('.')) | map('quoted') | join('.') }}{% endmacro %}

{# A row-level CTE is read again for each use: holding it would take gigabytes. #}
{% macro streamed() %}NOT MATERIALIZED {% endmacro %}

{# Any other CTE that is used twice is held. #}
{% macro with_held() %}WITH{% endmacro %}
{% macro held(name) %}{% endmacro %}

{# After UNION ALL, so that a query may leave columns out. Where this is empty, they are written as NULL. #}
{% macro by_name() %}BY NAME{% endmacro %}

{# ---- Types. A value that cannot be converted gives NULL. #}

{% macro null(type) %}CAST(NULL AS {{ {'text': 'VARCHAR', 'integer': 'BIGINT', 'number': 'DOUBLE', 'boolean': 'BOOLEAN', 'date': 'DATE', 'timestamp': 'TIMESTAMPTZ'}[type] }}){% endmacro %}
{% macro as_text(value) %}CAST({{ value }} AS VARCHAR){% endmacro %}
{% macro as_json_text(value) %}CAST(to_json({{ value }}) AS VARCHAR){% endmacro %}
{% macro as_integer(value) %}TRY_CAST({{ value }} AS BIGINT){% endmacro %}
{% macro as_number(value) %}TRY_CAST({{ value }} AS DOUBLE){% endmacro %}
{% macro as_boolean(value) %}TRY_CAST({{ value }} AS BOOLEAN){% endmacro %}
{% macro as_date(value) %}TRY_CAST({{ value }} AS DATE){% endmacro %}
{% macro as_timestamp(value) %}TRY_CAST({{ value }} AS TIMESTAMPTZ){% endmacro %}

{# ---- Time #}

{% macro date(day) %}DATE '{{ day.strftime('%Y-%m-%d') }}'{% endmacro %}
{% macro compact_date(text) %}CAST(strptime({{ text }}, '%Y%m%d') AS DATE){% endmacro %}
{% macro local_day(timestamp, zone) %}CAST(timezone({{ zone | bind('zone') }}, {{ timestamp }}) AS DATE){% endmacro %}
{% macro micros(timestamp) %}epoch_us({{ timestamp }}){% endmacro %}
{% macro from_micros(micros) %}CAST(make_timestamp({{ micros }}) AS TIMESTAMPTZ){% endmacro %}
{# In a file, 10/04/26 is read as a day of the year 10. The first day of the year 1 is a placeholder. #}
{% macro is_misread(time) %}{{ time }} BETWEEN '0001-01-02' AND '0099-12-31'{% endmacro %}

{# ---- Text. Patterns keep to the POSIX syntax that all three warehouses share. #}

{% macro matches(text, pattern) %}regexp_matches({{ text }}, {{ pattern }}){% endmacro %}
{# One of sql/personal.sql's patterns, never a user's text. #}
{% macro pattern(text, name) %}{{ text | bind(name) }}{% endmacro %}
{% macro replace_all(text, pattern, replacement) %}regexp_replace({{ text }}, {{ pattern }}, {{ replacement }}, 'g'){% endmacro %}
{% macro first_match(text, pattern) %}NULLIF(regexp_extract({{ text }}, {{ pattern }}), ''){% endmacro %}
{# Extracting a group would take twice as long. #}
{% macro host_of(url) %}split_part(regexp_extract({{ url }}, '^([A-Za-z]+://)?[^:/?#]*'), '/', -1){% endmacro %}
{% macro is_empty_text(value) %}({{ as_text(value) }} = ''){% endmacro %}
{% macro contains(text, part) %}contains({{ text }}, {{ part }}){% endmacro %}
{# A group's texts in any order, with a space between them. #}
{% macro joined(text) %}STRING_AGG({{ text }}, ' '){% endmacro %}
{# The rows of a CTE, once for each `part` of a text. #}
{% macro each_part(relation, text, separator) %}(SELECT *, unnest(string_split({{ text }}, {{ separator }})) AS part FROM {{ relation }}){% endmacro %}

{# The first 60 bits of SHA-256, which is the same number in every warehouse. #}
{% macro hash(text) %}CAST('0x' || substr(sha256({{ text }}), 1, 15) AS BIGINT){% endmacro %}

{# ---- Bound lists #}

{% macro in_list(text, values, name) -%}
{% if not values %}FALSE
{%- elif values | length <= 8 %}list_contains({{ values | list | bind(name) }}, {{ text }})
{%- else %}{{ text }} IN (SELECT unnest({{ values | list | bind(name) }}))
{%- endif %}
{%- endmacro %}

{# A table of text columns, from one bound value. #}
{% macro bound_rows(rows, name, columns) -%}
SELECT {% for column in columns %}cells[{{ loop.index }}] AS {{ column }}{{ ', ' if not loop.last }}{% endfor %}

  FROM (SELECT unnest(from_json({{ rows | json | bind(name) }}, '[["VARCHAR"]]')) AS cells)
{%- endmacro %}

{# ---- Arrays of records, as in GA4's export. #}

{% macro member(record, path) %}{{ record }}.{{ path.split('.') | map('quoted') | join('.') }}{% endmacro %}
{# Unnesting in the select list streams; a lateral join does not. The filter runs in the scan, before a row's other columns are worked out. #}
{% macro each(relation, array, name) %}(SELECT *, unnest({{ array }}) AS {{ name }} FROM {{ relation }} WHERE len({{ array }}) > 0){% endmacro %}
{% macro length(array) %}len({{ array }}){% endmacro %}
{% macro count_where(array, name, condition) %}len(list_filter({{ array }}, lambda {{ name }}: {{ condition }})){% endmacro %}
{% macro sum_of(array, name, number) %}list_sum(list_transform({{ array }}, lambda {{ name }}: {{ number }})){% endmacro %}
{% macro value_of(pairs, key) %}{{ pairs }}[list_position(list_transform({{ pairs }}, lambda pair: pair.key), {{ key }})].value{% endmacro %}
{% macro digest(values) %}CAST(hash({{ values | join(', ') }}) AS VARCHAR){% endmacro %}

{# ---- JSON. `type` is the ColumnType of `value`; `key` is a name or an array's index. #}

{# Text that is not JSON gives NULL. A record has a null field for each key that only other rows have. #}
{% macro as_json(value, type) -%}
{% if type == 'record' %}json_merge_patch('{}', to_json({{ value }}))
{%- elif type == 'json' %}CAST({{ value }} AS JSON)
{%- else %}TRY_CAST({{ as_text(value) }} AS JSON)
{%- endif %}
{%- endmacro %}

{% macro _pointer(key) %}{{ ('/' ~ key | replace('~', '~0') | replace('/', '~1')) | bind('key') }}{% endmacro %}
{% macro json_member(json, key) %}json_extract({{ json }}, {{ _pointer(key) }}){% endmacro %}
{% macro json_text(json, key) %}json_extract_string({{ json }}, {{ _pointer(key) }}){% endmacro %}
{% macro is_json_object(json) %}starts_with(ltrim({{ json }}, ' ' || chr(9) || chr(10) || chr(13)), '{'){% endmacro %}

{# The rows of a CTE, once for each member of an object, with `member_key`, `member_type` and `member_text`.
   A whole number is an 'integer' or a 'number'. Three lists side by side are six times as fast as json_each. #}
{% macro each_member(relation, json) -%}
(SELECT *, CASE json_kind WHEN 'VARCHAR' THEN 'string' WHEN 'UBIGINT' THEN 'integer' WHEN 'BIGINT' THEN 'integer'
                          WHEN 'DOUBLE' THEN 'number' ELSE lower(json_kind) END AS member_type
 FROM (SELECT *, unnest(json_keys({{ json }})) AS member_key, unnest(json_type({{ json }}, '$.*')) AS json_kind,
              unnest(json_extract_string({{ json }}, '$.*')) AS member_text
       FROM {{ relation }}))
{%- endmacro %}

{# The rows of a CTE, once for each `element_json` of a JSON array. #}
{% macro each_element(relation, json) %}(SELECT *, unnest(json_extract({{ json }}, '$[*]')) AS element_json FROM {{ relation }}){% endmacro %}
