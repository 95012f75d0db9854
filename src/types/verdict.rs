use serde::{Deserialize, Serialize};

/// How a verdict was reached.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Rules,
    Model,
}

/// The judge's word on one attempt. Only an unambiguous one exists: an outage leaves none.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub correct: bool,
    pub reason: String,
    pub method: Method,
    pub model: Option<String>,
    /// A hash of what was judged. The verdict holds only while it matches.
    pub judged: String,
}

/// Where an attempt stands. While any is unresolved, accuracy is a range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Correct,
    Wrong,
    Error,
    Unjudged,
    Missing,
}

impl Status {
    pub fn is_resolved(self) -> bool {
        matches!(self, Self::Correct | Self::Wrong)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Correct => "correct",
            Self::Wrong => "wrong",
            Self::Error => "error",
            Self::Unjudged => "unjudged",
            Self::Missing => "missing",
        }
    }
}
