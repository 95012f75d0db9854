//! A provider's error, read out of whichever shape it came in.

use std::fmt;
use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

use super::json::{self, count, items, text};
use crate::config::redact;
use crate::http::{retry_after, seconds};
use crate::types::as_text;

/// Some servers echo the whole request, images and all.
const LONGEST: usize = 1200;

/// It holds no secret.
#[derive(Debug, Default)]
pub struct ApiError {
    /// `None` for an error inside a 200 that names no status.
    pub status: Option<u16>,
    pub words: String,
    /// Every code, type and quota that the error names.
    pub codes: Vec<String>,
    /// The request's field that it is about.
    pub param: String,
    pub retry_after: Option<Duration>,
    pub should_retry: Option<bool>,
}

impl ApiError {
    /// From a response whose status is no success. Its content type is not to be trusted.
    pub fn from_response(status: u16, headers: &HeaderMap, body: &[u8]) -> Self {
        let mut api_error = match json::parse(body) {
            Some(body) => Self::read(error_in(&body).unwrap_or(&body)),
            None => Self { words: tidy(&String::from_utf8_lossy(body)), ..Self::default() },
        };
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
        if let Some(location) = header("location") {
            api_error.words = tidy(&format!("moved to {location}"));
        }
        api_error.retry_after = retry_after(headers).or(api_error.retry_after);
        api_error.should_retry = header("x-should-retry").and_then(|value| value.parse().ok());
        api_error.status = Some(status);
        api_error
    }

    /// From the body of a 200, or from one event of its stream.
    pub fn inside(value: &Value) -> Option<Self> {
        error_in(value).map(Self::read)
    }

    fn read(error: &Value) -> Self {
        let said = [&error["message"], &error["detail"], &error["status_msg"], error]
            .into_iter()
            .find(|said| !said.is_null());
        let mut words = said.map(as_text).unwrap_or_default();
        let mut codes = Vec::new();
        // A gateway's own message says little; the provider's stands beside it.
        let raw = &error["metadata"]["raw"];
        let upstream = json::parse(as_text(raw).as_bytes()).unwrap_or_default();
        let upstream = error_in(&upstream).unwrap_or(&upstream);
        if !raw.is_null() {
            words = format!("{words}: {}", as_text(raw));
        }
        // Some gateways put the cause where the name of a field belongs.
        if text(&error["param"]).contains(' ') {
            words = format!("{words}: {}", text(&error["param"]));
        }
        let mut delay = None;
        for error in [error, upstream] {
            codes.extend([&error["code"], &error["type"], &error["status"], &error["innererror"]["code"]]);
            codes.push(&error["details"]["error_code"]);
            for detail in items(&error["details"]) {
                codes.push(&detail["reason"]);
                codes.extend(items(&detail["violations"]).iter().map(|violation| &violation["quotaId"]));
                delay = delay.or(text(&detail["retryDelay"]).trim_end_matches('s').parse::<f64>().ok());
            }
        }
        let words = tidy(&words);
        let status = [&error["code"], &error["status"]]
            .into_iter()
            .find_map(|code| as_text(code).parse().ok().filter(|code| (400..600).contains(code)));
        Self {
            status,
            codes: codes
                .into_iter()
                .filter(|code| !code.is_null())
                .map(|code| tidy(&as_text(code)))
                .collect(),
            param: tidy(text(&error["param"])),
            // Google rounds its delay down.
            retry_after: delay.map(|delay| seconds(delay + 1.0)).or_else(|| delay_in(&words)),
            should_retry: None,
            words,
        }
    }

    pub fn has_code(&self, code: &str) -> bool {
        self.codes.iter().any(|ours| ours.eq_ignore_ascii_case(code))
    }

    pub fn says(&self, pattern: &regex::Regex) -> bool {
        pattern.is_match(&self.words)
    }

    /// Whether it objects to this field of the request.
    pub fn refuses(&self, field: &str) -> bool {
        let objections = pattern!(
            r#"(?:unknown|unrecognized|unsupported|unexpected|invalid)[a-z ]{0,30}?\b"#,
            r#"(?:name|field|param\w*|argument(?: supplied)?|key|property|value)s?\W{1,5}([\w, ]+)"#,
            r#"|\W?(\w+)\W{0,2} (?:is |are )?(?:not supported|unsupported|not allowed|not permitted|deprecated)"#,
            r#"|(\w+): extra inputs|extra_forbidden\W+loc\W+(?:body\W+)?(\w+)"#,
            r#"|(?:not|n't) support (?:the )?(?:parameters?:? )?\W{0,2}(\w+)"#,
        );
        let names_it = |found: regex::Captures| {
            let mut lists = found.iter().skip(1).flatten();
            lists.any(|list| {
                list.as_str().split(',').any(|name| name.split_whitespace().next() == Some(field))
            })
        };
        self.param == field || objections.captures_iter(&self.words).any(names_it)
    }

    /// The whole numbers that stand alone in its words, unlike those of `gpt-4.1` or `messages[0]`.
    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        let name_or_number = pattern!(r"[a-z](?:[a-z0-9_]|[-.\[][0-9]+)*|[0-9]+(?:,[0-9]{3}\b)*[a-z]*");
        name_or_number.find_iter(&self.words).filter_map(|word| word.as_str().replace(',', "").parse().ok())
    }
}

impl fmt::Display for ApiError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status {
            Some(status) => write!(f, "HTTP {status}")?,
            None => f.write_str("an error in the reply")?,
        }
        let is_news = |code: &&String| *code != "error" && code.parse().ok() != self.status.or(Some(0));
        if let Some(code) = self.codes.iter().find(is_news) {
            write!(f, " ({code})")?;
        }
        if self.words.is_empty() { Ok(()) } else { write!(f, ": {}", self.words) }
    }
}

fn error_in(value: &Value) -> Option<&Value> {
    let value = value.get(0).unwrap_or(value);
    let is_error = |error: &&Value| match error {
        Value::Object(fields) => !fields.is_empty(),
        Value::String(words) => !words.is_empty(),
        _ => false,
    };
    let nested = [&value["error"], &value["choices"][0]["error"], &value["response"]["error"]];
    match nested.into_iter().find(is_error) {
        // `{"error": "Bad Request", "message": "…"}`
        Some(Value::String(_)) if value["message"].is_string() => Some(value),
        Some(error) => Some(error),
        // MiniMax's, inside a 200.
        None if count(&value["base_resp"]["status_code"]) > 0 => Some(&value["base_resp"]),
        None => (value["object"] == "error" || value["type"] == "error").then_some(value),
    }
}

/// One line of bounded length. Secrets go first, since one that is cut in two would not be found.
pub fn tidy(words: &str) -> String {
    let words = redact(words);
    let pieces = words.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut line = pieces.take(LONGEST).collect::<Vec<_>>().join(" ");
    if line.len() > LONGEST {
        line.truncate(line.floor_char_boundary(LONGEST));
        line.push('…');
    }
    line
}

fn delay_in(words: &str) -> Option<Duration> {
    let found = pattern!(r"(?:retry|try again) (?:in|after) (?:([0-9]+)m)?([0-9.]+) ?(ms|s|seconds?)\b");
    let found = found.captures(words)?;
    let number = |group| found.get(group).and_then(|number| number.as_str().parse::<f64>().ok());
    let unit = if &found[3] == "ms" { 0.001 } else { 1.0 };
    Some(seconds(number(1).unwrap_or_default() * 60.0 + number(2)? * unit))
}
