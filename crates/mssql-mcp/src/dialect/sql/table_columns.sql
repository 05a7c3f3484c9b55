SELECT CAST(c.name AS nvarchar(128)) AS column_name,
    -- An alias type goes by its base type, as in a result. It can be invisible to a login that may read its column.
    CASE
        WHEN t.is_assembly_type = 1 OR (t.is_user_defined = 0 AND t.name <> N'sysname') THEN t.name
        ELSE TYPE_NAME(c.system_type_id)
    END AS type_name,
    CASE WHEN c.system_type_id = 240 THEN 1 ELSE 0 END AS is_clr,
    c.max_length, c.[precision], c.scale, c.is_nullable, df.definition,
    CASE
        WHEN c.is_identity = 1 OR c.is_computed = 1 OR c.generated_always_type > 0 OR t.name = N'timestamp' THEN 1
        ELSE 0
    END AS is_generated,
    CAST(d.value AS nvarchar(4000)) AS description
FROM sys.columns AS c
LEFT JOIN sys.types AS t ON t.user_type_id = c.user_type_id
LEFT JOIN sys.default_constraints AS df ON df.parent_object_id = c.object_id AND df.parent_column_id = c.column_id
LEFT JOIN sys.extended_properties AS d
    ON d.class = 1 AND d.major_id = c.object_id AND d.minor_id = c.column_id AND d.name = N'MS_Description'
WHERE c.object_id = OBJECT_ID(QUOTENAME(@schema) + N'.' + QUOTENAME(@table))
    -- A hidden period or ledger column can be selected by name. A graph table's internal ones cannot.
    AND (c.is_hidden = 0 OR c.generated_always_type > 0)
    AND 1 IN (
        HAS_PERMS_BY_NAME(QUOTENAME(@schema) + N'.' + QUOTENAME(@table), 'OBJECT', 'SELECT'),
        HAS_PERMS_BY_NAME(QUOTENAME(@schema) + N'.' + QUOTENAME(@table), 'OBJECT', 'SELECT', c.name, 'COLUMN')
    )
ORDER BY c.column_id
