//! Finding an operation code in an answer.
//!
//! No list could hold every way of doubting a code or of writing one. So each test knows the few forms of which
//! it is certain, and says no to all others, which leaves them to the model.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::types::pattern;

/// One code, with no label, second code or unit that a space or a sign would set apart.
static BARE_CODE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^#?[A-Za-z0-9]+(?:[-_][A-Za-z0-9]+)*$"));
/// A shorter one could be a count.
const SHORTEST_CODE: usize = 4;
/// Of a code. A shorter part could be a day or a month.
const SHORTEST_PART: usize = 3;
/// In bytes. It also bounds the search for markup.
const LONGEST_PLAIN_ANSWER: usize = 500;

/// Stands where the code was.
const PLACE: &str = "\0";
/// Markup and quotes that add no meaning, where they come in pairs.
const PAIRS: [(&str, &str); 15] = [
    ("```", "```"),
    ("`", "`"),
    ("**", "**"),
    ("*", "*"),
    ("_", "_"),
    ("\"", "\""),
    ("'", "'"),
    ("“", "”"),
    ("「", "」"),
    ("(", ")"),
    ("{", "}"),
    ("<b>", "</b>"),
    ("<strong>", "</strong>"),
    ("<code>", "</code>"),
    ("<h1>", "</h1>"),
];
/// Words that present a code or report success. None of them can deny, hedge, bound or date it.
const PLAIN_WORDS: &str = "the|your|my|its|it|this|here|i|and|with|final|answer|result|\
    code|number|id|reference|confirmation|operation|order|booking|reservation|ticket|transaction|tracking|\
    payment|purchase|request|application|form|task|\
    done|success|successful|successfully|complete|completed|confirmed|placed|submitted|booked|created|\
    received|got|thanks|код";
/// They count only after another word or the code, as one in front would ask a question.
const PLAIN_VERBS: &str = "is|was|has been|has|have";
/// The same for scripts that put no space around the code.
const PLAIN_UNSPACED: &str = "您的|你的|确认|订单|操作|代码|编号|码|号|是|为|確認|注文|コード|番号|は|です|확인|코드는|입니다|[。，：！]";

static PLAIN_ANSWER: LazyLock<Regex> = LazyLock::new(|| {
    let verb = format!("(?: (?:{PLAIN_VERBS}))?");
    let (word, gap) = (format!("(?:{PLAIN_WORDS}){verb}"), r"[.,;:!]?\s+");
    let before = format!(r"(?:{word}(?:{gap}|:)|(?:{PLAIN_UNSPACED}):?\s*)*#?");
    let after = format!(r"{verb}(?:{gap}{word}|{PLAIN_UNSPACED})*[.!]?");
    pattern(&format!(r"(?i)^{before}\x00{after}$"))
});
/// Capitals right after the code could be its next group.
static RUNS_ON: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x00 +\p{Lu}"));

/// A group that a right answer may write otherwise or leave out: a quantity, a year or a placeholder.
static REWORDABLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[0-9]+(?:[A-Z]?[a-z]+|[A-Z]{1,3})|(?:19|20)[0-9]{2}|[Xx]+)$"));
/// Digits in words or in another script.
static OTHER_DIGITS: LazyLock<Regex> = LazyLock::new(|| {
    let words = "zero|one|two|three|four|five|six|seven|eight|nine|hundred|thousand";
    pattern(&format!(r"(?i)\b(?:{words})\b|[\p{{N}}--0-9]|[零一二三四五六七八九十百千万]{{2}}"))
});
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"</?[a-zA-Z][^<>]*>|&#?\w+;"));

/// The answer gives the code once, exactly, and says nothing else but that this is the code.
pub(super) fn is_plainly_given(code: &str, answer: &str) -> bool {
    if !is_code(code) || answer.len() > LONGEST_PLAIN_ANSWER || answer.contains(PLACE) {
        return false;
    }
    let marked = answer.replace(code, PLACE);
    // Before a digit, a dash may be a minus.
    let listed = marked.strip_prefix("- ").filter(|_| !code.starts_with(char::is_numeric));
    let plain = PAIRS.into_iter().fold(listed.unwrap_or(&marked).to_owned(), without_pair);
    PLAIN_ANSWER.is_match(plain.trim()) && !RUNS_ON.is_match(&plain)
}

/// The answer lacks a part of the code that no right answer could lack, whatever its case, punctuation and markup.
pub(super) fn is_absent(code: &str, answer: &str) -> bool {
    if !is_code(code) || OTHER_DIGITS.is_match(answer) {
        return false;
    }
    let texts = [skeleton(answer), skeleton(&TAG.replace_all(answer, ""))];
    telling_parts(code).any(|part| texts.iter().all(|text| !text.contains(&skeleton(part))))
}

/// A word such as `APPROVED` or `sold-out` is none: other words can say the same.
fn is_code(truth: &str) -> bool {
    let is_capital_groups = truth.contains('-') && !truth.contains(char::is_lowercase);
    truth.len() >= SHORTEST_CODE && BARE_CODE.is_match(truth) && (has_digit(truth) || is_capital_groups)
}

/// The parts of a code that set it apart. Letters in front of them may be a mere label.
fn telling_parts(code: &str) -> impl Iterator<Item = &str> {
    let code = code.trim_start_matches('#');
    let groups = code.split(['-', '_']).enumerate().filter(|(_, group)| !REWORDABLE.is_match(group));
    groups.filter_map(move |(place, group)| {
        let is_long = |part: &&str| part.len() >= SHORTEST_PART;
        let part = match place {
            // As a number, `007` is also 7, and `1000000` also 1e6.
            0 if code.chars().all(char::is_numeric) => group.trim_matches('0'),
            0 => Some(group.trim_start_matches(char::is_alphabetic)).filter(is_long).unwrap_or(group),
            _ => group,
        };
        // Letters alone are a word, as in `ORDER-NUMBER-4821`, unless they are capitals that end the code.
        let is_word = place == 0 || part.contains(char::is_lowercase) || !code.ends_with(part);
        Some(part).filter(|part| is_long(part) && (has_digit(part) || !is_word))
    })
}

fn without_pair(mut text: String, (open, close): (&str, &str)) -> String {
    while let Some((before, rest)) = text.split_once(open)
        && let Some((inside, after)) = rest.split_once(close).filter(|(inside, _)| !inside.is_empty())
    {
        text = [before, inside, after].concat();
    }
    text
}

fn has_digit(text: &str) -> bool {
    text.contains(char::is_numeric)
}

/// Only the letters and digits, in one case and one width, and without accents.
fn skeleton(text: &str) -> String {
    text.nfkd().flat_map(char::to_uppercase).filter(|c| c.is_alphanumeric()).collect()
}
