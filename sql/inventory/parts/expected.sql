-- Part B: the rows or list entries that should have a property, where that is not every row.
-- The scope 'calls' counts Segment's identify and group calls.
part_expected AS (
  SELECT day, event, source, scope, property, SUM(row_count) AS row_count
  FROM (
    SELECT day, event, source, scope, property, row_count FROM entry_rows
    {% if wanted.reads_traits %}
    UNION ALL
    SELECT day, event, source, scope, property, row_count FROM property_rows WHERE scope = 'calls'
    {% endif %}
    {% if wanted.conditions %}
    UNION ALL
    SELECT day, event, source, scope, property, expected AS row_count FROM condition_rows
    {% endif %}
  ) AS carriers
  GROUP BY day, event, source, scope, property
)
