//! rusqlite, off the async threads.

mod authorize;
mod connect;
mod decode;
mod error;
mod math;
mod run;

pub use connect::SqliteConnector;
