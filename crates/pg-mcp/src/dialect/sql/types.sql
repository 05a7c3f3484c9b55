SELECT t.oid,
       CASE WHEN element.oid IS NULL THEN t.typname::text ELSE element.typname || '[]' END,
       t.typcategory IN ('E', 'S')
FROM pg_catalog.pg_type t
LEFT JOIN pg_catalog.pg_type element ON element.oid = t.typelem AND element.typarray = t.oid
WHERE t.oid = ANY ($1::pg_catalog.oid[])
