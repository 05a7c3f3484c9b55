SELECT COUNT(*) AS objects, MAX(modify_date) AS modified,
    SUM(CAST(CHECKSUM(CONCAT(object_id, N'.', schema_id, N'.', name COLLATE DATABASE_DEFAULT)) AS bigint)) AS name_sum
FROM sys.objects
WHERE type IN ('U', 'V', 'F')
