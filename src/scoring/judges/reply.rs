//! Reading a judge's reply. One that could be read in two ways is not read at all.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Score;
use crate::llm::{conclusion, json_in_prose};
use crate::types::pattern;

/// Untrusted text between the prompt's marked tags, which weak models repeat.
static ECHOED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)<[a-z]+-[0-9a-f]{12}>.*</[a-z]+-[0-9a-f]{12}>"));
/// The key with a value, or with the reply cut off after it; not the form `"correct": <true or false>`.
static CORRECT_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(?i)(?:^|[^\\])["']correct["']\s*(?::\s*(?:[^\s<b]|$)|$)"#));

const OUTCOME: &str = r"(not[ _-]success(?:ful)?|unsuccessful|failure|failed|success)";
/// What may lead up to a conclusion without making it a condition or another's claim.
const LEAD: &str = r"(?:\w+, |(?:based on|given|considering|in conclusion|in summary)[^,]*, |.*[,;] (?:so|therefore|thus|hence),? )?";
/// `Verdict: SUCCESS`, perhaps with a remark after it.
static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
    let label = r"(?:(?:my|the|final|overall) )*(?:verdict|judge?ment|evaluation|conclusion)";
    pattern(&format!(r"(?i)^{LEAD}{label}(?: is:?| ?[:=–—-]) ?(.*)$"))
});
/// The labels that also head a paragraph of reasoning.
static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(?:\w+ )?(?:evaluation|conclusion)\b"));
/// WebJudge's label, which is too common on web pages to be believed in mid-line.
static STATUS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(?:final )?(?:status|result) ?: ?(.*)$"));
static DECLARED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"(?i)^{OUTCOME}(?:[.!]?$|(?:[.:]| [-–—]) |(?<remark> \(|,? (?:as|because|since) ))"))
});
/// A remark that takes back the outcome before it.
static RETRACTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^(?:but|or|if|unless|only|not really|maybe|perhaps|probably|mostly|in part|part(?:ly|ial(?:ly)?)|(?:long|far) as)\b",
    )
});
static OPEN_NEGATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\bnot(?: a)?$"));
static EMPHASIS: LazyLock<Regex> = LazyLock::new(|| pattern(r#"[*#`"'“”‘’\[\]✅❌✓✔✗✘\x{fe0f}]|\b_+|_+\b"#));
static CLOSING_STATUS: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?i)[.!] status: ?{OUTCOME}\.?$")));
static CAPITALS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:(?i:not[ _-]))?SUCCESS\b|\bUNSUCCESSFUL\b"));
static CONCLUDES: LazyLock<Regex> = LazyLock::new(|| {
    let subject = r"(?:so |thus |therefore |hence )?(?:the task|this|it) (?:is|was|has been)";
    pattern(&format!(r"^(?i:{LEAD}{subject} (?:a |considered |marked as )?)((?:NOT )?SUCCESS)\.?$"))
});
static SCORE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)(?:^|[.!] )(?:final )?score ?: ?(.*)$"));
static ONE_TO_FIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^([1-5])(?: ?/ ?5| out of 5)?(?:\.?$|\. | \(| [-–—] \D|,? (?:as|because|since) )")
});

/// Reads `{"correct": …, "reason": …}`. An object that the judge only quotes from `answer` is no verdict.
pub(super) fn json_verdict(reply: &str, answer: &str) -> Option<Score> {
    let text = conclusion(reply);
    let compact = |text: &str| text.split_whitespace().collect::<String>();

    let mut scores = Vec::new();
    let mut mentions = CORRECT_KEY.find_iter(text).count();
    for (source, object) in json_in_prose(text, |_| true) {
        let Ok(object) = object else { continue };
        let Some(correct) = object.get("correct") else { continue };
        mentions = mentions.checked_sub(1)?;
        if !compact(answer).contains(&compact(source)) {
            let reason = object.get("reason").and_then(Value::as_str).unwrap_or_default().trim().into();
            scores.push(Score { correct: boolean(correct)?, reason });
        }
    }
    // A further mention is a repeated key, a nested verdict, or one that is malformed or cut short.
    unanimous(scores.iter().map(|score| score.correct)).filter(|_| mentions == 0)?;
    scores.pop()
}

fn boolean(value: &Value) -> Option<bool> {
    value.as_bool().or_else(|| value.as_str()?.trim().to_lowercase().parse().ok())
}

/// Reads reasoning with a verdict of success or its opposite. The mere word in the reasoning is none.
pub(super) fn worded_verdict(reply: &str) -> Option<Score> {
    let text = &*ECHOED.replace_all(conclusion(reply).trim_end(), "");
    let lines = plain_lines(text);
    let sentences: Vec<&str> =
        lines.iter().flat_map(|line| line.split_inclusive(". ")).map(str::trim).collect();
    let labelled = |label: &Regex, text: &str| Some(declared(concluded(&label.captures(text)?[1])));

    // A label that hedges its verdict spoils the reply, unless it only heads the reasoning before a plain one.
    let last_plain = sentences.iter().rposition(|sentence| labelled(&LABELLED, sentence).flatten().is_some());
    let hedges = |(place, sentence): (usize, &&str)| {
        let is_reasoning = Some(place) < last_plain && HEADING.is_match(sentence);
        labelled(&LABELLED, sentence) == Some(None) && CAPITALS.is_match(sentence) && !is_reasoning
    };
    if sentences.iter().enumerate().any(hedges) {
        return None;
    }
    let mut votes: Vec<bool> =
        sentences.iter().filter_map(|sentence| labelled(&LABELLED, sentence)?).collect();
    let is_labelled = !votes.is_empty();
    // A success that the reasoning introduces, or goes on from, is the page's.
    let status = |n: usize| {
        let is_quoted = lines.get(n + 1).is_some_and(|next| {
            next.starts_with(char::is_lowercase) || lines[..n].last().is_some_and(|last| last.ends_with(':'))
        });
        labelled(&STATUS, &lines[n])?.filter(|&passed| !(passed && is_quoted))
    };
    votes.extend(
        (0..lines.len()).filter(|&n| n + 1 == lines.len() || (n == 0 && !is_labelled)).filter_map(status),
    );
    if let Some(closing) = lines.last().and_then(|line| CLOSING_STATUS.captures(line)) {
        votes.extend(declared(&closing[1]));
    }
    // With no label, only the first and the last sentence can be a verdict, and only in capitals.
    let is_unlabelled = votes.is_empty();
    for sentence in [sentences.first().filter(|_| is_unlabelled), sentences.last()].into_iter().flatten() {
        let said = concluded(sentence);
        // Without a label, a word that the sentence goes on from may be its subject.
        let goes_on = DECLARED.captures(said).is_some_and(|found| found.name("remark").is_some());
        if !goes_on && (sentences.len() == 1 || CAPITALS.find(said).is_some_and(|word| word.start() == 0)) {
            votes.extend(declared(said));
        }
    }
    if is_unlabelled && !votes.is_empty() {
        votes.extend(
            lines.iter().flat_map(|line| CAPITALS.find_iter(line)).map(|word| word.as_str() == "SUCCESS"),
        );
    } else if !is_labelled {
        votes.extend((0..lines.len()).filter_map(status));
    }
    Some(Score { correct: unanimous(votes)?, reason: text.into() })
}

/// Whether the outcome with which a text begins is success.
fn declared(text: &str) -> Option<bool> {
    let found = DECLARED.captures(text)?;
    (!RETRACTS.is_match(&text[found[0].len()..])).then(|| found[1].eq_ignore_ascii_case("success"))
}

/// The outcome of "So the task is NOT SUCCESS", and any other sentence as it is.
fn concluded(sentence: &str) -> &str {
    CONCLUDES.captures(sentence).and_then(|found| found.get(1)).map_or(sentence, |outcome| outcome.as_str())
}

/// Reads `Score: n`, from 1 to 5.
pub(super) fn rating(reply: &str) -> Option<u8> {
    let lines = plain_lines(conclusion(reply));
    let number = |text: &str| ONE_TO_FIVE.captures(text)?[1].parse::<u8>().ok();
    match lines.as_slice() {
        [only] if number(only).is_some() && only.len() == 1 => number(only),
        _ => unanimous(lines.iter().filter_map(|line| Some(number(&SCORE.captures(line)?[1]))))?,
    }
}

/// The lines without Markdown and quotes. A label or a "not" is joined to what follows it on the next line.
fn plain_lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines() {
        let line = EMPHASIS.replace_all(line, "").replace('：', ":");
        let line = line.trim_start_matches(['-', ' ']).split_whitespace().collect::<Vec<_>>().join(" ");
        let is_label = |last: &str| {
            last.ends_with(':') && [&LABELLED, &STATUS, &SCORE].iter().any(|label| label.is_match(last))
        };
        match lines.last_mut() {
            _ if line.is_empty() => {}
            Some(last) if is_label(last) || (OPEN_NEGATION.is_match(last) && DECLARED.is_match(&line)) => {
                *last = format!("{last} {line}")
            }
            _ => lines.push(line),
        }
    }
    lines
}

fn unanimous<T: PartialEq>(votes: impl IntoIterator<Item = T>) -> Option<T> {
    let mut votes = votes.into_iter();
    let first = votes.next()?;
    votes.all(|vote| vote == first).then_some(first)
}

#[cfg(test)]
mod tests;
