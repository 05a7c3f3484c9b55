-- Any privilege lists a table, and only its columns say whether that is SELECT. A join of the two is quadratic.
SELECT MAX(owner) AS schema_name, MAX(title) AS object_name, MAX(sort) AS kind, MAX(remark) AS description,
       MAX(size) AS estimated_rows
FROM mentions
GROUP BY CAST(owner AS BINARY), CAST(title AS BINARY)
HAVING COUNT(sort) = 1 AND COUNT(*) > 1
