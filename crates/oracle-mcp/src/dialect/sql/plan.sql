SELECT
    p.depth,
    p.operation,
    p.options,
    CASE WHEN p.object_owner IS NOT NULL THEN p.object_owner || '.' END || p.object_name AS target,
    p.cardinality,
    p.cost,
    p.access_predicates,
    p.filter_predicates
FROM sys.plan_table$ p
WHERE p.plan_id = (SELECT MAX(l.plan_id) FROM sys.plan_table$ l)
ORDER BY p.id
