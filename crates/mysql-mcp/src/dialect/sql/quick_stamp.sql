-- With only names asked for, neither server opens a table.
SELECT SUM(CRC32(CONCAT_WS('/', TABLE_SCHEMA, TABLE_NAME))) AS names_sum
FROM information_schema.TABLES
WHERE TABLE_SCHEMA NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
