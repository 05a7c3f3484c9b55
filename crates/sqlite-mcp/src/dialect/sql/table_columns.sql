-- A primary key without an index of its own is the rowid, which is never null and fills itself.
SELECT name, type, NOT ("notnull" OR is_rowid) AS nullable, dflt_value, hidden > 1 OR is_rowid AS is_generated
FROM (SELECT *, pk > 0 AND NOT EXISTS (SELECT 1 FROM pragma_index_list(@table) WHERE origin = 'pk') AS is_rowid
      FROM pragma_table_xinfo(@table))
WHERE hidden <> 1
ORDER BY cid
