-- The ROLE_ views cover every role that the login or PUBLIC holds, nested or not, enabled or not.
SELECT NULLIF(d.username, USER) AS holder, d.privilege
FROM sys.user_sys_privs d
UNION
SELECT r.role, r.privilege
FROM sys.role_sys_privs r
UNION
-- A role that a directory or a package enabled is in neither.
SELECT NULL, s.privilege
FROM sys.session_privs s
WHERE s.privilege NOT IN (SELECT d.privilege FROM sys.user_sys_privs d)
    AND s.privilege NOT IN (SELECT r.privilege FROM sys.role_sys_privs r)
