//! An upstream as the core sees it: a connector and its sessions, behind the guard, the limits and the deadline.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use db_core::result::{Column, Flow, Kind, Sink};
use db_core::{Connector, Dialect, Error, Mode, Result, Session, Statement, Stop};
use tokio::time::Instant;

use super::config::{Server, Target};
use super::failure::{reported, unreadable};
use super::mcp::Mcp;
use super::reply::{Failure, Reply, Wanted};
use super::rest::Rest;
use super::secrets::Secrets;
use super::{backslashes, http, own_columns};

/// What is asked for when every row is needed. A reply of this many would be too large anyway.
const ALL_ROWS: usize = 1_000_000;

/// Lines for `doctor`, each with its label.
pub type Details = Vec<(&'static str, String)>;

pub struct Request<'a> {
    pub sql: &'a str,
    pub rows: usize,
    pub timeout: Duration,
    pub deadline: Instant,
    pub stop: &'a Stop,
}

pub struct Fetched {
    pub reply: Reply,
    /// The row limit that the upstream was given.
    pub max_rows: Option<usize>,
}

#[derive(Clone)]
pub struct Upstream {
    route: Arc<Route>,
    target: String,
    dialect: &'static dyn Dialect,
    secrets: Arc<Secrets>,
}

enum Route {
    Mcp(Mcp),
    Rest(Rest),
}

/// It has no state: the link to the upstream is shared, and mends itself.
struct UpstreamSession {
    upstream: Upstream,
    details: Details,
}

impl Request<'_> {
    pub async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.stop.run_until_cancelled(work).await.unwrap_or_else(|| Err(Error::cancelled()))
    }
}

impl Upstream {
    pub fn new(target: Target, dialect: &'static dyn Dialect, secrets: Secrets) -> Self {
        let secrets = Arc::new(secrets);
        let name = match &target {
            Target::Mcp(Server::Program(program), _) => {
                format!("the program {}", secrets.hide(&program.command.to_string_lossy()))
            }
            Target::Mcp(Server::Remote(address), _) | Target::Rest(address, _) => http::origin(&address.url, &secrets),
        };
        let route = match target {
            Target::Mcp(server, wishes) => Route::Mcp(Mcp::new(server, wishes, secrets.clone())),
            Target::Rest(address, body) => Route::Rest(Rest::new(address, body, secrets.clone())),
        };
        Self { route: Arc::new(route), target: name, dialect, secrets }
    }
}

#[async_trait]
impl Connector for Upstream {
    fn target(&self) -> String {
        self.target.clone()
    }

    async fn connect(&self) -> Result<Box<dyn Session>> {
        let details = match &*self.route {
            Route::Mcp(mcp) => mcp.open().await?,
            Route::Rest(rest) => rest.open()?,
        };
        Ok(Box::new(UpstreamSession { upstream: self.clone(), details }))
    }

    fn rolls_back(&self) -> bool {
        false
    }

    async fn close(&self) {
        if let Route::Mcp(mcp) = &*self.route {
            mcp.close().await;
        }
    }
}

#[async_trait]
impl Session for UpstreamSession {
    fn link(&self) -> Option<String> {
        None
    }

    fn details(&self) -> Details {
        self.details.clone()
    }

    async fn run(&mut self, statement: &Statement, sink: &Sink, stop: &Stop) -> Result<()> {
        let Upstream { route, dialect, secrets, .. } = &self.upstream;
        if statement.mode == Mode::Plan {
            return Err(Error::invalid_argument(
                "Through a connector, a plan needs a `dialect` that has EXPLAIN: postgres, mysql or sqlite.",
            ));
        }
        let sql = statement.sql.with_literals(*dialect);
        backslashes::check_other_readings(*dialect, &sql)?;
        let is_own = sink.rows_wanted().is_none() && dialect.require_catalog().is_ok();
        let own = is_own.then(|| own_columns::name(dialect.rules(), &sql)).flatten();
        let (sql, own_names) = own.map_or((sql, None), |(sql, names)| (sql, Some(names)));
        let (rows, timeout) = (sink.rows_wanted().unwrap_or(ALL_ROWS), statement.timeout);
        let request = Request { sql: &sql, rows, timeout, deadline: Instant::now() + timeout, stop };
        let fetched = match &**route {
            Route::Mcp(mcp) => mcp.fetch(&request).await?,
            Route::Rest(rest) => rest.fetch(&request).await?,
        };
        // Reading megabytes must not hold up the timers of other calls.
        let (sink, secrets) = (sink.clone(), secrets.clone());
        let reading = tokio::task::spawn_blocking(move || {
            fetched.deliver(&Wanted { rows, sql: &sql }, own_names.as_deref(), &sink, &secrets)
        });
        reading.await.map_err(|_| Error::internal("The upstream's reply could not be read."))?
    }

    async fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

impl Fetched {
    fn deliver(&self, wanted: &Wanted<'_>, own_names: Option<&[String]>, sink: &Sink, secrets: &Secrets) -> Result<()> {
        let error = |failure, reply: &str| match failure {
            Failure::Reported(words) => reported(&words, secrets),
            Failure::Shape(reason) => unreadable(&reason, reply, secrets),
        };
        let parts = self.reply.parts().map_err(|failure| error(failure, self.reply.text()))?;
        let shown = parts.beginning().unwrap_or(self.reply.text());
        let mut table = parts.table(wanted).map_err(|failure| error(failure, shown))?;
        if let Some(names) = own_names.filter(|_| table.keyed) {
            own_columns::arrange(&mut table, names).map_err(|failure| error(failure, shown))?;
        }
        sink.columns(table.columns.into_iter().map(|name| Column::new(name, Kind::Unknown, "")).collect())?;
        if table.rows.iter().any(|row| sink.row(row) == Flow::Full) {
            return Ok(());
        }
        // An upstream that stops at its limit need not say so.
        let is_at_limit = self.max_rows.is_some_and(|limit| table.rows.len() == limit);
        if table.cut.unwrap_or(is_at_limit) { sink.cut_short() } else { Ok(()) }
    }
}
