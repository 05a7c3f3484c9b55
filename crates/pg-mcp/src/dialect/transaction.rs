//! The statements around every statement.

use std::time::Duration;

use super::quote;

pub const BEGIN: &str = "BEGIN READ ONLY";

/// A function or view can take a session's advisory lock, which outlives the rollback.
pub const ROLLBACK: &str = "ROLLBACK; SELECT pg_catalog.pg_advisory_unlock_all()";

/// What the guard and the decoder rely on, whatever the role's and the database's own settings.
const PINNED: [(&str, &str); 4] =
    [("standard_conforming_strings", "on"), ("DateStyle", "ISO"), ("extra_float_digits", "3"), ("bytea_output", "hex")];

/// The milliseconds that the DBA allows a statement, or NULL. We may shorten that, never lift it.
const ROLES_TIMEOUT: &str = "nullif((1000 * pg_catalog.date_part('epoch', \
    pg_catalog.current_setting('statement_timeout')::pg_catalog.interval))::pg_catalog.int4, 0)";

/// Sets everything for this transaction only, and returns how many fraction digits `money` has.
///
/// Being a query, it also takes the first snapshot, after which the transaction cannot be made writable.
pub fn prepare(backstop: Duration, settings: &[(&str, String)]) -> String {
    let timeout = backstop.as_millis().min(i32::MAX as u128);
    let own = settings.iter().map(|(name, value)| (*name, value.as_str()));
    let mut sql = format!(
        "SELECT pg_catalog.scale(0::pg_catalog.money::pg_catalog.numeric), \
         pg_catalog.set_config('statement_timeout', least({timeout}, {ROLES_TIMEOUT})::pg_catalog.text, true)"
    );
    for (name, value) in PINNED.into_iter().chain(own) {
        sql += &format!(", pg_catalog.set_config('{name}', {}, true)", quote::text(value));
    }
    sql
}
