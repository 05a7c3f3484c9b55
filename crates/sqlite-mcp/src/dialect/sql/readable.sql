-- A broken view, or a virtual table whose module is missing, has no columns and cannot be read.
WITH readable AS MATERIALIZED (
    SELECT name, CASE type WHEN 'view' THEN 'view' ELSE 'table' END AS kind
    FROM pragma_table_list
    WHERE schema = 'main' AND type <> 'shadow' AND ncol > 0 AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
      -- Nor can a table whose name is not valid UTF-8, which shows in a character that does not encode back to itself.
      AND (name NOT GLOB '*[^ -~]*' OR NOT EXISTS (
          WITH RECURSIVE tail (text) AS (SELECT name UNION ALL SELECT substr(text, 2) FROM tail WHERE text <> '')
          SELECT 1 FROM tail WHERE text <> '' AND char(unicode(text)) <> substr(text, 1, 1)))
)
