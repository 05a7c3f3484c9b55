//! Runs a statement, and sees its transaction to the end.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use db_core::guard::Parameter;
use db_core::result::{Column, Flow, Sink, Value};
use db_core::{Cause, Error, Result, Session, Statement, Stop};
use tokio::time::timeout;
use tokio_postgres::types::Type;

use super::cancel::Canceller;
use super::decode::{self, Cell, Field};
use super::error::ServerError;
use super::request::{Request, parameter_type};
use super::socket::Socket;
use super::wire::{Wire, malformed};
use crate::config::Config;
use crate::dialect::{transaction, types};

/// Most statements that we stop reading are about to end, and waiting this long is cheaper than a cancel.
const FIRST_CANCEL_AFTER: Duration = Duration::from_millis(10);
/// A cancel that arrives before its statement is ignored, so it is repeated.
const NEXT_CANCEL_AFTER: Duration = Duration::from_millis(250);
const MAX_ERROR_BYTES: usize = 64 * 1024;
const MAX_DESCRIPTION_BYTES: usize = 1024 * 1024;

/// How far the server's answer to the last request has been read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// Rolled back, and confirmed.
    Idle,
    Beginning,
    Running,
    /// The statement has ended; its ReadyForQuery is next.
    Ended,
    RollingBack,
    /// Nothing runs, but the connection cannot be trusted.
    Broken,
}

enum Event {
    Columns(Vec<Field>),
    Row,
    End,
    Failed(ServerError),
}

pub struct PgSession {
    wire: Wire,
    config: Arc<Config>,
    canceller: Canceller,
    stage: Stage,
    money_scale: usize,
    cells: Vec<Option<Cell>>,
    /// The types that are not built in: their names, and whether they are plain text.
    own_types: HashMap<u32, (String, bool)>,
}

#[async_trait]
impl Session for PgSession {
    fn link(&self) -> Option<String> {
        Some(self.config.tls.describe(self.wire.is_encrypted()))
    }

    async fn run(&mut self, statement: &Statement, sink: &Sink, stop: &Stop) -> Result<()> {
        stop.run_until_cancelled(self.query(statement, sink)).await.unwrap_or(Ok(()))
    }

    async fn finish(&mut self) -> Result<()> {
        let mut patience = FIRST_CANCEL_AFTER;
        loop {
            let drained = timeout(patience, self.drain()).await;
            // Even when our connection is lost, the server may still be working.
            if matches!(self.stage, Stage::Beginning | Stage::Running) {
                self.canceller.cancel(&self.config).await?;
            }
            match drained {
                Ok(drained) => return drained.map_err(Error::connection_lost),
                Err(_) => patience = NEXT_CANCEL_AFTER,
            }
        }
    }
}

impl PgSession {
    pub fn new(socket: Socket, config: Arc<Config>, canceller: Canceller) -> Self {
        let (wire, own_types) = (Wire::new(socket), HashMap::new());
        Self { wire, config, canceller, stage: Stage::Idle, money_scale: 2, cells: Vec::new(), own_types }
    }

    async fn query(&mut self, statement: &Statement, sink: &Sink) -> Result<()> {
        let sql = &statement.sql;
        let row_limit = sink.rows_wanted().filter(|_| sql.is_plain_scan()).and_then(|rows| i32::try_from(rows).ok());
        let mut request = Request {
            prepare: &transaction::prepare(statement.backstop(), &self.config.settings),
            sql: sql.text(),
            values: sql.values(),
            types: sql.values().iter().map(parameter_type).collect(),
            row_limit: row_limit.unwrap_or(0),
        };
        self.begin(&request).await?;
        let (mut fields, mut columns) = (Vec::new(), Vec::new());
        loop {
            match self.next_event(sink.max_value_chars()).await.map_err(Error::connection_lost)? {
                Event::Columns(described) => {
                    fields = described;
                    columns = self.columns(&fields);
                    sink.columns(columns.clone())?;
                }
                Event::Row => {
                    if sink.row(&self.values(&fields, &columns).map_err(Error::connection_lost)?) == Flow::Full {
                        break;
                    }
                }
                Event::End => break,
                Event::Failed(error) if error.untyped_parameter().is_some_and(|number| request.make_text(number)) => {
                    self.finish().await?;
                    self.begin(&request).await?;
                }
                Event::Failed(error) => return Err(error.into_error(Some(sql))),
            }
        }
        let unnamed: Vec<_> =
            fields.iter().map(|field| field.oid).filter(|&oid| self.type_name(oid).is_none()).collect();
        if !unnamed.is_empty() {
            // The sink has rows by now, so the statement must not be tried again.
            self.look_up_types(&unnamed, request.prepare).await.map_err(|error| error.with_cause(Cause::Other))?;
            sink.columns(self.columns(&fields))?;
        }
        Ok(())
    }

    /// Sends the request and reads the answers to what precedes its statement.
    async fn begin(&mut self, request: &Request<'_>) -> Result<()> {
        let stale = |error| Error::connection_lost(error).with_cause(Cause::StaleConnection);
        let bytes = request.encode()?;
        // Dropped in mid-write, the stream is out of step.
        self.stage = Stage::Broken;
        self.wire.send(&bytes).await.map_err(stale)?;
        self.stage = Stage::Beginning;
        let mut ended = 0;
        while ended < 2 {
            match self.next_event(1).await.map_err(stale)? {
                Event::Row => self.money_scale = self.cell(0).parse::<u8>().map_err(Error::connection_lost)?.into(),
                Event::Failed(error) if error.is_fatal => {
                    return Err(error.into_error(None).with_cause(Cause::StaleConnection));
                }
                Event::Failed(error) => return Err(error.into_error(None)),
                Event::End | Event::Columns(_) => ended += 1,
            }
        }
        self.stage = Stage::Running;
        Ok(())
    }

    async fn next_event(&mut self, max_chars: usize) -> io::Result<Event> {
        loop {
            return match self.wire.next_message().await? {
                b'T' => {
                    let body = self.wire.body(MAX_DESCRIPTION_BYTES).await?;
                    decode::fields(&body).map(Event::Columns).ok_or_else(malformed)
                }
                b'D' => decode::read_row(&mut self.wire, max_chars, &mut self.cells).await.map(|()| Event::Row),
                // Complete, suspended at the row limit, or empty.
                b'C' | b's' | b'I' => {
                    if self.stage == Stage::Running {
                        self.stage = Stage::Ended;
                    }
                    Ok(Event::End)
                }
                b'E' => {
                    let error = ServerError::parse(&self.wire.body(MAX_ERROR_BYTES).await?);
                    self.stage = if error.is_fatal { Stage::Broken } else { Stage::Ended };
                    Ok(Event::Failed(error))
                }
                // Parsed, bound, no columns, a notice, a notification, a changed setting.
                b'1' | b'2' | b'n' | b'N' | b'A' | b'S' => continue,
                _ => Err(malformed()),
            };
        }
    }

    /// Reads up to the confirmation of the rollback.
    async fn drain(&mut self) -> io::Result<()> {
        loop {
            match self.stage {
                Stage::Idle => return Ok(()),
                Stage::Broken => return Err(io::Error::other("the rollback was not confirmed")),
                _ => {}
            }
            self.stage = match (self.wire.next_message().await?, self.stage) {
                (b'E', Stage::RollingBack) => Stage::Broken,
                (b'E', _) | (b'C' | b's', Stage::Running) => Stage::Ended,
                (b'Z', Stage::RollingBack) => {
                    // Dropped while it waits for the status, this read would miss the message.
                    self.stage = Stage::Broken;
                    if self.wire.body(1).await?[..] == *b"I" { Stage::Idle } else { Stage::Broken }
                }
                (b'Z', _) => Stage::RollingBack,
                (_, stage) => stage,
            };
        }
    }

    async fn look_up_types(&mut self, oids: &[u32], prepare: &str) -> Result<()> {
        self.finish().await?;
        let list = format!("{{{}}}", oids.iter().map(u32::to_string).collect::<Vec<_>>().join(","));
        let values = [Parameter::Text(list)];
        self.begin(&Request { prepare, sql: types::LOOKUP, values: &values, types: Vec::new(), row_limit: 0 }).await?;
        loop {
            match self.next_event(1).await.map_err(Error::connection_lost)? {
                Event::Row => {
                    let named = (self.cell(1).to_owned(), self.cell(2) == "t");
                    self.own_types.insert(self.cell(0).parse().unwrap_or_default(), named);
                }
                Event::Columns(_) => {}
                Event::End => return Ok(()),
                Event::Failed(error) => return Err(error.into_error(None)),
            }
        }
    }

    fn cell(&self, index: usize) -> &str {
        self.cells.get(index).and_then(Option::as_ref).map_or("", Cell::text)
    }

    fn type_name(&self, oid: u32) -> Option<(String, bool)> {
        let Some(built_in) = Type::from_oid(oid) else { return self.own_types.get(&oid).cloned() };
        let name = built_in.name();
        Some((name.strip_prefix('_').map_or(name.to_owned(), |element| format!("{element}[]")), false))
    }

    fn columns(&self, fields: &[Field]) -> Vec<Column> {
        let column = |field: &Field| {
            let (type_name, is_textual) = self.type_name(field.oid).unwrap_or_default();
            types::column(&field.name, &type_name, field.oid, field.modifier, is_textual)
        };
        fields.iter().map(column).collect()
    }

    fn values(&self, fields: &[Field], columns: &[Column]) -> io::Result<Vec<Value<'_>>> {
        if self.cells.len() != fields.len() {
            return Err(malformed());
        }
        let typed = self.cells.iter().zip(fields.iter().zip(columns));
        typed
            .map(|(cell, (field, column))| {
                cell.as_ref().map_or(Ok(Value::Null), |cell| cell.value(column.kind, field.oid, self.money_scale))
            })
            .collect()
    }
}
