WITH public_roles (granted, reached) AS (
    SELECT p.granted_role, p.granted_role
    FROM sys.user_role_privs p
    WHERE p.username = 'PUBLIC'
    UNION ALL
    SELECT o.granted, r.granted_role
    FROM public_roles o
    JOIN sys.role_role_privs r ON r.role = o.reached
)
SELECT 'container' AS fact, SYS_CONTEXT('USERENV', 'CON_ID') AS subject, CAST(NULL AS VARCHAR2(128)) AS reached
FROM sys.dual
UNION
SELECT 'user', u.username, NULL
FROM sys.all_users u
WHERE u.username LIKE '%MCP_READER%'
UNION
SELECT 'schema', o.owner, NULL
FROM sys.all_objects o
WHERE o.object_type IN ('TABLE', 'VIEW')
    AND o.owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N')
UNION
SELECT 'public role', o.granted, o.reached
FROM public_roles o
