-- A broken view, or a virtual table whose module is missing, has no columns and cannot be read.
WITH readable AS MATERIALIZED (
    SELECT name, CASE type WHEN 'view' THEN 'view' ELSE 'table' END AS kind
    FROM pragma_table_list
    WHERE schema = 'main' AND type <> 'shadow' AND ncol > 0 AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
)
