//! An attempt's status, from what is stored. `judge` and `report` both read it here, so they cannot disagree.

use super::scorer::method_for;
use super::{Evidence, check, judges, rules};
use crate::store::{Attempt, AttemptOutcome, Run, ScoringSettings};
use crate::types::{Method, MethodChoice, Status, Task, Verdict};

/// What an attempt counts as that ended in an infrastructure error.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ErrorPolicy {
    /// Neither right nor wrong: accuracy is a range until they have run again
    #[default]
    Unresolved,
    /// Wrong, as the Python harness counts them
    Wrong,
}

/// Which verdicts count.
#[derive(Debug, Clone, Default)]
pub struct Scoring {
    /// `None` in a folder that records none. Each attempt's latest verdict then counts.
    pub settings: Option<ScoringSettings>,
    /// Count this method's verdicts in place of the recorded method's.
    pub only: Option<Method>,
    pub errors: ErrorPolicy,
}

#[derive(Debug, Clone, PartialEq)]
pub struct AttemptStatus {
    pub status: Status,
    /// `None` where unresolved, and for an error that counts as wrong.
    pub verdict: Option<Verdict>,
    /// The verdict's reason, or why there is none.
    pub reason: String,
}

impl AttemptStatus {
    fn of(verdict: Verdict) -> Self {
        Self { status: verdict.status(), reason: verdict.reason.clone(), verdict: Some(verdict) }
    }
}

impl Scoring {
    /// As the run records it.
    pub fn of(run: &Run) -> Self {
        Self { settings: run.scoring.clone(), ..Self::default() }
    }

    /// Calls no model and writes nothing. A verdict on another answer or ground truth does not count.
    pub fn status(&self, task: &Task, attempt: &Attempt) -> AttemptStatus {
        attempt.label(task).cloned().map_or_else(|| self.unlabelled_status(task, attempt), AttemptStatus::of)
    }

    /// The status that the attempt would have if nobody had labelled it.
    pub fn unlabelled_status(&self, task: &Task, attempt: &Attempt) -> AttemptStatus {
        let error = if self.errors == ErrorPolicy::Wrong { Status::Wrong } else { Status::Error };
        let (status, reason) = match &attempt.outcome {
            AttemptOutcome::Result(result) => match self.verdict(task, Evidence { attempt, result }) {
                Some(verdict) => return AttemptStatus::of(verdict),
                None => (Status::Unjudged, why_unjudged(task, attempt).into()),
            },
            AttemptOutcome::Error(failed) => {
                (error, format!("{} error: {}", failed.cause.as_str(), failed.message))
            }
            AttemptOutcome::ForeignError(message) => (error, message.clone()),
            // Not an error, which could count as wrong: the answer may well have been right.
            AttemptOutcome::Damaged(cause) | AttemptOutcome::Unreadable(cause) => {
                (Status::Unjudged, cause.clone())
            }
            AttemptOutcome::Lost => match attempt.verdicts(task).find(|it| it.method != Method::Label) {
                Some(latest) => return AttemptStatus::of(latest.clone()),
                None => (Status::Unjudged, "the result that counts was deleted; label or exclude it".into()),
            },
            AttemptOutcome::Missing => (Status::Missing, "the attempt has no result".into()),
        };
        AttemptStatus { status, verdict: None, reason }
    }

    fn verdict(&self, task: &Task, evidence: Evidence<'_>) -> Option<Verdict> {
        let latest = || latest_verdict(task, evidence, self.only);
        let Some(settings) = &self.settings else {
            return check::verdict(task, evidence.result).or_else(latest);
        };
        let choice = self.only.map_or(settings.method, MethodChoice::Only);
        let by_judge = || judges_verdict(task, evidence, method_for(task, choice), settings).cloned();
        // The settings name no judge for another method than their own.
        let by_any_judge = || (choice != settings.method).then(latest).flatten();
        rules::verdict(task, evidence, choice).or_else(by_judge).or_else(by_any_judge)
    }
}

fn judges_verdict<'a>(
    task: &Task,
    evidence: Evidence<'a>,
    method: Method,
    settings: &ScoringSettings,
) -> Option<&'a Verdict> {
    let protocol = judges::protocol(method, settings)?;
    let stored = || evidence.attempt.verdicts(task).filter(move |verdict| verdict.method == method);
    let kept = stored().find(|verdict| settings.keeps_python_verdicts && verdict.is_from_python_harness());
    kept.or_else(|| {
        stored()
            .find(|verdict| verdict.model == settings.model && verdict.protocol.as_ref() == Some(&protocol))
    })
}

fn latest_verdict(task: &Task, evidence: Evidence<'_>, only: Option<Method>) -> Option<Verdict> {
    let counts = |it: &&Verdict| only.map_or(it.method != Method::Label, |method| it.method == method);
    let stored = valid_verdicts(task, evidence.attempt).find(counts);
    let method = stored.map(|verdict| verdict.method).or(only);
    let method = method.unwrap_or_else(|| method_for(task, MethodChoice::Auto));
    rules::forfeit(task, evidence.result, method).or_else(|| stored.cloned())
}

fn why_unjudged(task: &Task, attempt: &Attempt) -> &'static str {
    if valid_verdicts(task, attempt).next().is_some() {
        "the verdicts on this answer are by another method or judge than the one that counts"
    } else if attempt.verdicts(task).next().is_some() {
        "no rule is certain of the stored verdict any more"
    } else {
        "there is no verdict on this answer yet"
    }
}

/// The verdicts on the present answer and ground truth, newest first, less those that today's rules do not give.
pub fn valid_verdicts<'a>(task: &'a Task, attempt: &'a Attempt) -> impl Iterator<Item = &'a Verdict> {
    attempt.verdicts(task).filter(|verdict| {
        verdict.method != Method::Rules
            || attempt.result().is_none_or(|result| rules::confirm(verdict, task, result))
    })
}
