WITH listed AS (
    SELECT r.owner, r.table_name, r.kind, r.num_rows
    FROM (
        -- Left out: the storage of nested tables, domain indexes and index-organized tables, and the recycle bin.
        SELECT t.owner, t.table_name, 'table' AS kind, t.num_rows
        FROM sys.all_all_tables t
        WHERE t.nested = 'NO' AND t.secondary = 'N' AND t.dropped = 'NO' AND COALESCE(t.iot_type, 'IOT') = 'IOT'
        UNION ALL
        SELECT v.owner, v.view_name, 'view', NULL
        FROM sys.all_views v
    ) r
    WHERE r.owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N')
)
