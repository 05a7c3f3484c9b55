//! tokio-postgres logs in and cancels. Statements go over the same socket through its wire layer, postgres-protocol.
//!
//! The client above that layer gives either types (with binary values) or the server's text (with no parameters), and
//! holds each row whole. The layer itself gives both, in one round trip, and lets a huge value stream past.

mod cancel;
mod connect;
mod decode;
mod error;
mod request;
mod run;
mod socket;
mod wire;

pub use connect::PgConnector;
