//! What an engine's dialect supplies: its guard rules, its quoting and all of our own SQL.

use async_trait::async_trait;

use crate::catalog::TableColumn;
use crate::guard::{self, CheckedSql, Parameters, Rules};
use crate::posture::Finding;
use crate::{Reader, Result, Row};

pub struct DialectFacts {
    /// `postgres`, `mssql`, `mysql`, `oracle` or `sqlite`.
    pub engine: &'static str,
    /// The SQL that an agent should write, such as `PostgreSQL` or `T-SQL`.
    pub name: &'static str,
    /// Whether the engine has read-only transactions.
    pub read_only_transactions: bool,
    /// The clause that pages through a result, as an example.
    pub paging: &'static str,
    /// What turns a query into a request for its estimated plan. Without one the session gets
    /// [`Mode::Plan`](crate::Mode::Plan).
    pub explain_prefix: Option<&'static str>,
}

/// The catalogue statements. They pass the guard like any other, cover only what the login may read, and name their
/// parameters as an agent would. A flag is `1`, `true` or `YES`; a kind is `table` or `view`.
pub struct CatalogSql {
    /// One row: version, catalogue (database) name, principal.
    pub identity: &'static str,
    /// One cheap row that changes when an object, a column, a key or a description does.
    pub stamp: &'static str,
    /// Every table and view outside the system schemas: schema, name, kind, description, estimated rows.
    pub objects: &'static str,
    /// Their columns, each table's together and in order: schema, table, column, description.
    pub columns: &'static str,
    /// Their foreign keys, a row per column, each key's together and in order: key name, schema, table, column,
    /// referenced schema, referenced table, referenced column.
    pub foreign_keys: &'static str,
    /// The objects named `table` in any letter case, as in `objects`.
    pub find: &'static str,
    /// The columns of `schema`.`table` in order, as [`Dialect::table_column`] reads them.
    pub table_columns: &'static str,
    /// The keys and indexes of `schema`.`table`, a row per key column, each one's together and in order: name, role,
    /// column or expression. The role is `primary`, `unique` (its columns identify a row), `unique index` (unique, but
    /// partial or on expressions) or `index`.
    pub table_indexes: &'static str,
    /// The foreign keys from and to `schema`.`table`, as in `foreign_keys`.
    pub table_foreign_keys: &'static str,
}

#[derive(Debug, Clone)]
pub struct Identity {
    pub version: String,
    pub catalog: String,
    pub principal: String,
}

#[async_trait]
pub trait Dialect: Send + Sync {
    fn facts(&self) -> &'static DialectFacts;

    /// The product's name, where it is not that of its SQL.
    fn product(&self) -> &'static str {
        self.facts().name
    }

    fn rules(&self) -> &'static Rules;

    /// Passes an agent's statement through the guard.
    fn check(&self, sql: &str, parameters: &Parameters) -> Result<CheckedSql> {
        guard::check(self.rules(), sql, parameters)
    }

    fn catalog_sql(&self) -> &'static CatalogSql;

    /// One row that costs next to nothing however large the catalogue, and changes at least when a table is created.
    /// Where it stays the same, a large catalogue is spared [`CatalogSql::stamp`] on most calls.
    fn quick_stamp(&self) -> Option<&'static str> {
        None
    }

    /// Fails, with the reason, for a dialect that cannot read a catalogue.
    fn require_catalog(&self) -> Result<()> {
        Ok(())
    }

    async fn identity(&self, reader: &Reader) -> Result<Identity> {
        let row = reader.row(self.catalog_sql().identity).await?;
        Ok(Identity { version: row.text(0).into(), catalog: row.text(1).into(), principal: row.text(2).into() })
    }

    /// Proves that a statement gets through, for a dialect whose [`identity`](Self::identity) sends none.
    async fn probe(&self, _: &Reader) -> Result<()> {
        Ok(())
    }

    /// Reads one row of [`CatalogSql::table_columns`].
    fn table_column(&self, row: &Row) -> TableColumn;

    /// A name as it must be written in SQL: bare where that means the same name, quoted otherwise.
    fn quote_name(&self, name: &str) -> String;

    /// A string literal that means `text` whatever the session's settings.
    fn quote_text(&self, text: &str) -> String;

    fn quote_bool(&self, value: bool) -> &'static str {
        if value { "TRUE" } else { "FALSE" }
    }

    /// Turns the rows of a plan into compact text.
    fn render_plan(&self, rows: &[Row]) -> String {
        rows.iter().map(|row| row.text(0)).collect::<Vec<_>>().join("\n")
    }

    /// Everything that lets the login do more than read.
    async fn audit(&self, reader: &Reader) -> Result<Vec<Finding>>;

    /// A script that, run as it stands by an administrator, creates a login with `password` that passes the audit.
    async fn read_only_login(&self, reader: &Reader, findings: &[Finding], password: &str) -> Result<String>;
}
