//! A cell of the binary protocol as an exact value.

use chrono::NaiveDate;
use db_core::result::Value;
use mysql_async::consts::ColumnType::*;
use mysql_async::{Column, Value as Cell};

use super::{columns, geometry};

pub fn value<'a>(cell: &'a Cell, column: &Column) -> Value<'a> {
    match *cell {
        Cell::NULL => Value::Null,
        Cell::Int(number) => Value::Int(number),
        Cell::UInt(number) => unsigned(number),
        Cell::Float(number) => Value::F32(number),
        Cell::Double(number) => Value::F64(number),
        Cell::Bytes(ref bytes) => from_bytes(bytes, column),
        Cell::Date(year, month, day, hour, minute, second, micros) => {
            let date = format!("{year:04}-{month:02}-{day:02}");
            let in_calendar = NaiveDate::from_ymd_opt(year.into(), month.into(), day.into()).is_some();
            let (separator, zone) = match column.column_type() {
                MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE => return Value::text(date),
                _ if !in_calendar => (' ', ""),
                // The session's time zone is UTC.
                MYSQL_TYPE_TIMESTAMP => ('T', "Z"),
                _ => ('T', ""),
            };
            Value::text(format!("{date}{separator}{}{zone}", clock(hour.into(), minute, second, micros, column)))
        }
        Cell::Time(negative, days, hours, minute, second, micros) => {
            let clock = clock(u64::from(days) * 24 + u64::from(hours), minute, second, micros, column);
            Value::text(if negative { format!("-{clock}") } else { clock })
        }
    }
}

fn unsigned<'a>(number: u64) -> Value<'a> {
    i64::try_from(number).map_or_else(|_| Value::Decimal(number.to_string().into()), Value::Int)
}

/// With the fraction digits that the column declares, and any others that are not zero.
fn clock(hours: u64, minute: u8, second: u8, micros: u32, column: &Column) -> String {
    let whole = format!("{hours:02}:{minute:02}:{second:02}");
    let declared = Some(usize::from(column.decimals())).filter(|&digits| digits <= 6).unwrap_or(0);
    if declared == 0 && micros == 0 {
        return whole;
    }
    let fraction = format!("{micros:06}");
    format!("{whole}.{}", &fraction[..fraction.trim_end_matches('0').len().max(declared)])
}

fn from_bytes<'a>(bytes: &'a [u8], column: &Column) -> Value<'a> {
    let binary = || Value::Bytes(bytes.into());
    match column.column_type() {
        MYSQL_TYPE_BIT => bits(bytes, column).map_or_else(binary, unsigned),
        MYSQL_TYPE_GEOMETRY => geometry::text(bytes).map_or_else(binary, Value::text),
        MYSQL_TYPE_VECTOR => vector(bytes).map_or_else(binary, Value::text),
        MYSQL_TYPE_JSON => Value::utf8(bytes),
        // Anything but a decimal comes here only from the text protocol.
        kind if kind.is_numeric_type() => Value::Decimal(String::from_utf8_lossy(bytes)),
        _ if columns::is_binary(column) => binary(),
        _ => Value::utf8(bytes),
    }
}

fn bits(bytes: &[u8], _column: &Column) -> Option<u64> {
    (bytes.len() <= 8).then(|| bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

fn vector(bytes: &[u8]) -> Option<String> {
    let (elements, []) = bytes.as_chunks() else { return None };
    let elements: Vec<_> = elements.iter().map(|&element| f32::from_le_bytes(element).to_string()).collect();
    Some(format!("[{}]", elements.join(",")))
}
