SELECT 'write' AS severity, N'UPDATE' AS privilege,
    N'OBJECT::' + o.quoted + N' (' + QUOTENAME(c.name) + N')' AS securable, NULL AS via
FROM (
    SELECT object_id, QUOTENAME(SCHEMA_NAME(schema_id)) + N'.' + QUOTENAME(name) AS quoted
    FROM sys.objects
    WHERE type IN ('U', 'V') AND is_ms_shipped = 0
) AS o
JOIN sys.columns AS c ON c.object_id = o.object_id
WHERE HAS_PERMS_BY_NAME(o.quoted, 'OBJECT', 'UPDATE', c.name, 'COLUMN') = 1
