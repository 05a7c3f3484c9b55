-- The ROLE_ views cover every role that the login or PUBLIC holds, nested or not, enabled or not.
SELECT NULLIF(d.username, USER) AS holder, d.privilege || DECODE(d.admin_option, 'YES', ' (WITH ADMIN OPTION)') AS privilege
FROM sys.user_sys_privs d
UNION
SELECT r.role, r.privilege || DECODE(r.admin_option, 'YES', ' (WITH ADMIN OPTION)')
FROM sys.role_sys_privs r
UNION
SELECT NULLIF(g.username, USER), g.granted_role || ' (WITH ADMIN OPTION)'
FROM sys.user_role_privs g
WHERE g.admin_option = 'YES'
UNION
-- A role that a directory or a package enabled is in neither.
SELECT NULL, s.privilege
FROM sys.session_privs s
WHERE s.privilege NOT IN (SELECT d.privilege FROM sys.user_sys_privs d)
    AND s.privilege NOT IN (SELECT r.privilege FROM sys.role_sys_privs r)
