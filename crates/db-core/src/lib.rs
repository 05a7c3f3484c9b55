//! The guard, limits, pool, catalogue and tools that every server shares.
//!
//! An engine supplies a [`Dialect`], a [`Connector`] and a [`Session`]. [`Database`] owns the whole path from a
//! tool's arguments to its reply.

mod advice;
pub mod catalog;
pub mod cli;
pub mod config;
mod database;
mod dialect;
mod driver;
mod error;
pub mod guard;
mod limits;
pub mod net;
mod pool;
pub mod posture;
mod quoting;
mod reader;
pub mod result;
pub mod search;
pub mod tls;
pub mod tools;

pub use database::{ConnectionReport, Database, LoginPolicy, Plan, Query, Settings};
pub use dialect::{CatalogSql, Dialect, DialectFacts, Identity};
pub use driver::{Connector, Mode, Session, Statement, Stop};
pub use error::{Cause, Error, ErrorCode, Result};
pub use limits::{Limits, MAX_COLUMNS, MAX_PARAMETERS, MAX_SQL_CHARS};
pub use quoting::Quoting;
pub use reader::{Reader, Row};
