SELECT TABLE_SCHEMA AS schema_name,
       TABLE_NAME AS object_name,
       IF(TABLE_TYPE = 'VIEW', 'view', 'table') AS kind,
       IF(TABLE_TYPE = 'VIEW', NULL, TABLE_COMMENT) AS description,
       IF(TABLE_TYPE = 'VIEW', NULL, TABLE_ROWS) AS estimated_rows
FROM information_schema.TABLES
WHERE TABLE_SCHEMA NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
  AND TABLE_TYPE <> 'SEQUENCE'
