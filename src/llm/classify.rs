//! What a provider's error or finish reason means, by the table in `replies.yaml`.
//!
//! A reply counts against the agent only where a row says so. Whatever no row knows is retried or leaves the
//! attempt unscored.

use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use regex::Regex;
use serde::Deserialize;

use super::api_error::{ApiError, tidy};
use super::fatal::FatalCause;
use crate::types::pattern;

/// A server that asks for a longer wait has a quota, not a rate limit.
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReplyClass {
    // The model's own doing.
    Finished,
    OutOfTokens,
    MalformedCall,
    PromptTooLong,
    Filtered,
    // Fixed by asking for less.
    /// The prompt may fit, though not beside `max_tokens`.
    NoRoom,
    /// The same, from a server that gives all the room that is left if `max_tokens` is unset.
    NoRoomUnlessUnset,
    /// One request is more than a whole minute's allowance of tokens.
    OverAllowance,
    TooManyImages,
    TooLarge,
    // Fixed by waiting.
    Transient,
    RateLimit,
    // Not fixed.
    /// The same request would be refused again; others may not be.
    Rejected,
    Needs(FatalCause),
}

/// Why a reply that came whole has ended.
#[derive(Debug)]
pub struct ProviderFinish {
    /// `None` for a reason that the table does not know.
    pub meaning: Option<ReplyClass>,
    /// Empty where the server gave no reason.
    pub words: String,
}

impl ProviderFinish {
    /// A gateway gives the provider's reason beside its own, and Gemini adds one after a colon.
    pub fn new(reasons: &[&str], explanation: &str) -> Self {
        let names =
            || reasons.iter().flat_map(|reason| reason.split([':', ' '])).filter(|name| !name.is_empty());
        let is_named = |known: &String| names().any(|name| name.eq_ignore_ascii_case(known));
        let meaning = match names().next() {
            Some(_) => TABLE.iter().find(|row| row.finish.iter().any(is_named)).map(|row| row.means),
            None => Some(ReplyClass::Finished),
        };
        Self { meaning, words: tidy(&format!("{} {explanation}", reasons.join(" "))) }
    }

    pub fn is(&self, meaning: ReplyClass) -> bool {
        self.meaning == Some(meaning)
    }
}

pub fn classify(api_error: &ApiError) -> ReplyClass {
    let by_status = || match (api_error.status, api_error.should_retry) {
        (None | Some(500..), _) | (_, Some(true)) => ReplyClass::Transient,
        _ => ReplyClass::Rejected,
    };
    match row_for(api_error).map_or_else(by_status, |row| row.means) {
        ReplyClass::Transient | ReplyClass::RateLimit if api_error.retry_after > Some(LONGEST_WAIT) => {
            ReplyClass::Needs(FatalCause::Quota)
        }
        ReplyClass::Transient | ReplyClass::RateLimit if api_error.should_retry == Some(false) => {
            ReplyClass::Rejected
        }
        meaning => meaning,
    }
}

/// The tokens that the error's own figures leave for a reply, where `asked` were asked for.
pub fn tokens_left(api_error: &ApiError, asked: Option<u64>) -> Option<u64> {
    let found = row_for(api_error)?.pattern()?.captures(&api_error.words)?;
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
pub(super) struct ClassifierRule {
    pub means: ReplyClass,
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

pub(super) static TABLE: LazyLock<Vec<ClassifierRule>> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("replies.yaml")).expect("a valid table"));

pub(super) fn row_for(api_error: &ApiError) -> Option<&'static ClassifierRule> {
    let said = format!("{} {}", api_error.codes.join(" "), api_error.words);
    TABLE.iter().find(|row| {
        row.finish.is_empty()
            && (row.status.is_empty() || api_error.status.is_some_and(|status| row.status.contains(&status)))
            && (row.code.is_empty() || row.code.iter().any(|code| api_error.has_code(code)))
            && (row.refuses.is_empty() || row.refuses.iter().any(|field| api_error.refuses(field)))
            && row.waits.is_none_or(|waits| waits == api_error.retry_after.is_some())
            && row.pattern().is_none_or(|words| words.is_match(&said))
    })
}

impl ClassifierRule {
    fn pattern(&self) -> Option<&Regex> {
        self.words.as_ref().map(|words| self.compiled.get_or_init(|| pattern(&format!("(?is){words}"))))
    }
}
