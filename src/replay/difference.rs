//! One way in which a replay and its run disagree.

use std::fmt;

/// Where in an attempt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Start,
    Turn(u32),
    End,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// What a page showed or said, which on the real clock may vary by itself.
    Page,
    /// The picture of a page whose text agrees.
    Screenshot,
    /// What the task's check decided.
    Check,
    Verdict,
    /// The run's files contradict each other, or the task's row.
    Record,
}

#[derive(Debug, Clone)]
pub struct Difference {
    pub moment: Moment,
    pub subject: Subject,
    /// A clause, such as "the observation differs".
    pub what: String,
    /// A diff, or other particulars. They hold a page's text as it is.
    pub details: Vec<String>,
}

impl Difference {
    pub fn new(moment: Moment, subject: Subject, what: impl Into<String>, details: Vec<String>) -> Self {
        Self { moment, subject, what: what.into(), details }
    }

    pub fn is_of_a_page(&self) -> bool {
        matches!(self.subject, Subject::Page | Subject::Screenshot)
    }
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start => f.write_str("at the start"),
            Self::Turn(turn) => write!(f, "turn {turn}"),
            Self::End => f.write_str("at the end"),
        }
    }
}
