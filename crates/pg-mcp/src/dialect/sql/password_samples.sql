SELECT attname
FROM pg_catalog.pg_stats
WHERE schemaname = 'pg_catalog'
  AND (tablename, attname) IN (('pg_authid', 'rolpassword'), ('pg_user_mapping', 'umoptions'),
                               ('pg_subscription', 'subconninfo'))
  AND num_nonnulls(most_common_vals, histogram_bounds, most_common_elems) > 0
