SELECT
    k.constraint_name AS key_name,
    CASE k.constraint_type WHEN 'P' THEN 'primary' ELSE 'unique' END AS key_role,
    c.column_name AS key_part,
    c.position AS key_position
FROM sys.all_constraints k
JOIN sys.all_cons_columns c ON c.owner = k.owner AND c.constraint_name = k.constraint_name
WHERE k.owner = :schema AND k.table_name = :table AND k.constraint_type IN ('P', 'U')
    AND (k.status = 'ENABLED' OR k.rely = 'RELY')
UNION ALL
SELECT
    i.index_name,
    CASE
        WHEN i.uniqueness <> 'UNIQUE' THEN 'index'
        WHEN i.index_type LIKE 'FUNCTION-BASED%' THEN 'unique index'
        ELSE 'unique'
    END,
    COALESCE(TO_CHAR(SUBSTR(e.extension, 1, 1000)), c.column_name),
    c.column_position
FROM sys.all_indexes i
JOIN sys.all_ind_columns c ON c.index_owner = i.owner AND c.index_name = i.index_name
-- An expression is indexed through a hidden column. ALL_IND_EXPRESSIONS has it as a LONG, which no function takes.
LEFT JOIN sys.all_stat_extensions e
    ON e.owner = c.table_owner AND e.table_name = c.table_name AND e.extension_name = c.column_name
    AND e.extension_name LIKE 'SYS_NC%'
WHERE i.table_owner = :schema AND i.table_name = :table
    AND NOT EXISTS (
        SELECT 1
        FROM sys.all_constraints b
        WHERE b.owner = i.table_owner AND b.table_name = i.table_name AND b.index_name = i.index_name
            AND b.constraint_type IN ('P', 'U') AND b.status = 'ENABLED'
    )
ORDER BY 1, 2, 4
