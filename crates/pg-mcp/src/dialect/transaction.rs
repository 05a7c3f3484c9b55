//! The statements around every statement.

use std::time::Duration;

use super::quote;

pub const BEGIN: &str = "BEGIN READ ONLY";

/// A function or view can prepare a statement or take a session's advisory lock. Both outlive the rollback.
pub const ROLLBACK: &str = "ROLLBACK; DEALLOCATE ALL; SELECT pg_catalog.pg_advisory_unlock_all()";

/// Follows the statement, whose functions may have changed what no value's own form would betray.
pub const RECHECK: &str = "SELECT pg_catalog.scale(0::pg_catalog.money::pg_catalog.numeric), \
    pg_catalog.current_setting('extra_float_digits'), pg_catalog.current_setting('client_encoding')";

/// Makes the server end a statement whose client has gone, in a way that no function can catch. NULL where it cannot:
/// the setting came with version 14, and is an error on some systems.
const WATCH_CLIENT: &str = "CASE WHEN pg_catalog.current_setting('client_connection_check_interval', true) IS NOT NULL \
    AND pg_catalog.texticlike(pg_catalog.version(), '%linux%') \
    THEN pg_catalog.set_config('client_connection_check_interval', '200', true) END";

/// What the guard and the decoder rely on, whatever the role's and the database's own settings.
const PINNED: [(&str, &str); 4] =
    [("standard_conforming_strings", "on"), ("DateStyle", "ISO"), ("extra_float_digits", "3"), ("bytea_output", "hex")];

/// The milliseconds that the DBA allows a statement, or NULL. We may shorten that, never lift it.
const ROLES_TIMEOUT: &str = "nullif((1000 * pg_catalog.date_part('epoch', \
    pg_catalog.current_setting('statement_timeout')::pg_catalog.interval))::pg_catalog.int4, 0)";

/// Sets everything for this transaction only. Returns how many fraction digits `money` has, then [`WATCH_CLIENT`].
///
/// Being a query, it also takes the first snapshot, after which the transaction cannot be made writable.
pub fn prepare(backstop: Duration, settings: &[(&str, String)]) -> String {
    let timeout = backstop.as_millis().min(i32::MAX as u128);
    let own = settings.iter().map(|(name, value)| (*name, value.as_str()));
    let mut sql = format!(
        "SELECT pg_catalog.scale(0::pg_catalog.money::pg_catalog.numeric), {WATCH_CLIENT}, \
         pg_catalog.set_config('statement_timeout', least({timeout}, {ROLES_TIMEOUT})::pg_catalog.text, true)"
    );
    for (name, value) in PINNED.into_iter().chain(own) {
        sql += &format!(", pg_catalog.set_config('{name}', {}, true)", quote::text(value));
    }
    sql
}
