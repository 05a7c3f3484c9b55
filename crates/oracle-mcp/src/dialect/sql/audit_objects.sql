WITH holders AS (
    SELECT USER AS holder FROM sys.dual
    UNION ALL
    SELECT 'PUBLIC' FROM sys.dual
    UNION ALL
    SELECT s.role FROM sys.session_roles s
),
held AS (
    SELECT
        t.grantee, t.privilege, t.table_schema, t.table_name, CAST(NULL AS VARCHAR2(128)) AS column_name, t.type,
        t.grantable
    FROM sys.all_tab_privs t
    WHERE t.grantee IN (SELECT h.holder FROM holders h)
    UNION ALL
    SELECT c.grantee, c.privilege, c.table_schema, c.table_name, c.column_name, 'TABLE', c.grantable
    FROM sys.all_col_privs c
    WHERE c.grantee IN (SELECT h.holder FROM holders h)
    UNION ALL
    -- The roles that are not enabled. Their view gives no object type.
    SELECT r.role, r.privilege, r.owner, r.table_name, r.column_name, 'UNKNOWN', r.grantable
    FROM sys.role_tab_privs r
    WHERE r.role NOT IN (SELECT h.holder FROM holders h)
)
SELECT DISTINCT
    NULLIF(g.grantee, USER) AS holder,
    g.privilege,
    g.table_schema,
    g.table_name,
    g.column_name,
    g.type,
    u.oracle_maintained,
    y.methods,
    g.grantable
FROM held g
LEFT JOIN sys.all_users u ON u.username = g.table_schema
LEFT JOIN sys.all_types y ON y.owner = g.table_schema AND y.type_name = g.table_name
WHERE (
        g.privilege NOT IN ('SELECT', 'READ')
        OR g.type IN ('SEQUENCE', 'DIRECTORY')
        OR (g.grantable = 'YES' AND g.grantee <> 'PUBLIC')
    )
    -- An install grants tens of thousands of these.
    AND NOT (g.grantee = 'PUBLIC' AND g.type LIKE 'JAVA%' AND COALESCE(u.oracle_maintained, 'N') = 'Y')
ORDER BY 3, 4, 2
