SELECT CASE g.privilege_type WHEN 'SET' THEN 'remark' ELSE 'administer' END AS severity,
       g.privilege_type AS privilege,
       'PARAMETER ' || quote_ident(p.parname) AS object,
       CASE g.grantee WHEN 0 THEN 'PUBLIC' ELSE nullif(pg_get_userbyid(g.grantee), session_user) END AS via
FROM pg_catalog.pg_parameter_acl p
CROSS JOIN aclexplode(p.paracl) g
WHERE CASE g.grantee WHEN 0 THEN true ELSE pg_has_role(session_user, g.grantee, 'MEMBER') END
