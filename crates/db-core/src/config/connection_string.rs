//! URLs and ADO.NET strings. No problem reported here repeats a value, or text that could be part of a password.

use percent_encoding::percent_decode_str;
use url::Url;

use super::fields::normalized;
use super::{Fields, Keyword};

/// Tuning that every .NET driver has.
const COMMON_KEYWORDS: &[Keyword] = &[Keyword::Unused(&[
    "pooling",
    "minpoolsize",
    "maxpoolsize",
    "minimumpoolsize",
    "maximumpoolsize",
    "connectionlifetime",
    "connectionidlelifetime",
    "connectionidletimeout",
    "loadbalancetimeout",
    "commandtimeout",
    "defaultcommandtimeout",
    "applicationname",
    "app",
    "enlist",
    "persistsecurityinfo",
    "keepalive",
])];

impl Fields {
    /// `source` names the string in problems.
    pub(super) fn add_connection_string(&mut self, text: &str, source: &str) {
        let text = text.trim();
        let is_scheme = |scheme: &str| scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.:".contains(c));
        let pairs = match text.split_once("://") {
            Some((scheme, _)) if is_scheme(scheme) => self.add_url(text, source),
            _ if self.engine.default_port.is_none() && !text.contains('=') => {
                self.set("PATH", text, source.to_owned());
                Ok(Vec::new())
            }
            _ => ado_pairs(text),
        };
        match pairs {
            Ok(pairs) => self.add_keywords(&pairs, source),
            Err(complaint) => self.problem(format!("Cannot read {source}: {complaint}.")),
        }
    }

    fn add_url(&mut self, text: &str, source: &str) -> Result<Vec<(String, String)>, String> {
        const ESCAPE: &str = "write any of @ : / ? # % in the user or password as %40 %3A %2F %3F %23 %25";
        let url = Url::parse(text).map_err(|error| format!("{error}; {ESCAPE}"))?;
        // SQLAlchemy names its driver after a plus sign.
        if !self.engine.url_schemes.contains(&url.scheme().split('+').next().unwrap_or_default()) {
            return Err(format!("a URL must begin with {}://", self.engine.url_schemes.join(":// or ")));
        }
        let query_has_user_info = url.username().is_empty() && url.path().len() <= 1 && text.contains('@');
        if url.fragment().is_some() || url.path().contains('@') || query_has_user_info {
            return Err(ESCAPE.to_owned());
        }
        let decoded = |part: &str| match percent_decode_str(part).decode_utf8() {
            Ok(text) => Ok(text.into_owned()),
            Err(_) => Err(format!("a percent escape is not UTF-8; {ESCAPE}")),
        };
        let port = url.port().map(|port| port.to_string());
        let parts = match self.engine.default_port {
            Some(_) => vec![
                ("SERVER", url.host_str()),
                ("PORT", port.as_deref()),
                ("DATABASE", url.path().strip_prefix('/')),
                ("USER", Some(url.username())),
                ("PASSWORD", url.password()),
            ],
            None => vec![("PATH", text.split_once("://").and_then(|(_, rest)| rest.split('?').next()))],
        };
        for (name, part) in parts {
            if let Some(part) = part.filter(|part| !part.is_empty()) {
                self.set(name, &decoded(part)?, format!("The {} in {source}", name.to_lowercase()));
            }
        }
        let pairs = url.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
        pairs
            .map(|pair| pair.split_once('=').unwrap_or((pair, "")))
            .map(|(key, value)| Ok((decoded(key)?, decoded(value)?)))
            .collect()
    }

    fn add_keywords(&mut self, pairs: &[(String, String)], source: &str) {
        let mut after_password = false;
        for (position, (key, value)) in pairs.iter().enumerate() {
            let name = normalized(key);
            let keyword = self.engine.keywords.iter().chain(COMMON_KEYWORDS).find(|keyword| {
                let (Keyword::Field(_, names)
                | Keyword::ConnectSeconds(names)
                | Keyword::Unused(names)
                | Keyword::Unsupported { names, .. }) = keyword;
                names.contains(&name.as_str())
            });
            let origin = format!("`{key}` in {source}");
            match keyword {
                Some(Keyword::Field(field, _)) => self.set(field, value, origin),
                Some(Keyword::ConnectSeconds(_)) => match value.parse::<u32>() {
                    Ok(0) => {}
                    Ok(seconds) => self.set("CONNECT_TIMEOUT_MS", &format!("{seconds}000"), origin),
                    Err(_) => self.problem(format!("{origin} must be a whole number of seconds.")),
                },
                Some(Keyword::Unused(_)) => {}
                Some(Keyword::Unsupported { harmless, .. }) => {
                    if !value.is_empty() && !harmless.contains(&normalized(value).as_str()) {
                        self.problem(format!("{origin} is not supported, and is too important to ignore. Remove it."));
                    }
                }
                None if after_password || !key.chars().all(|c| c.is_ascii_alphabetic() || " _-".contains(c)) => {
                    self.problem(format!(
                        "Keyword number {} in {source} is unknown. If it is part of the password, quote the password.",
                        position + 1
                    ));
                }
                None => self.problem(format!("{origin} is not a keyword that {} knows.", self.engine.title)),
            }
            after_password = match keyword {
                Some(Keyword::Field("PASSWORD", _)) => !value.contains("{password}"),
                Some(_) => false,
                None => after_password,
            };
        }
    }
}

/// `key=value;` pairs. A value may stand in single or double quotes, within which that quote is doubled.
pub fn ado_pairs(mut rest: &str) -> Result<Vec<(String, String)>, String> {
    let mut pairs = Vec::new();
    loop {
        rest = rest.trim_start_matches(|c: char| c == ';' || c.is_whitespace());
        if rest.is_empty() {
            return Ok(pairs);
        }
        let part = pairs.len() + 1;
        let (key, after_key) = rest.split_once('=').filter(|(key, _)| !key.contains(';')).ok_or_else(|| {
            format!("part {part} is not `keyword=value`; put a value that holds `;` in double quotes")
        })?;
        rest = after_key.trim_start();
        let value = match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => {
                let (value, after) =
                    quoted(&rest[1..], quote).ok_or_else(|| format!("the quote in part {part} is never closed"))?;
                rest = after.trim_start();
                if !rest.is_empty() && !rest.starts_with(';') {
                    return Err(format!("part {part} goes on after its closing quote; double a quote inside a value"));
                }
                value
            }
            _ => {
                let (value, after) = rest.split_once(';').unwrap_or((rest, ""));
                rest = after;
                value.trim_end().to_owned()
            }
        };
        pairs.push((key.trim().to_owned(), value));
    }
}

fn quoted(mut rest: &str, quote: char) -> Option<(String, &str)> {
    let mut value = String::new();
    loop {
        let (inside, after) = rest.split_once(quote)?;
        value.push_str(inside);
        let Some(more) = after.strip_prefix(quote) else { return Some((value, after)) };
        value.push(quote);
        rest = more;
    }
}
