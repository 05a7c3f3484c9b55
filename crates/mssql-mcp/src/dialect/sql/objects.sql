SELECT r.schema_name, r.name, r.kind, CAST(d.value AS nvarchar(4000)) AS description, p.estimated_rows
FROM readable AS r
LEFT JOIN sys.extended_properties AS d
    ON d.class = 1 AND d.major_id = r.object_id AND d.minor_id = 0 AND d.name = N'MS_Description'
LEFT JOIN (
    SELECT object_id, SUM([rows]) AS estimated_rows FROM sys.partitions WHERE index_id IN (0, 1) GROUP BY object_id
) AS p ON p.object_id = r.object_id
