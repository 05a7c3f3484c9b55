SELECT k.conname, r.schema, r.name,
       (SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = k.conrelid AND attnum = pair.own) AS own_column,
       target.schema AS referenced_schema, target.name AS referenced_table,
       (SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = k.confrelid AND attnum = pair.other)
           AS referenced_column
FROM pg_catalog.pg_constraint k
JOIN readable r ON r.oid = k.conrelid
JOIN readable target ON target.oid = k.confrelid
CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY AS pair (own, other, position)
-- A key to a partitioned table has a hidden copy for each partition.
WHERE k.contype = 'f' AND (k.conparentid = 0 OR target.listed)
