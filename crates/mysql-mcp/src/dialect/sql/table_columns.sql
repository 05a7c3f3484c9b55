SELECT COLUMN_NAME AS column_name,
       DATA_TYPE AS native_type,
       COLUMN_TYPE AS declared_type,
       IS_NULLABLE AS nullable,
       NUMERIC_PRECISION AS digits,
       NUMERIC_SCALE AS fraction_digits,
       CHARACTER_MAXIMUM_LENGTH AS max_length,
       -- MariaDB quotes a text default, and writes the lack of one as NULL.
       IF(VERSION() LIKE '%MariaDB%', NULLIF(COLUMN_DEFAULT, 'NULL'), COLUMN_DEFAULT) AS default_value,
       EXTRA AS extra,
       COLUMN_COMMENT AS description
FROM information_schema.COLUMNS
WHERE TABLE_SCHEMA = @schema AND TABLE_NAME = @table AND PRIVILEGES LIKE '%select%'
ORDER BY ORDINAL_POSITION
