-- One row if the files hold any.
SELECT 1 AS found FROM {{ sql.table(table) }} LIMIT 1
