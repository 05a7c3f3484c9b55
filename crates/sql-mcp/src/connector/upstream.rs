//! An upstream as the core sees it: a connector and its sessions, behind the guard, the limits and the deadline.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use async_trait::async_trait;
use db_core::result::{Column, Flow, Kind, Sink};
use db_core::{Cause, Connector, Dialect, Error, Mode, Result, Session, Statement, Stop};
use tokio::time::Instant;

use super::config::{Server, Target};
use super::failure::{reported, unreadable};
use super::mcp::Mcp;
use super::reply::{Failure, Reply, Table, Wanted};
use super::rest::Rest;
use super::secrets::Secrets;
use super::{backslashes, http, own_columns, row_cap};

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
    /// The most rows that the upstream is known to return at once. Any is taken to manage two.
    most_rows: Arc<AtomicUsize>,
}

enum Route {
    Mcp(Mcp),
    Rest(Rest),
}

/// All sessions share one link to the upstream.
struct UpstreamSession {
    upstream: Upstream,
    details: Details,
    has_run: bool,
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
        Self { route: Arc::new(route), target: name, dialect, secrets, most_rows: Arc::new(AtomicUsize::new(2)) }
    }

    /// Runs one statement and hands its table to `take`, with its columns in the order of `own_names`.
    async fn read<T: Send + 'static>(
        &self,
        request: &Request<'_>,
        own_names: Option<Vec<String>>,
        take: impl FnOnce(Table<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let Fetched { reply, max_rows } = match &*self.route {
            Route::Mcp(mcp) => mcp.fetch(request).await?,
            Route::Rest(rest) => rest.fetch(request).await?,
        };
        let (sql, rows, secrets) = (request.sql.to_owned(), request.rows, self.secrets.clone());
        // Reading megabytes must not hold up the timers of other calls.
        let reading = tokio::task::spawn_blocking(move || {
            let error = |failure, shown: Option<&str>| match failure {
                Failure::Reported(words) => reported(&words, &secrets),
                Failure::Shape(reason) => unreadable(&reason, shown.unwrap_or(reply.text()), &secrets),
            };
            let parts = reply.parts().map_err(|failure| error(failure, None))?;
            let error = |failure| error(failure, parts.beginning());
            let mut table = parts.table(&Wanted { rows, sql: &sql }).map_err(error)?;
            if let Some(names) = own_names.filter(|_| table.keyed) {
                own_columns::arrange(&mut table, &names).map_err(error)?;
            }
            // An upstream that stops at the limit that it was given need not say so.
            table.cut = table.cut.or((max_rows == Some(table.rows.len())).then_some(true));
            take(table)
        });
        reading.await.map_err(|_| Error::internal("The upstream's reply could not be read."))?
    }

    async fn can_return_more_than(&self, rows: usize, request: &Request<'_>) -> Result<bool> {
        if rows >= self.most_rows.load(Relaxed) {
            let probe = Request { sql: &row_cap::probe(self.dialect, rows), ..*request };
            self.most_rows.fetch_max(self.read(&probe, None, |table| Ok(table.rows.len())).await?, Relaxed);
        }
        Ok(rows < self.most_rows.load(Relaxed))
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
        Ok(Box::new(UpstreamSession { upstream: self.clone(), details, has_run: false }))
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
        // The core then connects anew, so that a restart has as long as the first start, not a statement's time.
        if std::mem::replace(&mut self.has_run, true)
            && matches!(&*self.upstream.route, Route::Mcp(mcp) if !mcp.is_open())
        {
            return Err(Error::connection_lost("the link to the upstream is spent.").with_cause(Cause::StaleConnection));
        }
        let dialect = self.upstream.dialect;
        if statement.mode == Mode::Plan {
            return Err(Error::invalid_argument(
                "Through a connector, a plan needs a `dialect` that has EXPLAIN: postgres, mysql or sqlite.",
            ));
        }
        let sql = statement.sql.with_literals(dialect.quoting());
        backslashes::check_other_readings(dialect, &sql)?;
        let is_own = sink.rows_wanted().is_none() && dialect.require_catalog().is_ok();
        let own = is_own.then(|| own_columns::name(dialect.rules(), &sql)).flatten();
        let (sql, own_names) = own.map_or((sql, None), |(sql, names)| (sql, Some(names)));
        let (rows, timeout) = (sink.rows_wanted().unwrap_or(ALL_ROWS), statement.timeout);
        let request = Request { sql: &sql, rows, timeout, deadline: Instant::now() + timeout, stop };

        let receiver = sink.clone();
        let (rows, cut) = self.upstream.read(&request, own_names, move |table| deliver(table, &receiver)).await?;
        let is_cut = match cut {
            Some(cut) => cut,
            None => is_own && !self.upstream.can_return_more_than(rows, &request).await?,
        };
        if is_cut { sink.cut_short() } else { Ok(()) }
    }

    async fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Gives the number of rows, and whether the upstream dropped any that the sink would have taken, if that is known.
fn deliver(table: Table<'_>, sink: &Sink) -> Result<(usize, Option<bool>)> {
    sink.columns(table.columns.into_iter().map(|name| Column::new(name, Kind::Unknown, "")).collect())?;
    let is_full = table.rows.iter().any(|row| sink.row(row) == Flow::Full);
    Ok((table.rows.len(), if is_full { Some(false) } else { table.cut }))
}
