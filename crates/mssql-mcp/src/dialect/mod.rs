//! T-SQL: what the guard refuses, what the types mean, and every statement of our own.

mod audit;
mod catalog;
mod guard;
mod lexer;
mod one_statement;
mod plan;
mod quote;
pub mod transaction;
pub mod types;

use async_trait::async_trait;
use db_core::catalog::TableColumn;
use db_core::guard::Rules;
use db_core::posture::Finding;
use db_core::{CatalogSql, Dialect, DialectFacts, Reader, Result, Row};

pub struct SqlServer;

#[async_trait]
impl Dialect for SqlServer {
    fn facts(&self) -> &'static DialectFacts {
        &DialectFacts {
            engine: "mssql",
            name: "T-SQL",
            read_only_transactions: false,
            paging: "ORDER BY … OFFSET m ROWS FETCH NEXT n ROWS ONLY",
            explain_prefix: None,
        }
    }

    fn product(&self) -> &'static str {
        "SQL Server"
    }

    fn rules(&self) -> &'static Rules {
        &guard::RULES
    }

    fn catalog_sql(&self) -> &'static CatalogSql {
        &catalog::SQL
    }

    fn quick_stamp(&self) -> Option<&'static str> {
        Some(catalog::QUICK_STAMP)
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

    fn quote_bool(&self, value: bool) -> &'static str {
        if value { "CAST(1 AS bit)" } else { "CAST(0 AS bit)" }
    }

    fn render_plan(&self, rows: &[Row]) -> String {
        plan::render(rows)
    }

    async fn audit(&self, reader: &Reader) -> Result<Vec<Finding>> {
        audit::findings(reader).await
    }

    async fn read_only_login(&self, reader: &Reader, findings: &[Finding], password: &str) -> Result<String> {
        audit::read_only_login(reader, findings, password).await
    }
}
