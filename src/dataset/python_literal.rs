//! Lists and dictionaries as Python prints them, which is how pandas writes them into a table's cell.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::types::pattern;

/// The same with JSON's strings and constants. Whatever is no such literal gives no valid JSON.
pub fn as_json(literal: &str) -> String {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|True|False|None|nan"#));
    let in_json = |found: &Captures| match &found[0] {
        "True" => "true".into(),
        "False" => "false".into(),
        "None" | "nan" => "null".into(),
        string => Value::from(unescaped(&string[1..string.len() - 1])).to_string(),
    };
    TOKEN.replace_all(literal, in_json).into_owned()
}

fn unescaped(string: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"\\(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|[nrt'"\\])"#));
    let meant = |found: &Captures| match &found[0][1..] {
        "n" => "\n".into(),
        "r" => "\r".into(),
        "t" => "\t".into(),
        itself @ ("'" | "\"" | "\\") => itself.into(),
        code => {
            let character = u32::from_str_radix(&code[1..], 16).ok().and_then(char::from_u32);
            character.unwrap_or(char::REPLACEMENT_CHARACTER).to_string()
        }
    };
    ESCAPE.replace_all(string, meant).into_owned()
}
