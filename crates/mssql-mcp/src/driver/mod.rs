//! Sessions over TDS, as Microsoft's MS-TDS specifies it.
//!
//! The protocol is spoken here and not through a driver crate, since exact values need the bytes on the wire: tiberius
//! rounds `money`, holds a `max` value whole, fails a result on one bad byte, and knows no UTF-8 or OEM collation.

mod browser;
mod connect;
mod decode;
mod error;
mod run;
mod tds;

pub use connect::TdsConnector;
