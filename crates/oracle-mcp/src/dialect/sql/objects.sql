SELECT
    l.owner,
    l.table_name,
    CASE WHEN m.mview_name IS NULL THEN l.kind ELSE 'view' END AS kind,
    COALESCE(m.comments, c.comments) AS description,
    l.num_rows
FROM listed l
LEFT JOIN sys.all_tab_comments c ON c.owner = l.owner AND c.table_name = l.table_name
LEFT JOIN sys.all_mview_comments m ON m.owner = l.owner AND m.mview_name = l.table_name
