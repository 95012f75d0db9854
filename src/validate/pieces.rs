//! Finds a code that was cut into strings which lie apart in a file, in any order.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::code::Code;
use crate::types::{pattern, plain_name};

/// Short pieces spell anything, given a script with tables of them.
const SHORTEST_PIECE: usize = 2;
const SHORTEST_MEAN_PIECE: usize = 3;

/// Where the first piece stands. `readings` gives what else a string may stand for.
pub fn find(code: &Code, text: &str, readings: impl Fn(&str) -> Vec<String>) -> Option<usize> {
    static STRINGS: LazyLock<Regex> = LazyLock::new(|| pattern(r#"["'`]([A-Za-z0-9#+/=_-]{2,40})["'`]"#));
    // A code of words and numbers may rightly be put together from the visitor's choices.
    if !code.looks_drawn() {
        return None;
    }
    let whole = plain_name(&code.text);
    let mut pieces = HashMap::new();
    for string in STRINGS.captures_iter(text).filter_map(|quoted| quoted.get(1)) {
        for reading in readings(string.as_str()).iter().map(String::as_str).chain([string.as_str()]) {
            let piece = plain_name(reading);
            if piece.len() >= SHORTEST_PIECE && whole.contains(&piece) {
                pieces.entry(piece).or_insert(string.start());
            }
        }
    }
    spell(&whole, &pieces, whole.len() / SHORTEST_MEAN_PIECE)
}

fn spell(text: &str, pieces: &HashMap<String, usize>, most: usize) -> Option<usize> {
    let fewer = most.checked_sub(1)?;
    (1..=text.len()).rev().find_map(|length| {
        let (head, rest) = text.split_at_checked(length)?;
        let at = *pieces.get(head)?;
        (rest.is_empty() || spell(rest, pieces, fewer).is_some()).then_some(at)
    })
}
