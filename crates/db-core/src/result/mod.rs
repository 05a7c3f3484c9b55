//! A statement's result: its columns and values, and the sink that holds every limit on them.

mod column;
mod page;
mod sink;
mod value;

pub use column::{Column, Kind};
pub(crate) use page::Page;
pub use page::{QueryResult, Truncation};
pub(crate) use sink::lock;
pub use sink::{Collector, Flow, Sink};
pub use value::{Value, exact_double};

/// Compact JSON. Our results hold nothing that JSON cannot.
pub fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
