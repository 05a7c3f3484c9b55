SELECT c.relname,
       CASE WHEN i.indisprimary THEN 'primary'
            WHEN NOT i.indisunique THEN 'index'
            WHEN i.indpred IS NULL AND i.indexprs IS NULL THEN 'unique'
            ELSE 'unique index' END AS role,
       coalesce(a.attname::text, pg_get_indexdef(i.indexrelid, position, true)) AS part
FROM readable r
JOIN pg_catalog.pg_index i ON i.indrelid = r.oid AND i.indisvalid
JOIN pg_catalog.pg_class c ON c.oid = i.indexrelid
CROSS JOIN generate_series(1, i.indnkeyatts) AS position
LEFT JOIN pg_catalog.pg_attribute a ON a.attrelid = r.oid AND a.attnum = i.indkey[position - 1]
WHERE r.schema = @schema AND r.name = @table
ORDER BY i.indisprimary DESC, c.relname, position
