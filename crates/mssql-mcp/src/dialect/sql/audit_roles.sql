SELECT r.severity, N'membership' AS privilege, N'ROLE::' + r.name AS securable, CAST(NULL AS nvarchar(128)) AS via
FROM (VALUES
    ('administer', N'db_owner'), ('administer', N'db_securityadmin'), ('administer', N'db_accessadmin'),
    ('administer', N'db_backupoperator'), ('write', N'db_ddladmin'), ('write', N'db_datawriter')
) AS r (severity, name)
WHERE IS_ROLEMEMBER(r.name) = 1
UNION ALL
SELECT 'administer', N'ownership', N'DATABASE::' + QUOTENAME(DB_NAME()), NULL
WHERE USER_NAME() = N'dbo'
UNION ALL
SELECT owned.severity, N'ownership', owned.securable COLLATE DATABASE_DEFAULT,
    NULLIF(me.name COLLATE DATABASE_DEFAULT, USER_NAME())
FROM (
    -- Each fixed role, db_datareader too, owns an empty schema of its name, and so does guest.
    SELECT 'write' AS severity, N'SCHEMA::' + QUOTENAME(s.name) AS securable, s.principal_id
    FROM sys.schemas AS s
    WHERE (s.name <> N'guest' AND s.schema_id NOT BETWEEN 16384 AND 16399)
        OR EXISTS (SELECT 1 FROM sys.objects AS o WHERE o.schema_id = s.schema_id)
    UNION ALL
    SELECT 'write', N'OBJECT::' + QUOTENAME(SCHEMA_NAME(o.schema_id)) + N'.' + QUOTENAME(o.name), o.principal_id
    FROM sys.objects AS o
    WHERE o.principal_id > 0
    UNION ALL
    SELECT 'administer', N'ROLE::' + QUOTENAME(p.name), p.owning_principal_id
    FROM sys.database_principals AS p
    WHERE p.type = 'R' AND p.owning_principal_id > 0
) AS owned
JOIN sys.user_token AS me ON me.principal_id = owned.principal_id
WHERE USER_NAME() <> N'dbo'
