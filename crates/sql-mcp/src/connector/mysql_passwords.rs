//! Keeps back the password hashes that MySQL's guard cannot, as our own driver does on a direct connection.

use db_core::guard::CheckedSql;
use db_core::result::Value;
use db_core::{Error, Result};
use mysql_mcp::credentials;

use super::reply::Table;
use super::upstream::{Request, Upstream};

/// A bare `user` is the table of accounts only in the database `mysql`, so the upstream is asked where it is.
pub async fn refuse_reads(upstream: &Upstream, sql: &CheckedSql, request: &Request<'_>) -> Result<()> {
    let Err(refusal) = credentials::refuse_unqualified("mysql", sql) else { return Ok(()) };
    let question = Request { sql: "SELECT DATABASE() AS name", ..*request };
    let answer = upstream.read(&question, None, |table| Ok(table.rows.iter().flatten().find_map(Value::to_text)));
    if answer.await?.is_some_and(|name| name.eq_ignore_ascii_case("mysql")) { Err(refusal) } else { Ok(()) }
}

pub fn hide_in_grants(table: &mut Table<'_>) {
    for cell in table.rows.iter_mut().flatten() {
        if let Value::Text(line) = cell {
            *line = credentials::without_hashes(line).into();
        }
    }
}

/// An error can show how a reply begins, in any quoting.
pub fn hide_in_error(mut error: Error) -> Error {
    if let Some(at) = error.message.find(" IDENTIFIED ") {
        error.message.replace_range(at.., "…");
    }
    error
}
