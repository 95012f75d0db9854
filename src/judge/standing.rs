//! Where attempts stand, from what is stored.

use std::fmt;

use super::rules;
use crate::store::{Attempt, Outcome};
use crate::types::{Method, Status, Task, Verdict};

/// What an attempt counts as that the provider, browser, site or command broke.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Errors {
    /// Neither right nor wrong: accuracy is a range until they have run again
    #[default]
    Unresolved,
    /// Wrong, as the Python harness counts them
    Wrong,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Scoring {
    /// Whose verdicts count; `None` takes each attempt's latest.
    pub method: Option<Method>,
    pub errors: Errors,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Standing {
    pub status: Status,
    /// `None` where unresolved, and for an error that counts as wrong.
    pub verdict: Option<Verdict>,
    /// The verdict's reason, or why there is none.
    pub reason: String,
}

impl Standing {
    pub(super) fn judged(verdict: Verdict) -> Self {
        let status = if verdict.correct { Status::Correct } else { Status::Wrong };
        Self { status, reason: verdict.reason.clone(), verdict: Some(verdict) }
    }

    pub(super) fn unjudged(reason: impl Into<String>) -> Self {
        Self { status: Status::Unjudged, verdict: None, reason: reason.into() }
    }
}

/// Calls no model and writes nothing. A verdict on another answer or ground truth does not count.
pub fn standing(task: &Task, attempt: &Attempt, scoring: Scoring) -> Standing {
    let without_verdict = |status, reason| Standing { status, verdict: None, reason };
    let error = if scoring.errors == Errors::Wrong { Status::Wrong } else { Status::Error };
    match &attempt.outcome {
        Outcome::Result(result) => {
            let counts = |verdict: &&Verdict| scoring.method.is_none_or(|method| verdict.method == method);
            let stored = attempt.verdicts(task).find(counts);
            let method = stored.map(|verdict| verdict.method).or(scoring.method);
            let verdict = rules::forfeit(task, result, method.unwrap_or_else(|| own_method(task)));
            verdict.or_else(|| stored.cloned()).map_or_else(
                || Standing::unjudged("there is no verdict on this answer yet"),
                Standing::judged,
            )
        }
        Outcome::Error(broken) => {
            without_verdict(error, format!("{} error: {}", broken.cause.as_str(), broken.message))
        }
        Outcome::ForeignError(message) => without_verdict(error, message.clone()),
        // Not an error, which could count as wrong: the answer may well have been right.
        Outcome::Damaged(cause) => Standing::unjudged(cause),
        Outcome::Missing => without_verdict(Status::Missing, "the attempt has no result".into()),
    }
}

/// How a model judges the task when the user names no method.
pub(super) fn own_method(task: &Task) -> Method {
    use crate::types::Benchmark;
    match task.benchmark {
        _ if rules::truth(task).is_some() => Method::Model,
        Benchmark::Webforge => Method::Model,
        Benchmark::Webvoyager => Method::Screenshots,
        Benchmark::OnlineMind2web => Method::Webjudge,
    }
}

/// Attempts by status. Collect it from statuses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
pub struct Counts {
    pub correct: usize,
    pub wrong: usize,
    pub error: usize,
    pub unjudged: usize,
    pub missing: usize,
}

impl Counts {
    pub fn add(&mut self, status: Status) {
        *match status {
            Status::Correct => &mut self.correct,
            Status::Wrong => &mut self.wrong,
            Status::Error => &mut self.error,
            Status::Unjudged => &mut self.unjudged,
            Status::Missing => &mut self.missing,
        } += 1;
    }

    pub fn unresolved(&self) -> usize {
        self.error + self.unjudged + self.missing
    }

    pub fn total(&self) -> usize {
        self.correct + self.wrong + self.unresolved()
    }

    /// `None` of no attempts.
    pub fn accuracy(&self) -> Option<Accuracy> {
        let share = |count: usize| count as f64 / self.total() as f64;
        (self.total() > 0)
            .then(|| Accuracy { low: share(self.correct), high: share(self.correct + self.unresolved()) })
    }
}

impl FromIterator<Status> for Counts {
    fn from_iter<I: IntoIterator<Item = Status>>(statuses: I) -> Self {
        let mut counts = Self::default();
        statuses.into_iter().for_each(|status| counts.add(status));
        counts
    }
}

/// Shares of 1: if every unresolved attempt is wrong, and if every one is right.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Accuracy {
    pub low: f64,
    pub high: f64,
}

impl fmt::Display for Accuracy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}%", 100.0 * self.low)?;
        if self.high > self.low { write!(f, " to {:.1}%", 100.0 * self.high) } else { Ok(()) }
    }
}
