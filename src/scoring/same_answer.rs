//! Whether two answers say the same thing in another form.

use serde_json::Value;

/// Text may differ in letter case and spacing, a number in its trailing zeros, and JSON in its formatting.
pub fn is_same_answer(one: &str, other: &str) -> bool {
    let plain = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let structure =
        |text| serde_json::from_str::<Value>(text).ok().filter(|json| json.is_object() || json.is_array());
    plain(one) == plain(other)
        || amount(one).is_some_and(|number| amount(other) == Some(number))
        || structure(one).is_some_and(|json| structure(other) == Some(json))
}

/// A decimal without its trailing zeros.
fn amount(text: &str) -> Option<&str> {
    let text = Some(text.trim())
        .filter(|text| text.parse::<f64>().is_ok() && !text.contains(char::is_alphabetic))?;
    Some(if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text })
}
