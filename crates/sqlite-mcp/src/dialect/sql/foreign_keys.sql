-- A key has no name, may spell its target in another letter case, and may leave the target's primary key implied.
-- SQLite also accepts a key to a column that does not exist, which joins nothing.
SELECT 'fk_' || r.name || '_' || k.id AS key_name, 'main' AS schema, r.name, k."from",
       'main' AS referenced_schema, target.name AS referenced_table,
       (SELECT c.name FROM pragma_table_xinfo(target.name) c
        WHERE CASE WHEN k."to" IS NULL THEN c.pk = k.seq + 1 ELSE c.name = k."to" COLLATE NOCASE END) AS referenced_column
FROM readable r
CROSS JOIN pragma_foreign_key_list(r.name) k
CROSS JOIN readable target
WHERE target.name = k."table" COLLATE NOCASE AND referenced_column IS NOT NULL
