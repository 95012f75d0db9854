//! Finding an operation code in an answer. Each test may say no when unsure, but never yes.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::pattern;

/// Scripts whose words run into what follows, so that a letter beside a code is no part of it.
const UNSPACED: &str =
    r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}";
const SHORTEST_CODE: usize = 4;
/// A shorter number is more likely a year, a price or a count.
const SHORTEST_NUMERIC_CODE: usize = 6;

/// Letters and digits, with the dashes and other marks that join them into one code or number.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let letters = format!(r"[\p{{L}}\p{{N}}\p{{M}}--[{UNSPACED}]]+");
    pattern(&format!(r"{letters}(?:(?:[\p{{Pd}}\p{{Cf}}−_./\\+#@~*]+|[:,]\d){letters}|[:,]\d)*"))
});
/// `21st`, `10am`, `500ml`, `3-day`.
static QUANTITY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\d{1,4}(?:[.:,]\d+)?(?:[a-z]{1,3}|AM|PM|[KMGT]B|-[a-z]+)$"));
/// Words with which an agent that claims success may still disown the code.
static DOUBT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(?:not|never|cannot|unable|fail\w*|invalid|incorrect|wrong|decoy|guess\w*|for example|maybe|",
        r"perhaps|might|either)\b|n['’]t\b|不是|失败|无法|未能|错误"
    ))
});
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"</?[a-zA-Z][^<>]*>|&#?\w+;"));

/// The answer lacks the code, even with letter case, punctuation and markup ignored.
pub(super) fn is_absent(code: &str, answer: &str) -> bool {
    let texts = [skeleton(answer), skeleton(&TAG.replace_all(answer, ""))];
    let holds = |part: &str| {
        let part = skeleton(part);
        texts.iter().any(|text| text.contains(&part))
    };
    // A truth may be a sentence around the code.
    let mut inner = code.split_whitespace().filter(|word| word.len() >= SHORTEST_CODE && has_digit(word));
    !holds(code) && !inner.any(holds)
}

/// The answer has the whole code, exactly, and nothing that could be a rival or a retraction.
pub(super) fn stands_alone(code: &str, answer: &str) -> bool {
    // A code that looks like any other word cannot be told from its rivals.
    let is_distinct = has_digit(code) || is_capitals(code);
    let tokens: Vec<_> = TOKEN.find_iter(answer).map(|token| token.range()).collect();
    let is_inside_token = |at: usize| {
        tokens.get(tokens.partition_point(|token| token.end <= at)).is_some_and(|token| token.start < at)
    };
    let is_whole = |(start, _): (usize, &str)| {
        let end = start + code.len();
        !is_inside_token(start) && !is_inside_token(end) && !runs_on(&answer[..start], code, &answer[end..])
    };
    let rest = answer.replace(code, " ");
    is_distinct
        && answer.contains(code)
        && answer.match_indices(code).all(is_whole)
        && !DOUBT.is_match(&rest)
        && !TOKEN.find_iter(&rest).any(|token| is_rival(token.as_str(), code))
}

/// Whether the code may go on past a sign, a space or a letter of its own script.
fn runs_on(before: &str, code: &str, after: &str) -> bool {
    let word = |text: &str| TOKEN.find(text).filter(|token| token.start() == 0).map(|token| token.len());
    let is_group =
        |text: &str| word(text).is_some_and(|end| is_capitals(&text[..end]) || has_digit(&text[..end]));
    let is_unspaced = |c: char| c.is_alphanumeric() && word(c.encode_utf8(&mut [0; 4])).is_none();
    before.ends_with(['-', '−'])
        || after.starts_with('-')
        || after.strip_prefix(' ').is_some_and(is_group)
        || (code.starts_with(char::is_numeric)
            && before.strip_suffix(' ').is_some_and(|before| before.ends_with(char::is_numeric)))
        || (code.starts_with(is_unspaced) && before.ends_with(char::is_alphanumeric))
        || (code.ends_with(is_unspaced) && after.starts_with(char::is_alphanumeric))
}

fn is_rival(token: &str, code: &str) -> bool {
    let code = code.trim_matches(|c: char| !c.is_alphanumeric());
    let length = token.chars().count();
    let shape =
        |text: &str| text.chars().map(|c| if c.is_alphanumeric() { 'x' } else { c }).collect::<String>();
    let prefix = |text: &str| text.split_once(['-', '_']).map(|(prefix, _)| prefix.to_lowercase());
    let is_number = |text: &str| text.chars().all(char::is_numeric);

    let is_mixed = has_digit(token) && token.contains(char::is_alphabetic) && !QUANTITY.is_match(token);
    let is_capital_code = is_capitals(token) && (prefix(token).is_some() || !has_digit(code));
    ((is_mixed || is_capital_code) && length >= SHORTEST_CODE)
        || (is_number(token) && (length >= SHORTEST_NUMERIC_CODE || is_number(code)))
        || (shape(token) == shape(code) && (has_digit(token) || is_capitals(token)))
        || (prefix(token).is_some() && prefix(token) == prefix(code))
}

fn has_digit(text: &str) -> bool {
    text.contains(char::is_numeric)
}

fn is_capitals(text: &str) -> bool {
    text.contains(char::is_uppercase) && !text.contains(char::is_lowercase)
}

/// Only the letters and digits, of any script, in one case and one width.
fn skeleton(text: &str) -> String {
    text.nfkc()
        .flat_map(char::to_lowercase)
        .flat_map(char::to_uppercase)
        .filter(|c| c.is_alphanumeric())
        .collect()
}
