//! Learns what stays the same for a connection's life. Asking in every transaction would cost more than most queries.

use std::time::Duration;

use db_core::{Error, Result, Session};

use super::{Event, PgSession};
use crate::dialect::transaction;
use crate::driver::request::Request;

impl PgSession {
    pub async fn learn_facts(&mut self) -> Result<()> {
        let prepare = &transaction::prepare(None, false, &[]);
        self.begin(&Request { prepare, sql: transaction::FACTS, values: &[], types: Vec::new(), row_limit: 0 }).await?;
        loop {
            match self.next_event(1).await.map_err(Error::connection_lost)? {
                Event::Row => {
                    self.money_scale = self.cell(0).parse::<u8>().map_err(Error::connection_lost)?.into();
                    self.money_locale = self.cell(3).to_owned();
                    self.server_watches_us = self.cell(1) == "t";
                    self.time_limit = self.cell(2).parse().map_or(Duration::MAX, Duration::from_millis);
                }
                Event::Columns(_) => {}
                Event::End => return self.finish().await,
                Event::Failed(error) => return Err(error.into_error(None)),
            }
        }
    }
}
