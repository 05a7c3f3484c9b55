SELECT a.attname,
       CASE WHEN element.oid IS NULL THEN t.typname::text ELSE element.typname || '[]' END AS type_name,
       format_type(a.atttypid, a.atttypmod) AS declared_type,
       base.oid AS base_type, base.modifier,
       base.typcategory IN ('E', 'S') AS is_textual,
       NOT (a.attnotnull OR base.not_null) AS nullable,
       pg_get_expr(def.adbin, def.adrelid) AS default_value,
       a.attidentity <> '' OR a.attgenerated <> '' AS is_generated,
       col_description(r.oid, a.attnum) AS description,
       (SELECT json_agg(e.enumlabel ORDER BY e.enumsortorder)::text
        FROM pg_catalog.pg_enum e WHERE e.enumtypid IN (base.oid, base.typelem)) AS enum_values
FROM readable r
JOIN pg_catalog.pg_attribute a ON a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
LEFT JOIN pg_catalog.pg_type element ON element.oid = t.typelem AND element.typarray = t.oid
LEFT JOIN pg_catalog.pg_attrdef def ON def.adrelid = r.oid AND def.adnum = a.attnum
CROSS JOIN LATERAL (
    -- A result reports a domain as its base type, so the kind comes from there too.
    WITH RECURSIVE chain (type, modifier, not_null) AS (
        SELECT a.atttypid, a.atttypmod, false
        UNION ALL
        SELECT d.typbasetype, d.typtypmod, chain.not_null OR d.typnotnull
        FROM chain JOIN pg_catalog.pg_type d ON d.oid = chain.type AND d.typtype = 'd'
    )
    SELECT b.oid, b.typcategory, b.typelem, chain.modifier, chain.not_null
    FROM chain JOIN pg_catalog.pg_type b ON b.oid = chain.type AND b.typtype <> 'd'
    LIMIT 1
) base
WHERE r.schema = @schema AND r.name = @table AND has_column_privilege(r.oid, a.attnum, 'SELECT')
ORDER BY a.attnum
