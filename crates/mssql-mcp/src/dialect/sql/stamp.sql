SELECT o.objects, o.ids, o.modified,
    -- A change to a column shows in its table's date, where the server keeps one.
    CASE WHEN o.modified IS NULL THEN (
        SELECT SUM(CAST(CHECKSUM(CONCAT(object_id, N'.', name, N'.', user_type_id)) AS bigint)) FROM sys.columns
    ) END AS column_sum,
    (
        SELECT SUM(CAST(CHECKSUM(CONCAT(major_id, N'.', minor_id, N'.', CAST(value AS nvarchar(3900)))) AS bigint))
        FROM sys.extended_properties
        WHERE class = 1 AND name = N'MS_Description'
    ) AS description_sum,
    (SELECT COUNT(*) FROM sys.database_permissions) + (SELECT COUNT(*) FROM sys.user_token) AS grants
FROM (
    SELECT COUNT(*) AS objects, MAX(modify_date) AS modified,
        SUM(CAST(CHECKSUM(CONCAT(object_id, N'.', schema_id, N'.', name)) AS bigint)) AS ids
    FROM sys.objects
    WHERE type IN ('U', 'V', 'F')
) AS o
