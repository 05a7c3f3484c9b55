//! Finds tables by name.

use serde::Serialize;
use serde_json::json;

use crate::catalog::{Catalog, ObjectKind};
use crate::{Dialect, Result};

#[derive(Debug, Clone)]
pub struct SearchRequest {
    pub query: Option<String>,
    pub schema: Option<String>,
    /// A LIKE pattern.
    pub name_pattern: Option<String>,
    pub include_views: bool,
    pub max_results: usize,
    pub cursor: Option<String>,
    pub refresh: bool,
}

#[derive(Debug, Serialize)]
pub struct SearchPage {
    pub results: Vec<serde_json::Value>,
}

pub(crate) fn search(
    catalog: &Catalog,
    request: &SearchRequest,
    _: &dyn Dialect,
    _max_bytes: usize,
) -> Result<SearchPage> {
    let query = request.query.as_deref().unwrap_or_default().to_lowercase();
    let results = catalog
        .objects()
        .iter()
        .filter(|object| request.include_views || object.kind == ObjectKind::Table)
        .filter(|object| object.name.to_lowercase().contains(&query))
        .take(request.max_results)
        .map(|object| json!({"schema": object.schema, "name": object.name, "kind": object.kind}))
        .collect();
    Ok(SearchPage { results })
}
