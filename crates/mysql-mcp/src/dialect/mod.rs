//! MySQL's and MariaDB's SQL.

mod audit;
mod catalog;
pub mod credentials;
mod grants;
mod guard;
mod lexer;
mod login;
pub mod placeholders;
mod plan;
mod quote;
pub mod session;
pub mod types;

use async_trait::async_trait;
use db_core::catalog::TableColumn;
use db_core::guard::Rules;
use db_core::posture::Finding;
use db_core::{CatalogSql, Dialect, DialectFacts, Reader, Result, Row};

pub struct MySql;

static FACTS: DialectFacts = DialectFacts {
    engine: "mysql",
    name: "MySQL",
    read_only_transactions: true,
    paging: "ORDER BY … LIMIT n OFFSET m",
    // The one format that every version of both servers has.
    explain_prefix: Some("EXPLAIN FORMAT=JSON "),
};

#[async_trait]
impl Dialect for MySql {
    fn facts(&self) -> &'static DialectFacts {
        &FACTS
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

    fn render_plan(&self, rows: &[Row]) -> String {
        plan::render(rows)
    }

    async fn audit(&self, reader: &Reader) -> Result<Vec<Finding>> {
        audit::findings(reader).await
    }

    async fn read_only_login(&self, reader: &Reader, _: &[Finding], password: &str) -> Result<String> {
        login::script(reader, password).await
    }
}
