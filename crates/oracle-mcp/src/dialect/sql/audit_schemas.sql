SELECT NULLIF(d.username, USER) AS holder, d.privilege || DECODE(d.admin_option, 'YES', ' (WITH ADMIN OPTION)') AS privilege, d.schema
FROM sys.user_schema_privs d
UNION
SELECT r.role, r.privilege, r.schema
FROM sys.role_schema_privs r
UNION
SELECT NULL, s.privilege, s.schema
FROM sys.session_schema_privs s
WHERE (s.privilege, s.schema) NOT IN (SELECT d.privilege, d.schema FROM sys.user_schema_privs d)
    AND (s.privilege, s.schema) NOT IN (SELECT r.privilege, r.schema FROM sys.role_schema_privs r)
