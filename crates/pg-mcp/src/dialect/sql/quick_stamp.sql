-- A new relation shows at once, in the highest oid. Other changes show when their session reports its statistics.
SELECT (SELECT max(oid) FROM pg_catalog.pg_class) AS newest,
       sum(pg_stat_get_tuples_inserted(oid) + pg_stat_get_tuples_updated(oid) + pg_stat_get_tuples_deleted(oid)) AS writes
FROM unnest('{pg_catalog.pg_class, pg_catalog.pg_attribute, pg_catalog.pg_description, pg_catalog.pg_constraint,
              pg_catalog.pg_namespace}'::regclass[]) AS catalogue (oid)
