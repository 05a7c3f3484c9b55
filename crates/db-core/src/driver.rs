//! What an engine's driver supplies: a way to connect, and a session that runs one statement at a time.

use std::time::Duration;

use async_trait::async_trait;

use crate::Result;
use crate::guard::CheckedSql;
use crate::result::Sink;

/// Fires on the deadline, on the client's cancel or disconnect, and on shutdown.
pub type Stop = tokio_util::sync::CancellationToken;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Rows,
    /// Stream the estimated plan and do not run the statement. Used only where the dialect has no explain prefix.
    Plan,
}

#[derive(Debug, Clone)]
pub struct Statement {
    pub sql: CheckedSql,
    pub mode: Mode,
    /// The deadline. The core keeps the timer.
    pub timeout: Duration,
}

impl Statement {
    /// The timeout to set on the server, for when we are killed. It is later than ours, so ours is the one seen.
    pub fn backstop(&self) -> Duration {
        self.timeout.saturating_add(Duration::from_secs(1))
    }
}

#[async_trait]
pub trait Connector: Send + Sync {
    /// Where sessions go, such as `db:5432/sales`. Never holds a secret.
    fn target(&self) -> String;

    /// What is plainly wrong before any connection is tried, but may yet come right.
    fn warning(&self) -> Option<String> {
        None
    }

    /// Opens one socket and logs in. The core bounds the time that this takes.
    async fn connect(&self) -> Result<Box<dyn Session>>;

    /// False where statements are handed to another program, whose transactions are its own affair.
    fn rolls_back(&self) -> bool {
        true
    }

    /// Ends whatever the sessions share, once the last statement has stopped.
    async fn close(&self) {}
}

/// One socket, one statement at a time. Dropping a session closes it.
#[async_trait]
pub trait Session: Send {
    /// How the link is protected, for `doctor`. `None` where there is no network.
    fn link(&self) -> Option<String>;

    /// Further lines for `doctor`, each with its label.
    fn details(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// Begins a transaction and streams the statement's result into `sink`.
    ///
    /// Returns when the statement ends, the sink is full or `stop` fires; what it returns after `stop` is ignored.
    /// An error with [`Cause::StaleConnection`](crate::Cause::StaleConnection) promises that the sink got nothing.
    async fn run(&mut self, statement: &Statement, sink: &Sink, stop: &Stop) -> Result<()>;

    /// True, after a `run` that succeeded, lets the reply go out while `finish` works. The statement must have ended on
    /// the server, in a read-only transaction.
    fn has_only_to_roll_back(&self) -> bool {
        false
    }

    /// Follows every `run`: stops on the server whatever still runs, rolls back and clears the session's state.
    ///
    /// `Ok` means that all of it is confirmed and that no cancel is still on its way, and returns the session to the
    /// pool. An error, or taking too long, closes it.
    async fn finish(&mut self) -> Result<()>;
}
