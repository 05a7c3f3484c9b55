//! The kind of each type, under the name that `information_schema` gives it.

use db_core::result::Kind;

pub fn kind(name: &str) -> Kind {
    match name {
        "tinyint" | "smallint" | "mediumint" | "int" | "year" | "bit" => Kind::Integer,
        "bigint" => Kind::Bigint,
        "decimal" => Kind::Decimal,
        "float" | "double" => Kind::Float,
        // A result describes MariaDB's uuid and inet types as char.
        "char" | "varchar" | "enum" | "set" | "uuid" | "inet4" | "inet6" => Kind::Text,
        "binary" | "varbinary" => Kind::Binary,
        "json" => Kind::Json,
        "date" => Kind::Date,
        "time" => Kind::Time,
        "datetime" => Kind::Timestamp,
        "timestamp" => Kind::Timestamptz,
        _ if name.ends_with("text") => Kind::Text,
        _ if name.ends_with("blob") => Kind::Binary,
        _ => Kind::Unknown,
    }
}
