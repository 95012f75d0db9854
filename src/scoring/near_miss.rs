//! Whether a wrong answer is close to the truth. It only names a kind of failure, and never changes a score.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::types::pattern;

/// Of a number.
const TOLERANCE: f64 = 0.05;
/// Text may have one character in so many wrong. Shorter text is near too much else.
const CHARACTERS_PER_SLIP: usize = 5;
/// Comparing costs the product of the lengths.
const MOST_WORDS: usize = 200;
const LONGEST_TRUTH: usize = 200;

pub(super) fn is_near(answer: &str, truth: &Value) -> bool {
    let at_least_half = |parts: Vec<&Value>| {
        !parts.is_empty() && 2 * parts.iter().filter(|part| is_near(answer, part)).count() >= parts.len()
    };
    match truth {
        Value::Object(fields) => at_least_half(fields.values().collect()),
        Value::Array(items) => at_least_half(items.iter().collect()),
        Value::String(text) => is_near_text(answer, text.trim()),
        Value::Number(number) => is_near_text(answer, &number.to_string()),
        Value::Bool(_) | Value::Null => false,
    }
}

fn is_near_text(answer: &str, truth: &str) -> bool {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"-?[0-9][0-9,]*(\.[0-9]+)?"));
    let value = |text: &str| text.replace(',', "").parse::<f64>().ok().filter(|value| value.is_finite());
    if let Some(truth) = value(truth.trim_matches(['$', '€', '£', '¥', '%'])) {
        let mut given = NUMBER.find_iter(answer).filter_map(|found| value(found.as_str()));
        return given.any(|given| (given - truth).abs() <= TOLERANCE * truth.abs());
    }
    let (answer, truth) = (words(answer), words(truth));
    let (wanted, length) = (truth.concat(), truth.concat().chars().count());
    let is_near = |given: String| {
        given.len() <= 2 * wanted.len()
            && strsim::osa_distance(&given, &wanted) <= length / CHARACTERS_PER_SLIP
    };
    (1..=LONGEST_TRUTH).contains(&length) && answer.windows(truth.len()).map(<[String]>::concat).any(is_near)
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.take(MOST_WORDS).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::is_near;

    #[test]
    fn a_slip_is_near_and_another_answer_is_not() {
        for (truth, near, far) in [
            (json!("ORD-7K2Q"), "The code is **ORD-7K2O**.", "The code is ORD-9XYZ."),
            (json!("$1,250.00"), "It costs 1249.5 dollars", "It costs 9,250.00 dollars"),
            (json!(0), "0", "1"),
            (json!("San Francisco"), "san fransisco", "San Diego"),
            (json!("Rome"), "Rome or Paris", "Home"),
            (json!({"city": "Lyon", "total": 80}), "Lyon, 120", "Nice, 120"),
        ] {
            assert!(is_near(near, &truth), "{near}");
            assert!(!is_near(far, &truth) && !is_near("", &truth), "{far}");
        }
        assert!(![json!(""), json!("?"), json!([]), json!(null)].iter().any(|truth| is_near("a ?", truth)));
    }
}
