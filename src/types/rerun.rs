use serde::{Deserialize, Serialize};

/// Why a completed attempt was run again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum RerunReason {
    /// The wrong attempts. Their first results still count, and reports add the best of two
    Wrong,
    /// Those that ran out of time, perhaps with a higher limit. The new results count
    Timeout,
    /// Its result was deleted or damaged.
    #[value(skip)]
    Deleted,
}

impl RerunReason {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Wrong => "wrong",
            Self::Timeout => "timeout",
            Self::Deleted => "deleted",
        }
    }

    /// Whether the new result takes the old one's place in the score. A second chance for failures alone can only
    /// raise a score, whereas a time limit is the harness's choice.
    pub fn counts(self) -> bool {
        self == Self::Timeout
    }
}

/// Which further result of an attempt this is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rerun {
    /// From 1. Only a byte, since a damaged number would make up as many lost results.
    pub number: u8,
    pub reason: RerunReason,
}
