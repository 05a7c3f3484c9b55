-- What the server would let this session do, whichever grant allows it.
SELECT DISTINCT TABLE_SCHEMA AS schema_name, TABLE_NAME AS object_name, PRIVILEGES AS held
FROM information_schema.COLUMNS
WHERE TABLE_SCHEMA = DATABASE() AND (PRIVILEGES LIKE '%insert%' OR PRIVILEGES LIKE '%update%')
LIMIT 10
