//! The statements around every statement.

use std::time::Duration;

use super::quote;

pub const BEGIN: &str = "BEGIN READ ONLY";

/// A function or view can take a session's advisory lock, which outlives the rollback.
pub const ROLLBACK: &str = "ROLLBACK; SELECT pg_catalog.pg_advisory_unlock_all()";

/// What the guard and the decoder rely on, whatever the role's and the database's own settings.
const PINNED: [(&str, &str); 4] =
    [("standard_conforming_strings", "on"), ("DateStyle", "ISO"), ("extra_float_digits", "3"), ("bytea_output", "hex")];

/// Sets everything for this transaction only, and returns how many fraction digits `money` has.
///
/// Being a query, it also takes the first snapshot, after which the transaction cannot be made writable.
pub fn prepare(backstop: Duration, settings: &[(&str, String)]) -> String {
    let timeout = backstop.as_millis().min(i32::MAX as u128).to_string();
    let own = settings.iter().map(|(name, value)| (*name, value.as_str()));
    let mut sql = "SELECT pg_catalog.scale(0::pg_catalog.money::pg_catalog.numeric)".to_owned();
    for (name, value) in PINNED.into_iter().chain([("statement_timeout", timeout.as_str())]).chain(own) {
        sql += &format!(", pg_catalog.set_config('{name}', {}, true)", quote::text(value));
    }
    sql
}
