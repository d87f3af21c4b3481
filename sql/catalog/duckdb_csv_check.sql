-- Fails unless the file is standard CSV of this width. Counts the rows that may be no data.
WITH csv_rows AS (
  SELECT [*COLUMNS(*)] AS cells, COALESCE(*COLUMNS(*), '') AS first_filled
  FROM read_csv({{ file | bind('file') }}, auto_detect = false, strict_mode = true, header = true, hive_partitioning = false,
    delim = {{ separator | bind('separator') }}, quote = '"', escape = '"',
    columns = { {% for _ in header %}c{{ loop.index }}: 'VARCHAR', {% endfor %}})
)

SELECT COUNT(*) AS doubtful_rows
FROM csv_rows
WHERE first_filled = {{ header[0] | bind('heading') }} OR regexp_full_match(first_filled, {{ no_data | bind('no_data') }})
