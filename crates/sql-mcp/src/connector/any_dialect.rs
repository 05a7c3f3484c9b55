//! The dialect of an upstream whose engine nobody has named: every engine's guard, and no SQL of our own.

use async_trait::async_trait;
use db_core::catalog::TableColumn;
use db_core::guard::{self, CheckedSql, Parameter, Parameters, Rules};
use db_core::posture::Finding;
use db_core::{CatalogSql, Dialect, DialectFacts, Error, ErrorCode, Identity, Reader, Result, Row};

use super::engines;

pub struct AnyDialect;

pub fn needs_dialect(what: &str) -> Error {
    Error::invalid_argument(format!("{what} needs `dialect` in the connector's file, to name the engine behind it."))
        .with_recovery("Query the system catalogue, such as information_schema, or ask the operator to set `dialect`.")
}

#[async_trait]
impl Dialect for AnyDialect {
    fn facts(&self) -> &'static DialectFacts {
        &DialectFacts {
            engine: "unknown",
            name: "SQL",
            read_only_transactions: false,
            paging: "ORDER BY and the engine's paging clause",
            explain_prefix: None,
        }
    }

    /// These only find the parameters.
    fn rules(&self) -> &'static Rules {
        pg_mcp::ENGINE.dialect.rules()
    }

    /// Every guard sees the text that will be sent, with its values in place.
    fn check(&self, sql: &str, parameters: &Parameters) -> Result<CheckedSql> {
        let checked = guard::check(self.rules(), sql, parameters)?;
        if checked.values().iter().any(|value| matches!(value, Parameter::Text(text) if text.contains('\\'))) {
            return Err(needs_dialect("A parameter that holds a backslash")
                .with_recovery("Engines read a backslash in different ways. Match it with `_` in a LIKE pattern."));
        }
        let text = checked.with_literals(self);
        for engine in engines::ALL {
            guard::judge(engine.dialect.rules(), &text).map_err(|refusal| {
                refusal.with_recovery(format!(
                    "The engine is not known, so a statement must be a plain read on every engine, and on {} this is \
                     not. Use standard SQL, or ask the operator to set the connector's `dialect`.",
                    engine.title
                ))
            })?;
        }
        Ok(checked)
    }

    fn catalog_sql(&self) -> &'static CatalogSql {
        &CatalogSql {
            identity: "",
            stamp: "",
            objects: "",
            columns: "",
            foreign_keys: "",
            find: "",
            table_columns: "",
            table_indexes: "",
            table_foreign_keys: "",
        }
    }

    fn require_catalog(&self) -> Result<()> {
        Err(needs_dialect("Reading the catalogue"))
    }

    async fn identity(&self, _: &Reader) -> Result<Identity> {
        Ok(Identity { version: "unknown".into(), catalog: "unknown".into(), principal: "unknown".into() })
    }

    /// Older versions of Oracle need a table for this.
    async fn probe(&self, reader: &Reader) -> Result<()> {
        match reader.rows("SELECT 1 AS probe", &[]).await {
            Err(error) if error.code == ErrorCode::QueryFailed => {
                reader.rows("SELECT 1 AS probe FROM dual", &[]).await.map_err(|_| error)
            }
            outcome => outcome,
        }
        .map(drop)
    }

    fn table_column(&self, _: &Row) -> TableColumn {
        TableColumn::default()
    }

    fn quote_name(&self, name: &str) -> String {
        format!("\"{}\"", name.replace('"', "\"\""))
    }

    fn quote_text(&self, text: &str) -> String {
        format!("'{}'", text.replace('\'', "''"))
    }

    async fn audit(&self, _: &Reader) -> Result<Vec<Finding>> {
        Err(needs_dialect("The audit"))
    }

    async fn read_only_login(&self, _: &Reader, _: &[Finding], _: &str) -> Result<String> {
        Err(needs_dialect("The audit"))
    }
}
