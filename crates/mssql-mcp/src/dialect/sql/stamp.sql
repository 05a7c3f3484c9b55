SELECT o.objects, o.modified, o.name_sum,
    (
        SELECT SUM(CAST(CHECKSUM(CONCAT(object_id, N'.', column_id, N'.', name COLLATE DATABASE_DEFAULT)) AS bigint))
        FROM sys.columns
    ) AS column_sum,
    (
        SELECT SUM(CAST(CHECKSUM(CONCAT(major_id, N'.', minor_id, N'.', CAST(value AS nvarchar(3900)))) AS bigint))
        FROM sys.extended_properties
        WHERE class = 1 AND name = N'MS_Description'
    ) AS description_sum,
    (SELECT COUNT(*) FROM sys.database_permissions) + (SELECT COUNT(*) FROM sys.user_token) AS grants
FROM o
