-- A changed catalogue row has a new xmin, and a dropped one leaves the sum.
SELECT (SELECT sum(xmin::text::bigint) FROM pg_catalog.pg_class WHERE relpersistence <> 't') AS relations,
       (SELECT sum(xmin::text::bigint) FROM pg_catalog.pg_attribute WHERE attrelid >= 16384) AS attributes,
       (SELECT sum(xmin::text::bigint) FROM pg_catalog.pg_description WHERE objoid >= 16384) AS descriptions,
       (SELECT sum(xmin::text::bigint) FROM pg_catalog.pg_constraint WHERE contype = 'f') AS keys,
       (SELECT sum(xmin::text::bigint) FROM pg_catalog.pg_namespace WHERE nspname !~ '^pg_') AS schemas,
       (SELECT sum(xmin::text::bigint) FROM pg_catalog.pg_auth_members) AS memberships
