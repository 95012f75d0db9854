//! The little that a command keeps in memory of each attempt.

use std::fmt;

use crate::scoring::status_by_rules;
use crate::store::{AttemptError, AttemptOutcome, AttemptResult};
use crate::types::{ErrorCause, FinishReason, PointTally, Status, Task, counted};

#[derive(Debug)]
pub(super) enum AttemptState {
    Open,
    Completed {
        reason: FinishReason,
        turns: u32,
        restarts: u32,
        call_retries: u32,
        is_inherited: bool,
        /// The agent neither acted nor answered.
        is_idle: bool,
        pointing: Option<PointTally>,
        /// By its check or the rules. `None` for a second chance, which is not in the score.
        so_far: Option<Status>,
    },
    Failed {
        cause: ErrorCause,
        message: String,
        failures: u32,
    },
}

impl AttemptState {
    pub fn of(task: &Task, outcome: &AttemptOutcome) -> Self {
        match outcome {
            AttemptOutcome::Result(result) => Self::completed(task, result),
            AttemptOutcome::Error(error) => Self::failed(error),
            // The Python harness does not say what failed. Mostly it is the provider.
            AttemptOutcome::ForeignError(words) => {
                Self::Failed { cause: ErrorCause::Provider, message: words.clone(), failures: 1 }
            }
            AttemptOutcome::Damaged(_)
            | AttemptOutcome::Unreadable(_)
            | AttemptOutcome::Lost
            | AttemptOutcome::Missing => Self::Open,
        }
    }

    pub fn completed(task: &Task, result: &AttemptResult) -> Self {
        let reason = result.finish_reason.unwrap_or(FinishReason::Terminated);
        let needs_no_answer =
            reason == FinishReason::Done || (result.check.is_some() && reason == FinishReason::Terminated);
        Self::Completed {
            reason,
            turns: result.llm_turns,
            restarts: result.restarts,
            call_retries: result.call_retries,
            is_inherited: result.is_imported(),
            is_idle: result.stats.total_actions == 0 && result.answer.trim().is_empty() && !needs_no_answer,
            pointing: result.pointing,
            so_far: result
                .rerun
                .is_none_or(|rerun| rerun.reason.counts())
                .then(|| status_by_rules(task, result)),
        }
    }

    pub fn failed(error: &AttemptError) -> Self {
        Self::Failed { cause: error.cause, message: error.message.clone(), failures: error.failures }
    }

    pub fn is_completed(&self) -> bool {
        matches!(self, Self::Completed { .. })
    }

    pub fn idle_reason(&self) -> Option<FinishReason> {
        if let Self::Completed { reason, is_idle: true, .. } = self { Some(*reason) } else { None }
    }

    pub fn add_points_to(&self, tally: &mut PointTally) {
        if let Self::Completed { pointing: Some(own), so_far, .. } = self {
            tally.add(*own, *so_far == Some(Status::Correct));
        }
    }

    pub fn failures(&self) -> u32 {
        if let Self::Failed { failures, .. } = self { *failures } else { 0 }
    }
}

impl fmt::Display for AttemptState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Open => f.write_str("not run"),
            Self::Completed { reason, turns, .. } => {
                write!(f, "{} after {}", reason.as_str(), counted(*turns as usize, "turn"))
            }
            Self::Failed { cause, .. } => write!(f, "{} error", cause.as_str()),
        }
    }
}
