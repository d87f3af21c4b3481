-- A table's columns, without its rows. Snowflake only compiles this, which wakes no virtual warehouse.
SELECT * FROM {{ sql.table(table) }} LIMIT 0
