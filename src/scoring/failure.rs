//! How a wrong attempt failed, from what is stored and with no model.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::near_miss::is_near;
use crate::store::{Attempt, AttemptResult, Run};
use crate::types::{Event, EventKind, FinishReason, Status, Task};

/// So often an agent must have done the same on the same page, in an attempt of more turns than that.
const REPEATS_IN_A_LOOP: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    GaveUp,
    ClaimedSuccess,
    NearMiss,
    Loop,
    StepLimit,
    Timeout,
    Overflow,
    Other,
}

impl Failure {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::GaveUp => "gave_up",
            Self::ClaimedSuccess => "claimed_success",
            Self::NearMiss => "near_miss",
            Self::Loop => "loop",
            Self::StepLimit => "step_limit",
            Self::Timeout => "timeout",
            Self::Overflow => "overflow",
            Self::Other => "other",
        }
    }

    /// `None` unless the attempt is wrong. It reads the trace of one that ran out of steps.
    pub fn of(run: &Run, task: &Task, attempt: &Attempt, status: Status) -> Option<Self> {
        if status != Status::Wrong {
            return None;
        }
        let Some(result) = attempt.result() else { return Some(Self::Other) };
        let stands_by_it =
            if run.has_claims(attempt) { result.success } else { !result.answer.trim().is_empty() };
        Some(match result.finish_reason {
            Some(FinishReason::Timeout) => Self::Timeout,
            Some(FinishReason::ContextOverflow) => Self::Overflow,
            Some(FinishReason::MaxSteps) if ends_in_a_loop(&attempt.trace().unwrap_or_default()) => {
                Self::Loop
            }
            Some(FinishReason::MaxSteps) => Self::StepLimit,
            Some(FinishReason::ContentFilter) => Self::Other,
            _ if came_close(task, result) => Self::NearMiss,
            Some(FinishReason::Done) => Self::Other,
            _ if stands_by_it => Self::ClaimedSuccess,
            _ => Self::GaveUp,
        })
    }
}

fn came_close(task: &Task, result: &AttemptResult) -> bool {
    match &result.check {
        Some(check) => check.reward > 0.0,
        None => task.ground_truth.as_ref().is_some_and(|truth| is_near(&result.answer, truth)),
    }
}

#[derive(Default, PartialEq)]
struct Move<'a> {
    /// The address and the text.
    page: Option<(&'a str, &'a str)>,
    actions: Vec<&'a Value>,
}

/// Whether the last turn was one that the agent had made before, however long the way round.
fn ends_in_a_loop(events: &[Event]) -> bool {
    let mut turns: BTreeMap<u32, Move> = BTreeMap::new();
    for event in events {
        match &event.kind {
            EventKind::Observation { url, text, page_text, is_final: false, .. } => {
                let page = (url.as_str(), page_text.as_deref().unwrap_or(text));
                turns.entry(event.turn).or_default().page.get_or_insert(page);
            }
            EventKind::Action { action, .. } => turns.entry(event.turn).or_default().actions.push(action),
            _ => {}
        }
    }
    let Some(last) = turns.values().next_back() else { return false };
    turns.len() > REPEATS_IN_A_LOOP
        && turns.values().filter(|turn| *turn == last).count() >= REPEATS_IN_A_LOOP
}
