//! Oracle's SQL: what the guard refuses, what the types mean, and every statement of our own.

mod audit;
mod catalog;
mod guard;
mod lexer;
mod login;
pub mod plan;
mod quote;
pub mod session;
#[cfg(test)]
mod tests;
pub mod types;

use async_trait::async_trait;
use db_core::catalog::TableColumn;
use db_core::guard::Rules;
use db_core::posture::Finding;
use db_core::{CatalogSql, Dialect, DialectFacts, Reader, Result, Row};

pub use guard::PLACEHOLDER;

pub struct Oracle;

#[async_trait]
impl Dialect for Oracle {
    fn facts(&self) -> &'static DialectFacts {
        &DialectFacts {
            engine: "oracle",
            name: "Oracle SQL",
            read_only_transactions: true,
            paging: "ORDER BY … OFFSET m ROWS FETCH NEXT n ROWS ONLY",
            explain_prefix: None,
        }
    }

    fn rules(&self) -> &'static Rules {
        &guard::RULES
    }

    fn catalog_sql(&self) -> &'static CatalogSql {
        &catalog::SQL
    }

    fn table_column(&self, row: &Row) -> TableColumn {
        catalog::table_column(row)
    }

    fn quote_name(&self, name: &str) -> String {
        quote::name(name)
    }

    fn quote_text(&self, text: &str) -> String {
        quote::text(text)
    }

    /// SQL has no booleans before version 23, which takes numbers for them.
    fn quote_bool(&self, value: bool) -> &'static str {
        if value { "1" } else { "0" }
    }

    fn render_plan(&self, rows: &[Row]) -> String {
        plan::render(rows)
    }

    async fn audit(&self, reader: &Reader) -> Result<Vec<Finding>> {
        audit::findings(reader).await
    }

    async fn read_only_login(&self, reader: &Reader, findings: &[Finding], password: &str) -> Result<String> {
        Ok(login::script(&reader.rows(login::FACTS, &[]).await?, findings, password))
    }
}
