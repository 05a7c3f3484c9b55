WITH listed AS (
    SELECT o.object_id, CAST(s.name AS nvarchar(128)) AS schema_name, CAST(o.name AS nvarchar(128)) AS name, o.kind,
        QUOTENAME(s.name) + N'.' + QUOTENAME(o.name) AS quoted
    FROM (
        SELECT object_id, schema_id, name, 'table' AS kind FROM sys.tables WHERE is_ms_shipped = 0
        UNION ALL
        SELECT object_id, schema_id, name, 'view' FROM sys.views WHERE is_ms_shipped = 0
    ) AS o
    JOIN sys.schemas AS s ON s.schema_id = o.schema_id
),
-- Any permission makes an object visible, and a grant on some columns is none on the table.
readable AS (
    SELECT l.object_id, l.schema_name, l.name, l.kind, l.quoted
    FROM listed AS l
    WHERE 1 = CASE
        WHEN HAS_PERMS_BY_NAME(l.quoted, 'OBJECT', 'SELECT') = 1 THEN 1
        ELSE (
            SELECT MAX(HAS_PERMS_BY_NAME(QUOTENAME(OBJECT_SCHEMA_NAME(c.object_id)) + N'.'
                + QUOTENAME(OBJECT_NAME(c.object_id)), 'OBJECT', 'SELECT', c.name, 'COLUMN'))
            FROM sys.columns AS c
            WHERE c.object_id = l.object_id
        )
    END
)
