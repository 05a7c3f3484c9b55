-- MariaDB hides TABLE_CONSTRAINTS from a login that holds only SELECT, and has no EXPRESSION column here.
SELECT INDEX_NAME AS index_name,
       CASE
         WHEN INDEX_NAME = 'PRIMARY' THEN 'primary'
         WHEN NON_UNIQUE = 1 THEN 'index'
         WHEN COUNT(COLUMN_NAME) OVER (PARTITION BY INDEX_NAME) < COUNT(*) OVER (PARTITION BY INDEX_NAME)
           THEN 'unique index'
         ELSE 'unique'
       END AS index_role,
       COALESCE(COLUMN_NAME, '(expression)') AS column_name
FROM information_schema.STATISTICS
WHERE TABLE_SCHEMA = @schema AND TABLE_NAME = @table
ORDER BY INDEX_NAME <> 'PRIMARY', INDEX_NAME, SEQ_IN_INDEX
