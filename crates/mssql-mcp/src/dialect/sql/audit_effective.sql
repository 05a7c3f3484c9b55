SELECT p.severity, p.name AS privilege, N'DATABASE::' + QUOTENAME(DB_NAME()) AS securable, NULL AS via
FROM (VALUES
    ('administer', N'CONTROL'), ('administer', N'ALTER'), ('administer', N'ALTER ANY USER'),
    ('administer', N'ALTER ANY ROLE'), ('write', N'ALTER ANY SCHEMA'), ('write', N'INSERT'), ('write', N'UPDATE'),
    ('write', N'DELETE'), ('write', N'CREATE TABLE'), ('write', N'CREATE VIEW'), ('write', N'CREATE PROCEDURE'),
    ('write', N'CREATE FUNCTION'), ('write', N'CREATE SCHEMA')
) AS p (severity, name)
WHERE HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', p.name) = 1
UNION ALL
SELECT 'write', p.name, N'OBJECT::' + o.quoted COLLATE DATABASE_DEFAULT, NULL
FROM (
    SELECT QUOTENAME(SCHEMA_NAME(schema_id)) + N'.' + QUOTENAME(name) AS quoted
    FROM sys.objects
    WHERE type IN ('U', 'V', 'SO') AND is_ms_shipped = 0
) AS o
CROSS JOIN (VALUES (N'INSERT'), (N'UPDATE'), (N'DELETE'), (N'ALTER')) AS p (name)
WHERE HAS_PERMS_BY_NAME(o.quoted, 'OBJECT', p.name) = 1
