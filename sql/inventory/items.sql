{# The rows that list items, with their amounts. GA4 has a column of items; the other tools, a property in JSON. #}
{% import 'sources/one_property.sql' as one %}
{% set is_ga4 = staging_file == 'sources/ga4.sql' %}
{% set list_keys = ['products', 'items', 'line_items'] %}
{% set amount_keys = ['value'] if is_ga4 else ['revenue', 'total', 'value', 'subtotal', 'amount', '$revenue'] %}
{% macro json_of(shard, key) -%}
{{ sql.json_member('event_json', key) if staging_file == 'sources/single_table.sql' else sql.as_json(one.text(staging_file, shard, wanted, key), 'text') }}
{%- endmacro %}
{% set listing = [] %}
{% for shard in shards %}
{% if shard.is_detailed and ('price' in shard.details.item_types and 'items' in shard.details.arrays if is_ga4
                             else one.may_hold(staging_file, shard, wanted, list_keys)) %}{{ listing.append((loop.index0, shard)) or '' }}{% endif %}
{% endfor %}
{% set amounts %}{% for key in amount_keys %}amount_{{ loop.index }}{{ ', ' if not loop.last }}{% endfor %}{% endset %}
{% if listing %}
item_lists AS (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY day, event, source, {{ amounts }} ORDER BY day) AS list_number
  FROM (
    {% for place, shard in listing %}
    SELECT day, event, source,
           {% for key in amount_keys %}
           {{ one.text(staging_file, shard, wanted, key) }} AS amount_{{ loop.index }},
           {% endfor %}
           {% if is_ga4 %}
           items
    FROM staged_{{ place }} WHERE NOT is_excluded AND {{ sql.length('items') }} > 0
           {% else %}
           {% set list %}COALESCE({% for key in list_keys %}{{ json_of(shard, key) }}{{ ', ' if not loop.last }}{% endfor %}){% endset %}
           {{ list }} AS items
    FROM staged_{{ place }} WHERE NOT is_excluded AND {{ list }} IS NOT NULL
           {% endif %}
    {{ 'UNION ALL' if not loop.last }}
    {% endfor %}
  ) AS listing_rows
  {% if is_ga4 %}
  WHERE amount_1 IS NOT NULL
  {% endif %}
),

{% endif %}
{% set fields = ['price', 'quantity'] if is_ga4 else ['price', 'quantity', 'product_id', 'item_id', 'id', 'sku', 'name', 'item_name', 'category', 'brand', 'variant'] %}
listed_items AS (
  {% if not listing %}
  SELECT {{ sql.null('date') }} AS day, 0 AS list_number{% for name in ['event', 'source'] + amounts.split(', ') %}, {{ sql.null('text') }} AS {{ name }}{% endfor %}
         {%- for field in fields %}, {{ sql.null('text') }} AS sent_{{ field }}{% endfor +%}
  FROM (SELECT 1 AS absent LIMIT 0) AS absent
  {% elif is_ga4 %}
  SELECT day, event, source, list_number, {{ amounts }}, {{ sql.member('item', 'price') }} AS sent_price,
         {{ sql.member('item', 'quantity') if listing | rejectattr('1.details.item_types.quantity') | list == [] else 1 }} AS sent_quantity
  FROM {{ sql.each('item_lists', 'items', 'item') }}
  {% else %}
  SELECT day, event, source, list_number, {{ amounts }}{% for field in fields %},
         {{ sql.json_text('element_json', field) }} AS sent_{{ field }}{% endfor +%}
  FROM {{ sql.each_element('item_lists', 'items') }} AS elements
  WHERE {{ sql.is_json_object('element_json') }}
  {% endif %}
  {{ sql.held('listed_items') if not is_ga4 }}
),

-- An amount beside the sum of its row's items, where every item has a price.
item_sums AS (
  SELECT day, event, source, amount_keys.property, items_total,
         {% set amount %}CASE amount_keys.property {% for key in amount_keys %}WHEN '{{ key }}' THEN amount_{{ loop.index }} {% endfor %}END{% endset %}
         {{ sql.as_number(amount) }} AS amount
  FROM (
    SELECT day, event, source, {{ amounts }},
           SUM({{ sql.as_number('sent_price') }} * COALESCE({{ sql.as_number('sent_quantity') }}, 1)) AS items_total
    FROM listed_items
    GROUP BY day, event, source, {{ amounts }}, list_number
    HAVING COUNT(CASE WHEN ABS({{ sql.as_number('sent_price') }}) < 1e18 AND ABS(COALESCE({{ sql.as_number('sent_quantity') }}, 1)) < 1e18 THEN 1 END) = COUNT(*)
  ) AS summed
  CROSS JOIN ({% for key in amount_keys %}SELECT '{{ key }}' AS property{{ ' UNION ALL ' if not loop.last }}{% endfor %}) AS amount_keys
){% if not is_ga4 %},

-- GA4's item fields are among its properties. As there, each item is also a field with no name.
item_fields AS (
  SELECT day, event, source, property, value, COUNT(*) AS row_count
  FROM (
    SELECT day, event, source, fields.property,
           CASE fields.property {% for field in fields %}WHEN '{{ field }}' THEN sent_{{ field }} {% endfor %}END AS value
    FROM listed_items
    CROSS JOIN ({% for field in fields + [''] %}SELECT '{{ field }}' AS property{{ ' UNION ALL ' if not loop.last }}{% endfor %}) AS fields
  ) AS sent_fields
  WHERE property = '' OR NOT {{ inventory.is_one_of('value', inventory.sentinels) }}
  GROUP BY day, event, source, property, value
){% endif %}
