//! PostgreSQL's SQL: what the guard refuses, what the types mean, and every statement of our own.

mod audit;
mod catalog;
mod credentials;
mod guard;
mod lexer;
mod quote;
pub mod transaction;
pub mod types;

use async_trait::async_trait;
use db_core::catalog::TableColumn;
use db_core::guard::Rules;
use db_core::posture::Finding;
use db_core::{CatalogSql, Dialect, DialectFacts, Reader, Result, Row};

pub struct Postgres;

#[async_trait]
impl Dialect for Postgres {
    fn facts(&self) -> &'static DialectFacts {
        &DialectFacts {
            engine: "postgres",
            name: "PostgreSQL",
            read_only_transactions: true,
            paging: "ORDER BY … LIMIT n OFFSET m",
            explain_prefix: Some("EXPLAIN (ANALYZE false) "),
        }
    }

    fn rules(&self) -> &'static Rules {
        &guard::RULES
    }

    fn catalog_sql(&self) -> &'static CatalogSql {
        &catalog::SQL
    }

    fn quick_stamp(&self) -> Option<&'static str> {
        Some(include_str!("sql/quick_stamp.sql"))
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

    async fn audit(&self, reader: &Reader) -> Result<Vec<Finding>> {
        audit::findings(reader).await
    }

    async fn read_only_login(&self, reader: &Reader, findings: &[Finding], password: &str) -> Result<String> {
        audit::read_only_login(reader, findings, password).await
    }
}
