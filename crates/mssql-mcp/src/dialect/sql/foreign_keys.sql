SELECT CAST(k.name AS nvarchar(128)) AS key_name, r.schema_name, r.name, CAST(c.name AS nvarchar(128)) AS column_name,
    target.schema_name AS referenced_schema, target.name AS referenced_table,
    CAST(tc.name AS nvarchar(128)) AS referenced_column
FROM sys.foreign_keys AS k
JOIN readable AS r ON r.object_id = k.parent_object_id
JOIN listed AS target ON target.object_id = k.referenced_object_id
JOIN sys.foreign_key_columns AS pair ON pair.constraint_object_id = k.object_id
JOIN sys.columns AS c ON c.object_id = pair.parent_object_id AND c.column_id = pair.parent_column_id
JOIN sys.columns AS tc ON tc.object_id = pair.referenced_object_id AND tc.column_id = pair.referenced_column_id
