//! JSON as an outline with one value, or one line of a text, on each line. A new key is then a new line in a diff.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

static PORT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(localhost|127\.0\.0\.1):\d+").unwrap());

/// A text of several lines has `|` before each. Every other value is written as in JSON.
pub fn outline(title: &str, value: &Value) -> String {
    let lines: String = lines(value).iter().map(|line| format!("{line}\n")).collect();
    format!("=== {title}\n{}\n", PORT.replace_all(&lines, "$1:<port>"))
}

fn lines(value: &Value) -> Vec<String> {
    match value {
        _ if is_one_line(value) => vec![value.to_string()],
        Value::Object(fields) => fields.iter().flat_map(|(key, value)| field(key, value)).collect(),
        Value::Array(items) => items.iter().flat_map(item).collect(),
        _ => {
            let quoted = |line: &str| if line.is_empty() { "|".into() } else { format!("| {line}") };
            value.as_str().unwrap().split('\n').map(quoted).collect()
        }
    }
}

fn is_one_line(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::String(text) => !text.contains('\n'),
        _ => true,
    }
}

fn field(key: &str, value: &Value) -> Vec<String> {
    if is_one_line(value) {
        return vec![format!("{key}: {value}")];
    }
    let indented = lines(value).into_iter().map(|line| format!("  {line}"));
    std::iter::once(format!("{key}:")).chain(indented).collect()
}

fn item(value: &Value) -> Vec<String> {
    let lead = |at| if at == 0 { '-' } else { ' ' };
    lines(value).iter().enumerate().map(|(at, line)| format!("{} {line}", lead(at))).collect()
}
