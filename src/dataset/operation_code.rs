//! The code that a site's `operation-code.js` gives for a state, worked out without a browser.
//!
//! It follows the script line by line. Both are tested against `tests/demo/operation-codes.json`.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::types::pattern;

const ALPHABET: &[u8; 32] = b"23456789ABCDEFGHJKLMNPQRSTUVWXYZ";

/// Such as `ORD-7K2M-X9QD`, for the prefix `ORD`.
pub fn operation_code(prefix: &str, state: &Value) -> String {
    let text = format!("{prefix}:{}", canonical(state));
    let fnv = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    let hash = text.bytes().fold(0xcbf2_9ce4_8422_2325, fnv);
    let hash = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let letter = |place: u32| char::from(ALPHABET[(hash >> (59 - 5 * place)) as usize & 31]);
    format!("{prefix}-{}-{}", String::from_iter((0..4).map(letter)), String::from_iter((4..8).map(letter)))
}

/// Empty for a value that says nothing.
fn canonical(value: &Value) -> String {
    let quoted = |text: &str| Value::from(plain_text(text)).to_string();
    match value {
        Value::Null | Value::Bool(false) => String::new(),
        Value::Bool(true) => quoted("true"),
        Value::Number(number) => quoted(&plain_number(number.as_f64().unwrap_or_default())),
        Value::String(text) if plain_text(text).is_empty() => String::new(),
        Value::String(text) => quoted(text),
        Value::Array(items) => enclosed('[', items.iter().map(|item| (String::new(), item)), ']'),
        Value::Object(keys) => enclosed('{', keys.iter().map(|(key, item)| (quoted(key) + ":", item)), '}'),
    }
}

fn enclosed<'a>(open: char, items: impl Iterator<Item = (String, &'a Value)>, close: char) -> String {
    let texts = items.map(|(key, item)| (key, canonical(item))).filter(|(_, text)| !text.is_empty());
    let mut parts: Vec<_> = texts.map(|(key, text)| key + &text).collect();
    // JavaScript's order.
    parts.sort_by(|one, other| one.encode_utf16().cmp(other.encode_utf16()));
    if parts.is_empty() { String::new() } else { format!("{open}{}{close}", parts.join(",")) }
}

fn plain_text(text: &str) -> String {
    static DECIMAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^-?[0-9]+\.[0-9]+$"));
    let lower = text.nfkc().collect::<String>().to_lowercase();
    let plain = lower.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    if DECIMAL.is_match(&plain) { plain.trim_end_matches('0').trim_end_matches('.').into() } else { plain }
}

fn plain_number(number: f64) -> String {
    // Adding zero turns -0 into 0.
    if number.fract() == 0.0 {
        format!("{:.0}", number + 0.0)
    } else {
        ((number * 1e6).round() / 1e6 + 0.0).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_the_codes_that_the_script_gives() {
        let cases = include_str!("../../tests/demo/operation-codes.json");
        for (code, states) in serde_json::from_str::<serde_json::Map<String, Value>>(cases).unwrap() {
            for state in states.as_array().unwrap() {
                assert_eq!(operation_code("T", state), code, "{state}");
            }
        }
    }
}
