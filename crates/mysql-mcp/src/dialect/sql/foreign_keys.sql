SELECT CONSTRAINT_NAME AS key_name,
       TABLE_SCHEMA AS schema_name,
       TABLE_NAME AS object_name,
       COLUMN_NAME AS column_name,
       REFERENCED_TABLE_SCHEMA AS referenced_schema,
       REFERENCED_TABLE_NAME AS referenced_table,
       REFERENCED_COLUMN_NAME AS referenced_column
FROM information_schema.KEY_COLUMN_USAGE
WHERE TABLE_SCHEMA NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
  AND REFERENCED_TABLE_NAME IS NOT NULL
