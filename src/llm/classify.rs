//! What a provider's error or finish reason means, by the table in `replies.yaml`.
//!
//! A reply counts against the agent only where a row says so. Whatever no row knows is retried or leaves the
//! attempt unscored.

use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use regex::Regex;
use serde::Deserialize;

use super::refusal::{Refusal, tidy};
use super::remedy::Need;
use crate::types::pattern;

/// A server that asks for a longer wait has a quota, not a rate limit.
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Meaning {
    // The model's own doing.
    Finished,
    OutOfTokens,
    MalformedCall,
    PromptTooLong,
    Filtered,
    // Cured by asking for less.
    /// The prompt may fit, though not beside `max_tokens`.
    NoRoom,
    /// The same, from a server that gives all the room that is left if `max_tokens` is unset.
    NoRoomUnlessUnset,
    /// One request is more than a whole minute's allowance of tokens.
    OverAllowance,
    TooManyImages,
    TooLarge,
    // Cured by waiting.
    Passing,
    RateLimit,
    // Not cured.
    /// The same request would be refused again; others may not be.
    Rejected,
    Needs(Need),
}

/// Why a reply that came whole has ended.
#[derive(Debug)]
pub struct Finish {
    /// `None` for a reason that the table does not know.
    pub meaning: Option<Meaning>,
    /// Empty where the server gave no reason.
    pub words: String,
}

impl Finish {
    /// A gateway gives the provider's reason beside its own, and Gemini adds one after a colon.
    pub fn new(reasons: &[&str], explanation: &str) -> Self {
        let names =
            || reasons.iter().flat_map(|reason| reason.split([':', ' '])).filter(|name| !name.is_empty());
        let is_named = |known: &String| names().any(|name| name.eq_ignore_ascii_case(known));
        let meaning = match names().next() {
            Some(_) => TABLE.iter().find(|row| row.finish.iter().any(is_named)).map(|row| row.means),
            None => Some(Meaning::Finished),
        };
        Self { meaning, words: tidy(&format!("{} {explanation}", reasons.join(" "))) }
    }

    pub fn is(&self, meaning: Meaning) -> bool {
        self.meaning == Some(meaning)
    }
}

pub fn classify(refusal: &Refusal) -> Meaning {
    let by_status = || match (refusal.status, refusal.should_retry) {
        (None | Some(500..), _) | (_, Some(true)) => Meaning::Passing,
        _ => Meaning::Rejected,
    };
    match row_for(refusal).map_or_else(by_status, |row| row.means) {
        Meaning::Passing | Meaning::RateLimit if refusal.retry_after > Some(LONGEST_WAIT) => {
            Meaning::Needs(Need::Quota)
        }
        Meaning::Passing | Meaning::RateLimit if refusal.should_retry == Some(false) => Meaning::Rejected,
        meaning => meaning,
    }
}

/// The tokens that the refusal's own figures leave for a reply, where `asked` were asked for.
pub fn room_left(refusal: &Refusal, asked: Option<u64>) -> Option<u64> {
    let found = row_for(refusal)?.pattern()?.captures(&refusal.words)?;
    let figure = |name| found.name(name)?.as_str().parse::<u64>().ok();
    let prompt = match figure("prompt") {
        Some(prompt) => prompt,
        None => figure("total")?.checked_sub(figure("output").or(asked)?)?,
    };
    Some(figure("context")?.saturating_sub(prompt))
}

/// The head of `replies.yaml` explains the fields.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Row {
    pub means: Meaning,
    #[serde(default)]
    pub finish: Vec<String>,
    #[serde(default)]
    pub status: Vec<u16>,
    #[serde(default)]
    pub code: Vec<String>,
    pub words: Option<String>,
    #[serde(default)]
    pub refuses: Vec<String>,
    pub waits: Option<bool>,
    #[cfg_attr(not(test), expect(dead_code, reason = "for readers and tests"))]
    pub example: Option<String>,
    #[cfg_attr(not(test), expect(dead_code, reason = "for readers and tests"))]
    pub source: String,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

pub(super) static TABLE: LazyLock<Vec<Row>> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("replies.yaml")).expect("a valid table"));

pub(super) fn row_for(refusal: &Refusal) -> Option<&'static Row> {
    let said = format!("{} {}", refusal.codes.join(" "), refusal.words);
    TABLE.iter().find(|row| {
        row.finish.is_empty()
            && (row.status.is_empty() || refusal.status.is_some_and(|status| row.status.contains(&status)))
            && (row.code.is_empty() || row.code.iter().any(|code| refusal.has_code(code)))
            && (row.refuses.is_empty() || row.refuses.iter().any(|field| refusal.refuses(field)))
            && row.waits.is_none_or(|waits| waits == refusal.retry_after.is_some())
            && row.pattern().is_none_or(|words| words.is_match(&said))
    })
}

impl Row {
    fn pattern(&self) -> Option<&Regex> {
        self.words.as_ref().map(|words| self.compiled.get_or_init(|| pattern(&format!("(?is){words}"))))
    }
}
