SELECT
    c.column_name,
    c.data_type,
    c.data_precision,
    c.data_scale,
    c.char_length,
    c.data_length,
    c.char_used,
    c.nullable,
    c.identity_column,
    c.virtual_column,
    d.comments,
    c.data_default
FROM sys.all_tab_cols c
LEFT JOIN sys.all_col_comments d ON d.owner = c.owner AND d.table_name = c.table_name AND d.column_name = c.column_name
WHERE c.owner = :schema AND c.table_name = :table AND c.hidden_column = 'NO'
ORDER BY c.column_id
