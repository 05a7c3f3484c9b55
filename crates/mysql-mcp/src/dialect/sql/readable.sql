SELECT TABLE_SCHEMA, TABLE_NAME, NULL, NULL, NULL
FROM information_schema.COLUMNS
WHERE TABLE_SCHEMA NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
  AND PRIVILEGES LIKE '%select%'
