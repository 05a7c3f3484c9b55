SELECT DB_NAME() AS database_name,
    CASE WHEN CAST(SERVERPROPERTY('EngineEdition') AS int) IN (5, 6, 12) THEN 0 ELSE 1 END AS has_server_level,
    CASE WHEN EXISTS (SELECT 1 FROM sys.database_permissions) THEN 1 ELSE 0 END AS sees_grants
