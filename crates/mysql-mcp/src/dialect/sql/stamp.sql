-- Neither server counts changes to its catalogue, so it is summed up where it lies.
SELECT
  (SELECT SUM(CRC32(CONCAT_WS('/', TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE, TABLE_COMMENT)))
   FROM information_schema.TABLES
   WHERE TABLE_SCHEMA NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')) AS objects_sum,
  (SELECT SUM(CRC32(CONCAT_WS('/', TABLE_SCHEMA, TABLE_NAME, ORDINAL_POSITION, COLUMN_NAME, HEX(COLUMN_COMMENT))))
   FROM information_schema.COLUMNS
   WHERE TABLE_SCHEMA NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
     AND PRIVILEGES LIKE '%select%') AS columns_sum,
  (SELECT SUM(CRC32(CONCAT_WS('/', TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_NAME, COLUMN_NAME, REFERENCED_TABLE_NAME,
                              REFERENCED_COLUMN_NAME)))
   FROM information_schema.KEY_COLUMN_USAGE
   WHERE TABLE_SCHEMA NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')) AS keys_sum
