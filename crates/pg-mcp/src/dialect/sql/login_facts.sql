SELECT 'database' AS what, current_database() AS name
UNION ALL
SELECT 'schema', nspname FROM pg_catalog.pg_namespace WHERE nspname <> 'information_schema' AND nspname !~ '^pg_'
UNION ALL
SELECT 'role', rolname FROM pg_catalog.pg_roles WHERE rolname ~ '^mcp_reader'
ORDER BY 1, 2
