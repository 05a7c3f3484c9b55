-- Privilege and object are written as REVOKE takes them. What an owner holds is reported as ownership.
WITH held AS (
    SELECT r.oid, nullif(r.rolname, session_user)::text AS via
    FROM pg_catalog.pg_roles r
    WHERE pg_has_role(session_user, r.oid, 'MEMBER')
      AND NOT (SELECT rolsuper FROM pg_catalog.pg_roles WHERE rolname = session_user)
    UNION ALL
    SELECT 0, 'PUBLIC'
),
secured (kind, name, part, owner, acl) AS (
    SELECT 'DATABASE', quote_ident(datname), '', datdba, coalesce(datacl, acldefault('d', datdba))
    FROM pg_catalog.pg_database WHERE datname = current_database()
    UNION ALL
    SELECT 'SCHEMA', quote_ident(nspname), '', nspowner, nspacl
    FROM pg_catalog.pg_namespace WHERE nspacl IS NOT NULL
    UNION ALL
    SELECT CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END,
           relnamespace::regnamespace::text || '.' || quote_ident(relname), '', relowner, relacl
    FROM pg_catalog.pg_class
    -- Everyone may update pg_settings, which is only another way to write SET.
    WHERE relacl IS NOT NULL AND relpersistence <> 't' AND oid <> 'pg_catalog.pg_settings'::regclass
    UNION ALL
    SELECT 'TABLE', c.relnamespace::regnamespace::text || '.' || quote_ident(c.relname),
           ' (' || quote_ident(a.attname) || ')', c.relowner, a.attacl
    FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_class c ON c.oid = a.attrelid
    WHERE a.attacl IS NOT NULL AND NOT a.attisdropped
    UNION ALL
    SELECT 'LARGE OBJECT', oid::text, '', lomowner, lomacl
    FROM pg_catalog.pg_largeobject_metadata WHERE lomacl IS NOT NULL
    UNION ALL
    SELECT 'FOREIGN DATA WRAPPER', quote_ident(fdwname), '', fdwowner, fdwacl
    FROM pg_catalog.pg_foreign_data_wrapper WHERE fdwacl IS NOT NULL
    UNION ALL
    SELECT 'FOREIGN SERVER', quote_ident(srvname), '', srvowner, srvacl
    FROM pg_catalog.pg_foreign_server WHERE srvacl IS NOT NULL
    UNION ALL
    SELECT 'TABLESPACE', quote_ident(spcname), '', spcowner, spcacl
    FROM pg_catalog.pg_tablespace WHERE spcacl IS NOT NULL
    UNION ALL
    -- Functions that a stock install keeps from ordinary logins, because they reach files or act on the server.
    SELECT 'FUNCTION', oid::regprocedure::text, '', proowner, proacl
    FROM pg_catalog.pg_proc
    WHERE proacl IS NOT NULL
      AND proname ~ ('^(lo_(im|ex)port$|dblink_connect_u$|heap_force_|pg_(read_(binary_)?file$|ls_dir$|stat_file$|file_(write|sync|rename|unlink)$'
                     || '|reload_conf$|rotate_logfile$|promote$|switch_wal$|backup_st|st(art|op)_backup$|create_restore_point$'
                     || '|truncate_visibility_map$|wal_replay_|stat_reset|stat_statements_reset$|replication_origin_(create|drop|advance)$))')
),
granted AS (
    SELECT s.kind, s.name, s.part, g.privilege_type AS privilege, g.is_grantable, held.via
    FROM secured s
    CROSS JOIN aclexplode(s.acl) g
    JOIN held ON held.oid = g.grantee AND g.grantee <> s.owner
    WHERE g.is_grantable
       OR NOT (g.privilege_type IN ('SELECT', 'CONNECT') OR (s.kind = 'SCHEMA' AND g.privilege_type = 'USAGE'))
)
SELECT CASE WHEN is_grantable THEN 'write'
            WHEN privilege = 'TEMPORARY' OR kind IN ('TABLESPACE', 'FOREIGN SERVER') THEN 'remark'
            WHEN (kind, name, via) = ('SCHEMA', 'public', 'PUBLIC')
                 AND current_setting('server_version_num')::int < 150000 THEN 'remark'
            WHEN kind = 'FUNCTION' THEN 'administer'
            ELSE 'write' END AS severity,
       privilege || part || CASE WHEN is_grantable THEN ' WITH GRANT OPTION' ELSE '' END AS privilege,
       kind || ' ' || name AS object,
       via
FROM granted
UNION ALL
-- These run with their owner's rights. The read-only transaction stops their writes, but not their other effects.
(SELECT 'remark', 'EXECUTE', 'SECURITY DEFINER FUNCTION ' || oid::regprocedure::text, NULL
 FROM pg_catalog.pg_proc
 WHERE prosecdef AND provolatile = 'v' AND prorettype <> 'pg_catalog.trigger'::regtype
   AND has_function_privilege(oid, 'EXECUTE') AND has_schema_privilege(pronamespace, 'USAGE')
 LIMIT 20)
