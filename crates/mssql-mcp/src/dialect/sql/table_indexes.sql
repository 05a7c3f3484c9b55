SELECT CAST(i.name AS nvarchar(128)) AS index_name,
    CASE
        WHEN i.is_primary_key = 1 THEN 'primary'
        WHEN i.is_unique = 1 AND i.has_filter = 0 THEN 'unique'
        WHEN i.is_unique = 1 THEN 'unique index'
        ELSE 'index'
    END AS index_role,
    CAST(c.name AS nvarchar(128)) AS column_name
FROM sys.indexes AS i
JOIN sys.index_columns AS ic ON ic.object_id = i.object_id AND ic.index_id = i.index_id
JOIN sys.columns AS c ON c.object_id = ic.object_id AND c.column_id = ic.column_id
WHERE i.object_id = OBJECT_ID(QUOTENAME(@schema) + N'.' + QUOTENAME(@table))
    AND i.index_id > 0 AND i.is_hypothetical = 0 AND i.is_disabled = 0
    -- XML (3), spatial (4) and columnstore (5, 6) indexes have columns but no key.
    AND (ic.key_ordinal > 0 OR i.type IN (3, 4, 5, 6))
ORDER BY i.index_id, ic.key_ordinal, ic.index_column_id
