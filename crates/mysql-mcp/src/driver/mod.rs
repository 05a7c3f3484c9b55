//! Sessions over `mysql_async`.

mod cancel;
mod columns;
mod connect;
mod decode;
mod error;
mod geometry;
mod run;
mod session;

pub use connect::MySqlConnector;
