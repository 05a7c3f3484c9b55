//! SQLite stores any value in any column. It comes back as stored, and the kind is the declared one.

use tests_live::ValueCase;

#[rustfmt::skip]
pub const VALUES: &[ValueCase] = &[
    ("INTEGER", "9007199254740991", "9007199254740991", "integer"),
    ("INTEGER", "-9223372036854775808", r#""-9223372036854775808""#, "integer"),
    ("INTEGER", "'n/a'", r#""n/a""#, "integer"),
    ("INTEGER", "1.5", "1.5", "integer"),
    ("BIGINT", "9007199254740993", r#""9007199254740993""#, "bigint"),
    ("REAL", "0.1 + 0.2", "0.30000000000000004", "float"),
    ("REAL", "9e999", r#""Infinity""#, "float"),
    ("DOUBLE PRECISION", "-9e999", r#""-Infinity""#, "float"),
    ("NUMERIC(10, 2)", "19.99", "19.99", "decimal"),
    ("TEXT", "'007'", r#""007""#, "text"),
    ("TEXT", "''", r#""""#, "text"),
    ("NVARCHAR(9)", "'Zoë 東京 😀'", r#""Zoë 東京 😀""#, "text"),
    ("TEXT", "'a' || char(0) || 'b'", r#""a\u0000b""#, "text"),
    ("TEXT", "CAST(x'61ff62' AS TEXT)", r#""a\ufffdb [invalid text; its bytes in base64:] Yf9i""#, "text"),
    ("BLOB", "x'00ff5c27'", r#""AP9cJw==""#, "binary"),
    ("BLOB", "x''", r#""""#, "binary"),
    ("BOOLEAN", "2", "2", "boolean"),
    ("DATE", "'2024-02-30'", r#""2024-02-30""#, "date"),
    ("DATETIME", "1700000000", "1700000000", "timestamp"),
    ("JSON", r#"'{"b": 1.10}'"#, r#""{\"b\": 1.10}""#, "json"),
    ("never heard of", "'x'", r#""x""#, "unknown"),
];
