SELECT DB_NAME() AS database_name,
    CASE WHEN CAST(SERVERPROPERTY('EngineEdition') AS int) IN (5, 6, 12) THEN 0 ELSE 1 END AS has_server_level
