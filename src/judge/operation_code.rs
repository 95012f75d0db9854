//! Finding an operation code in an answer. Each test may say no when unsure, but never yes.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::types::pattern;

/// Scripts whose words run into what follows, so that a letter beside a code is no part of it.
const UNSPACED: &str =
    r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}";
const SHORTEST_CODE: usize = 4;
/// A shorter number is more likely a year, a price or a count.
const SHORTEST_NUMERIC_CODE: usize = 6;

/// Letters and digits, with the dashes and other marks that join them into one code or number.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let letters = format!(r"[\p{{L}}\p{{N}}\p{{M}}--[{UNSPACED}]]+");
    pattern(&format!(r"{letters}(?:(?:[\p{{Pd}}\p{{Cf}}−_./\\+#@~*--—]+|[:,]\d){letters}|[:,]\d)*"))
});
/// `21st`, `10am`, `500ml`, `3-day`.
static QUANTITY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\d{1,4}(?:[.:,]\d+)?(?:[a-z]{1,3}|AM|PM|[KMGT]B|-[a-z]+)$"));
/// Stands where the code was, for [`DOUBT`].
const PLACE: &str = " \0 ";
/// Words with which an agent that claims success may still disown the code. Most count only beside it, as
/// elsewhere they are about the task: "I did not add insurance", "rolled back the failed release".
static DOUBT: LazyLock<Regex> = LazyLock::new(|| {
    let (not, word) = (r"(?:\bnot|cannot|n['’]t|\bnever)", r"[a-z'’]+");
    let bad = r"\b(?:fail[a-z]*|invalid|incorrect|wrong|rejected|example|maybe|perhaps|might|either)\b";
    let (in_sentence, in_clause) = (r"[^a-z.!?;\n]", r"[^a-z.!?;\n,:()]");
    let doubts = [
        format!(r"{bad}(?:{in_sentence}+{word}){{0,3}}{in_sentence}*\x00"),
        format!(r"\x00(?:{in_sentence}+{word}){{0,4}}{in_sentence}+{bad}"),
        format!(r"{not}(?:{in_clause}+{word}){{0,3}}{in_clause}*\x00"),
        format!(r"\x00{in_clause}*(?:is|was|did|does|may|could) ?{not}"),
        format!(r"(?:{not}|unable to|failed to)(?: able to)? (?:finish|complete)|\b(?:I|task) failed\b"),
        r"\b(?:decoy|guess)|不是|失败|无法|未能|错误".into(),
    ];
    pattern(&format!("(?i){}", doubts.join("|")))
});
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"</?[a-zA-Z][^<>]*>|&#?\w+;"));

/// The answer lacks the code, even with letter case, punctuation and markup ignored.
pub(super) fn is_absent(code: &str, answer: &str) -> bool {
    let texts = [skeleton(answer), skeleton(&TAG.replace_all(answer, ""))];
    let holds = |part: &str| {
        let part = skeleton(part);
        texts.iter().any(|text| text.contains(&part))
    };
    // A truth may be a sentence around the code. One that is only groups, as `AB12 CD34`, is all code.
    let words = || code.split_whitespace();
    let is_sentence = words().any(|word| !has_digit(word) && !is_capitals(word));
    let mut inner = words().filter(|word| is_sentence && word.len() >= SHORTEST_CODE && has_digit(word));
    !holds(code) && !inner.any(holds)
}

/// The answer has the whole code, exactly, and nothing that could be a rival or a retraction.
pub(super) fn stands_alone(code: &str, answer: &str) -> bool {
    // A code that looks like any other word cannot be told from its rivals.
    let is_distinct = has_digit(code) || is_capitals(code) || groups(code) > 1;
    let tokens: Vec<_> = TOKEN.find_iter(answer).map(|token| token.range()).collect();
    let is_inside_token = |at: usize| {
        tokens.get(tokens.partition_point(|token| token.end <= at)).is_some_and(|token| token.start < at)
    };
    let is_whole = |(start, _): (usize, &str)| {
        let end = start + code.len();
        let before = &answer[..start];
        let follows_label = before.strip_suffix(':').is_some_and(|label| label.ends_with(char::is_lowercase));
        (follows_label || !is_inside_token(start))
            && !is_inside_token(end)
            && !runs_on(before, code, &answer[end..])
    };
    let rest = answer.replace(code, PLACE);
    is_distinct
        && answer.contains(code)
        && answer.match_indices(code).all(is_whole)
        && !DOUBT.is_match(&rest)
        && !TOKEN.find_iter(&rest).any(|token| is_rival(token.as_str(), code))
}

/// Whether the code may go on past a sign, a space or a letter of its own script.
fn runs_on(before: &str, code: &str, after: &str) -> bool {
    let word = |text: &str| TOKEN.find(text).filter(|token| token.start() == 0).map(|token| token.len());
    let is_group = |text: &str| {
        let Some((group, rest)) = word(text).map(|end| text.split_at(end)) else { return false };
        // As in "I have booked" or "2 tickets".
        let opens_phrase =
            rest.strip_prefix([' ', '\'', '’']).is_some_and(|rest| rest.starts_with(char::is_lowercase));
        let is_like_code = code.contains(' ') || (is_number(code) && is_number(group));
        (is_capitals(group) || has_digit(group)) && (is_like_code || !opens_phrase)
    };
    let is_unspaced = |c: char| c.is_alphanumeric() && word(c.encode_utf8(&mut [0; 4])).is_none();
    before.ends_with(['-', '−'])
        || after.starts_with('-')
        || after.strip_prefix([' ', '—']).is_some_and(is_group)
        || (code.starts_with(char::is_numeric)
            && before.strip_suffix([' ', '—']).is_some_and(|before| before.ends_with(char::is_numeric)))
        || (code.starts_with(is_unspaced) && before.ends_with(char::is_alphanumeric))
        || (code.ends_with(is_unspaced) && after.starts_with(char::is_alphanumeric))
}

fn is_rival(token: &str, code: &str) -> bool {
    let code = code.trim_matches(|c: char| !c.is_alphanumeric());
    let length = token.chars().count();
    let shape =
        |text: &str| text.chars().map(|c| if c.is_alphanumeric() { 'x' } else { c }).collect::<String>();
    let prefix = |text: &str| text.split_once(['-', '_']).map(|(prefix, _)| prefix.to_lowercase());
    // One digit more or less is a slip of the same code.
    let shortest_number = SHORTEST_NUMERIC_CODE.min(if is_number(code) {
        code.chars().count().saturating_sub(1)
    } else {
        usize::MAX
    });

    let is_mixed = has_digit(token) && token.contains(char::is_alphabetic) && !QUANTITY.is_match(token);
    let is_capital_code = is_capitals(token) && (prefix(token).is_some() || !has_digit(code));
    ((is_mixed || is_capital_code) && length >= SHORTEST_CODE)
        || (is_number(token) && length >= shortest_number)
        || (!has_digit(code) && !is_capitals(code) && groups(token) > 1)
        || (shape(token) == shape(code) && (has_digit(token) || is_capitals(token)))
        || (prefix(token).is_some() && prefix(token) == prefix(code))
}

/// How many runs of letters and digits its dashes and underscores join.
fn groups(text: &str) -> usize {
    text.split(['-', '_']).filter(|group| group.contains(char::is_alphanumeric)).count()
}

fn is_number(text: &str) -> bool {
    text.chars().all(char::is_numeric)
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
