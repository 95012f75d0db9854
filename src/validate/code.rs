//! The operation codes in a ground truth, and how one is recognised in other text.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde_json::Value;

use crate::types::{Task, pattern, plain_name};

/// With fewer letters and digits, a code turns up by chance: backwards, say, or among a picture's bytes.
const DISTINCTIVE_LENGTH: usize = 6;

#[derive(Debug, Clone)]
pub struct Code {
    pub text: String,
    pattern: Regex,
}

impl Code {
    /// What may be an operation code in the task's ground truth. A mixed one has other things beside it.
    pub fn candidates(task: &Task) -> Vec<Self> {
        let Some(truth) = task.ground_truth.as_ref().filter(|_| has_code(task)) else { return Vec::new() };
        let whole = task.truth_text().unwrap_or_default();
        let is_bare = task.is_operation_code() && !truth.is_object() && !truth.is_array();
        let mut codes = Vec::new();
        if !is_bare || whole.trim().contains(char::is_whitespace) {
            gather(truth, &mut codes);
        }
        if codes.is_empty() && is_bare {
            codes.push(whole);
        }
        codes.iter().filter_map(|code| Self::new(code)).collect()
    }

    /// It matches in any letter case, and a long one whatever joins its groups.
    pub fn new(text: &str) -> Option<Self> {
        let groups: Vec<_> = text.split(|c: char| !c.is_alphanumeric()).filter(|g| !g.is_empty()).collect();
        let pattern = match groups.as_slice() {
            [] => return None,
            // A script that adds the prefix hides nothing.
            [prefix, rest @ ..] if prefix.chars().all(char::is_alphabetic) && is_random(rest) => {
                format!("(?:{}-?)?{}", regex::escape(prefix), loosely_joined(rest))
            }
            all if all.concat().len() >= DISTINCTIVE_LENGTH && !is_digits(&all.concat()) => {
                loosely_joined(all)
            }
            _ => regex::escape(text.trim().trim_start_matches('#')),
        };
        let pattern = RegexBuilder::new(&pattern).case_insensitive(true).build().ok()?;
        Some(Self { text: text.trim().into(), pattern })
    }

    pub fn is_distinctive(&self) -> bool {
        plain_name(&self.text).len() >= DISTINCTIVE_LENGTH
    }

    /// Whether it seems drawn at random, unlike an article's number or a seat.
    pub fn looks_drawn(&self) -> bool {
        static BUNDLED_SHAPE: LazyLock<regex::Regex> =
            LazyLock::new(|| pattern("^[A-Z]+(?:-[2-9A-HJ-NP-Z]{4}){2}$"));
        is_jumbled(&self.text) || BUNDLED_SHAPE.is_match(&self.text)
    }

    /// Where it first stands. One that could be part of a longer word or number must stand alone.
    pub fn find(&self, text: &[u8]) -> Option<usize> {
        let may_run_on =
            self.is_distinctive() && self.text.contains(char::is_numeric) && !is_digits(&self.text);
        let is_edge =
            |at: Option<usize>| !at.and_then(|at| text.get(at)).is_some_and(u8::is_ascii_alphanumeric);
        let follows_escape = |at: usize| matches!(text[..at], [.., b'\\', b'n' | b'r' | b't']);
        let starts_anew = |at: usize| may_run_on || is_edge(at.checked_sub(1)) || follows_escape(at);
        self.pattern
            .find_iter(text)
            .find(|found| starts_anew(found.start()) && is_edge(Some(found.end())))
            .map(|found| found.start())
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.find(text.as_bytes()).is_some()
    }
}

/// Whether the answer is an operation code, or is mixed and so has one in it.
pub fn has_code(task: &Task) -> bool {
    let kind = plain_name(&task.field("answer_type").unwrap_or_default());
    kind.contains("operationcode") || kind.contains("mixed")
}

fn gather(truth: &Value, codes: &mut Vec<String>) {
    static WORDS: LazyLock<regex::Regex> =
        LazyLock::new(|| pattern(r"#?\b[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+)*\b"));
    let looks_like_code = |word: &&str| {
        let is_marked = word.contains(|c: char| c.is_numeric() || "#-_".contains(c));
        let starts_in_capitals =
            !word.split(['-', '_']).take(1).any(|head| head.contains(char::is_lowercase));
        let is_label =
            is_marked && starts_in_capitals && word.contains(|c: char| c.is_uppercase() || c == '#');
        word.len() >= DISTINCTIVE_LENGTH
            && (is_label || is_jumbled(word) || word.chars().all(char::is_numeric))
    };
    match truth {
        Value::String(text) => {
            let words = WORDS.find_iter(text).map(|word| word.as_str());
            codes.extend(words.filter(looks_like_code).map(String::from));
        }
        Value::Array(items) => items.iter().for_each(|item| gather(item, codes)),
        Value::Object(keys) => {
            let is_named = |key: &String| plain_name(key) == "operationcode";
            let names_it = keys.keys().any(is_named);
            for (key, value) in keys.iter().filter(|(key, _)| !names_it || is_named(key)) {
                match value.as_str().filter(|text| plain_name(key).ends_with("code") && !text.contains(' ')) {
                    Some(code) => codes.push(code.into()),
                    None => gather(value, codes),
                }
            }
        }
        _ => {}
    }
}

fn loosely_joined(groups: &[&str]) -> String {
    groups.iter().map(|group| regex::escape(group)).collect::<Vec<_>>().join(r"[\s[:punct:]\p{Pd}]?")
}

/// Unlike a word, a date or a serial number, which a site has other reasons to hold.
fn is_random(groups: &[&str]) -> bool {
    groups.concat().len() >= DISTINCTIVE_LENGTH && groups.iter().any(|group| alternations(group) > 0)
}

fn is_jumbled(text: &str) -> bool {
    const FEWEST_ALTERNATIONS: usize = 3;
    alternations(text) >= FEWEST_ALTERNATIONS
}

/// How often a letter and a digit are neighbours.
fn alternations(text: &str) -> usize {
    let is_mixed =
        |pair: &&[u8]| pair.iter().any(u8::is_ascii_digit) && pair.iter().any(u8::is_ascii_alphabetic);
    text.as_bytes().windows(2).filter(is_mixed).count()
}

fn is_digits(text: &str) -> bool {
    !text.contains(char::is_alphabetic)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn candidates(kind: &str, truth: Value) -> Vec<String> {
        let row = json!({"id": "t", "prompt": "", "url": "", "ground_truth": truth, "metadata": {"answer_type": kind}});
        Code::candidates(&serde_json::from_value(row).unwrap()).into_iter().map(|code| code.text).collect()
    }

    #[test]
    fn the_code_is_told_from_the_rest_of_a_truth() {
        assert_eq!(candidates("operation_code", json!("#a1")), ["#a1"]);
        assert_eq!(candidates("operation_code", json!(4821)), ["4821"]);
        assert_eq!(candidates("operation_code", json!("Your code: ORD-7K2M")), ["ORD-7K2M"]);
        assert_eq!(candidates("mixed", json!("ORD-ABCD-EFGH, $1,053.97 on 2026-03-04")), ["ORD-ABCD-EFGH"]);
        assert_eq!(candidates("mixed", json!({"code": "x7", "city": "DENVER", "sum": 3})), ["x7"]);
        assert_eq!(candidates("mixed", json!("Top-rated: a9f3c2e1, 48213377")), ["a9f3c2e1", "48213377"]);
        assert_eq!(candidates("mixed", json!({"operation_code": "x7", "seat": "ROW-14C"})), ["x7"]);
        assert_eq!(candidates("direct_answer", json!("ORD-7K2M")), [""; 0]);
    }

    #[test]
    fn a_code_is_found_as_people_vary_it_but_not_by_chance() {
        for (code, text, is_in) in [
            ("ORD-7K2M-X9QD", "ord7k2mx9qd", true),
            ("ORD-7K2M-X9QD", "prefix + '7K2M-X9QD'", true),
            ("ORD-7K2M-X9QD", "ORD-7K2M-X9QE", false),
            ("#A1B2C3", "'A1B2C3'", true),
            ("BK-20240315", "on 20240315", false),
            ("ORD-EXPRESS", "express delivery", false),
            ("SUB-PREMIUM-2025", "Premium 2025", false),
            ("482913", r"Code:\n482913", true),
            ("4821", "pin = 4821;", true),
            ("4821", "14821 48210", false),
        ] {
            assert_eq!(Code::new(code).unwrap().is_in(text), is_in, "{code} in {text}");
        }
    }
}
