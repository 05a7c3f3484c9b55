//! What the database holds: the whole catalogue for search, and one table's shape.

mod cache;
mod describe;
mod shape;
mod snapshot;

pub(crate) use cache::CatalogCache;
pub(crate) use describe::describe;
pub use shape::{ForeignKey, IncomingKey, Index, ObjectKind, TableColumn, TableShape, UniqueKey};
pub use snapshot::{Catalog, Object};
