//! A value comes as it is stored.

use db_core::result::{Column, Kind, Value};
use rusqlite::types::ValueRef;

pub fn value(stored: ValueRef<'_>) -> Value<'_> {
    match stored {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(value) => Value::Int(value),
        ValueRef::Real(value) => Value::F64(value),
        ValueRef::Text(bytes) => Value::utf8(bytes),
        ValueRef::Blob(bytes) => Value::Bytes(bytes.into()),
    }
}

/// An expression has no declared type, so its column takes that of its values, as long as they agree.
pub fn observe(column: &mut Column, stored: ValueRef<'_>) {
    let (kind, name) = match stored {
        ValueRef::Null => return,
        ValueRef::Integer(_) => (Kind::Integer, "INTEGER"),
        ValueRef::Real(_) => (Kind::Float, "REAL"),
        ValueRef::Text(_) => (Kind::Text, "TEXT"),
        ValueRef::Blob(_) => (Kind::Binary, "BLOB"),
    };
    if column.native_type.is_empty() {
        (column.kind, column.native_type) = (kind, name.to_owned());
    } else if column.kind != kind {
        (column.kind, column.native_type) = (Kind::Unknown, "ANY".to_owned());
    }
}
