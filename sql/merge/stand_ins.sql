{% import 'personal.sql' as personal %}
{% import 'inventory/quoting.sql' as quoting %}
-- The names that may not be quoted, each with its replacement. For embedded DuckDB.
SELECT name, CASE WHEN {{ personal.is_flagged_name('name') }} THEN '[redacted]'
                  ELSE {{ quoting.stand_in('pattern', role) }} END AS stand_in
FROM (
  SELECT name, {{ sql.replace_all('name', caps.id_pattern | bind('id_pattern'), "'" ~ caps.id_mask ~ "'") }} AS pattern
  FROM ({{ sql.bound_rows(names, 'names', ['name']) }})
)
WHERE NOT ({{ personal.is_harmless('name', role) }})
