//! Names and text as SQL, the same under every `sql_mode`.

/// Reserved in a supported version of either server.
const RESERVED: &str = include_str!("reserved.txt");

pub fn name(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !RESERVED.split_ascii_whitespace().any(|word| word.eq_ignore_ascii_case(name));
    if is_plain { name.to_owned() } else { backticks(name) }
}

pub fn backticks(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

pub fn text(text: &str) -> String {
    if !text.contains(['\\', '\0']) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let hex: String = text.bytes().map(|byte| format!("{byte:02X}")).collect();
    format!("_utf8mb4 X'{hex}'")
}
