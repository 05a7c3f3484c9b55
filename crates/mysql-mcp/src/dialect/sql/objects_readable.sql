  -- Any privilege lists a table. Only its columns say whether that is SELECT. The LIMIT has them read just once.
  AND (CAST(TABLE_SCHEMA AS BINARY(192)), CAST(TABLE_NAME AS BINARY(192))) IN (
    SELECT schema_key, table_key
    FROM (SELECT DISTINCT CAST(TABLE_SCHEMA AS BINARY(192)) AS schema_key, CAST(TABLE_NAME AS BINARY(192)) AS table_key
          FROM information_schema.COLUMNS
          WHERE TABLE_SCHEMA NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')
            AND PRIVILEGES LIKE '%select%'
          LIMIT 1000000000) AS readable)
