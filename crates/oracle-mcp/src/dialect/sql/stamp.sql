SELECT
    COUNT(*) AS objects,
    SUM(ORA_HASH(o.object_id || o.object_name || TO_CHAR(o.last_ddl_time, 'YYYYMMDDHH24MISS'))) AS changes
FROM sys.all_objects o
WHERE o.object_type IN ('TABLE', 'VIEW', 'MATERIALIZED VIEW')
    AND o.owner IN (SELECT u.username FROM sys.all_users u WHERE u.oracle_maintained = 'N')
