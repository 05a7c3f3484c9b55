//! Tells the agent what to do next about an error.

use crate::catalog::CatalogCache;
use crate::{Error, ErrorCode, Reader};

/// `sql` is the agent's statement, where the error came from one.
pub(crate) async fn improve(error: Error, _sql: Option<&str>, _catalog: &CatalogCache, _reader: &Reader) -> Error {
    if error.recovery.is_some() {
        return error;
    }
    match error.code {
        ErrorCode::QueryTimeout => {
            error.with_recovery("See where the time goes with explain_query, then narrow the query.")
        }
        ErrorCode::ObjectNotFound => error.with_recovery("Find the name with search_catalog or describe_table."),
        ErrorCode::Deadlock => error.with_recovery("Run the statement again."),
        _ => error,
    }
}
