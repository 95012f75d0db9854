use serde::{Deserialize, Serialize};

use super::{PointTally, Usage};

/// Why a completed attempt came to an end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FinishReason {
    Terminated,
    MaxSteps,
    ContextOverflow,
    ContentFilter,
    Timeout,
    /// The task's own `done` said that it was over.
    Done,
    /// A client of the episode server began another episode in its place.
    Abandoned,
}

impl FinishReason {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Terminated => "terminated",
            Self::MaxSteps => "max_steps",
            Self::ContextOverflow => "context_overflow",
            Self::ContentFilter => "content_filter",
            Self::Timeout => "timeout",
            Self::Done => "done",
            Self::Abandoned => "abandoned",
        }
    }
}

/// The cause of an infrastructure error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCause {
    Provider,
    Browser,
    Site,
    Command,
    /// The task's `check` or `done`.
    Check,
    /// An outside client left, or fell silent, while its episode was open.
    Client,
}

impl ErrorCause {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Provider => "provider",
            Self::Browser => "browser",
            Self::Site => "site",
            Self::Command => "command",
            Self::Check => "check",
            Self::Client => "client",
        }
    }
}

/// How an agent left its task.
#[derive(Debug, Clone, PartialEq)]
pub struct Ending {
    pub reason: FinishReason,
    /// Empty unless the agent terminated.
    pub answer: String,
    /// The agent's own claim.
    pub success: bool,
    /// It did not say, and `success` only follows from its having answered.
    pub is_assumed: bool,
}

impl Ending {
    pub fn answered(answer: impl Into<String>, success: bool) -> Self {
        Self { reason: FinishReason::Terminated, answer: answer.into(), success, is_assumed: false }
    }

    pub fn assumed(answer: String) -> Self {
        Self { is_assumed: true, ..Self::answered(&answer, !answer.is_empty()) }
    }

    pub fn cut_short(reason: FinishReason) -> Self {
        Self { reason, answer: String::new(), success: false, is_assumed: false }
    }
}

/// A picture, font or other file that a page asked an outside host for, and went without.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LostResource {
    pub url: String,
    pub reason: String,
}

/// An agent's own note on one of its turns.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub step: u32,
    pub timestamp: String,
    pub observation: String,
    pub reasoning: String,
    pub action: String,
    /// With `tool_calls`, what the Python harness keeps of a reply where its agent takes no notes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_calls: Option<Vec<String>>,
}

/// What one model used in one role of an agent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RoleUsage {
    pub role: String,
    pub model: String,
    pub calls: u32,
    pub seconds: f64,
    pub usage: Usage,
}

/// How long an attempt's turns waited for each. Retries and the start page are in neither.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct TimeSplit {
    pub model_seconds: f64,
    pub browser_seconds: f64,
}

/// How much lies within any of these spans, each given by its start and its end.
pub fn covered(mut spans: Vec<(u64, u64)>) -> u64 {
    spans.sort_unstable();
    let add = |(sum, until): (u64, u64), (start, end): (u64, u64)| {
        (sum + end.saturating_sub(start.max(until)), until.max(end))
    };
    spans.into_iter().fold((0, 0), add).0
}

/// What an attempt did and used, however it ended.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct AttemptTotals {
    pub turns: u32,
    pub actions: u32,
    pub steps: Vec<Step>,
    pub by_role: Vec<RoleUsage>,
    /// Model calls that were sent again after a provider's fault.
    pub call_retries: u32,
    pub pointing: Option<PointTally>,
}

impl AttemptTotals {
    pub fn usage(&self) -> Usage {
        self.by_role.iter().map(|role| role.usage).sum()
    }
}
