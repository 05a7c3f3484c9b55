SELECT 'PRIMARY KEY' AS index_name, 'primary' AS role, name AS part, 0 AS rank, pk AS position
FROM pragma_table_xinfo(@table)
WHERE pk > 0
UNION ALL
SELECT i.name,
       CASE WHEN NOT i."unique" THEN 'index'
            WHEN i.partial OR EXISTS (SELECT 1 FROM pragma_index_info(i.name) WHERE name IS NULL) THEN 'unique index'
            ELSE 'unique' END,
       coalesce(c.name, '(expression)'), 1, c.seqno
FROM pragma_index_list(@table) i, pragma_index_info(i.name) c
WHERE i.origin <> 'pk'
ORDER BY rank, index_name, position
