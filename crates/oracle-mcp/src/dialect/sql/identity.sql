SELECT
    v.version_full,
    COALESCE(SYS_CONTEXT('USERENV', 'CON_NAME'), SYS_CONTEXT('USERENV', 'DB_NAME')) AS container,
    USER AS principal
FROM sys.product_component_version v
WHERE v.product LIKE 'Oracle%' AND ROWNUM = 1
