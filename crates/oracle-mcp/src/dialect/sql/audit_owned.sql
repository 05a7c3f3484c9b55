SELECT o.object_type, MIN(o.object_name) AS first_name, COUNT(*) AS objects
FROM sys.user_objects o
WHERE o.object_type NOT IN ('SYNONYM', 'LOB') AND o.subobject_name IS NULL
GROUP BY o.object_type
ORDER BY CASE o.object_type WHEN 'TABLE' THEN 0 ELSE 1 END, o.object_type
