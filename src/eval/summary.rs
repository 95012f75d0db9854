//! How a run stands when a command ends.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use super::projection::Projection;
use super::state::AttemptState;
use crate::jobs::{Breaker, StopReason, clock, spent};
use crate::types::{Usage, counted, printable};

#[derive(Debug, Default)]
pub struct EvalSummary {
    /// Of every attempt in the command's part of the selection, whenever it ran.
    pub(super) states: Vec<AttemptState>,
    /// How many of them this command brought to a result or an error.
    pub(super) ran: usize,
    pub(super) usage: Usage,
    pub(super) adaptations: Vec<String>,
    pub(super) refused_origins: Vec<String>,
    pub(super) elapsed: Duration,
    pub(super) projection: Option<Projection>,
    pub stop_reason: Option<StopReason>,
}

impl EvalSummary {
    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    /// Whether every attempt has a result.
    pub fn is_complete(&self) -> bool {
        self.states.iter().all(AttemptState::is_completed)
    }

    fn rows(&self) -> Vec<(&'static str, String)> {
        let (mut reasons, mut causes) = (BTreeMap::new(), BTreeMap::new());
        let (mut open, mut restarted, mut resent, mut inherited) = (0, 0, 0, 0);
        for state in &self.states {
            match state {
                AttemptState::Open => open += 1,
                AttemptState::Failed { cause, .. } => *causes.entry(*cause).or_insert(0) += 1,
                AttemptState::Completed { reason, restarts, call_retries, is_inherited, .. } => {
                    inherited += usize::from(*is_inherited);
                    *reasons.entry(*reason).or_insert(0) += 1;
                    restarted += usize::from(*restarts > 0);
                    resent += usize::from(*call_retries > 0);
                }
            }
        }
        let retried = [("restarted after a fault", restarted), ("with a retried model call", resent)];
        let this_command =
            format!("{} in {}, {}", counted(self.ran, "attempt"), clock(self.elapsed), spent(self.usage));
        let refused = match self.refused_origins.join(", ") {
            origins if origins.is_empty() => origins,
            origins => format!("{origins} (local or private, and not in browser.allow)"),
        };
        let stopped = match &self.stop_reason {
            Some(StopReason::Signal(_)) => "interrupted".into(),
            Some(StopReason::Budget(why) | StopReason::Coordinates(why)) => why.clone(),
            Some(StopReason::Errors(last)) => {
                format!("{} attempts in a row failed; the last: {last}", Breaker::LIMIT)
            }
            Some(StopReason::Idle(cause)) => {
                format!("in the first {} results the agent did nothing. Most likely {cause}", Breaker::LIMIT)
            }
            Some(StopReason::Fatal(_)) | None => String::new(),
        };
        let projection = self.projection.clone().unwrap_or_default();
        vec![
            ("Ended by", listed(reasons.into_iter().map(|(reason, count)| (reason.as_str(), count)))),
            ("Errors", listed(causes.into_iter().map(|(cause, count)| (cause.as_str(), count)))),
            ("Not run", if open > 0 { open.to_string() } else { String::new() }),
            ("Retried", listed(retried.into_iter())),
            (
                "Kept",
                listed([("from the Python harness, whose settings are not known", inherited)].into_iter()),
            ),
            ("Adapted", self.adaptations.join("; ")),
            ("Refused", refused),
            ("This command", this_command),
            ("All tasks", projection.needs),
            ("Based on", projection.basis),
            ("Stopped", stopped),
        ]
    }
}

impl fmt::Display for EvalSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let finished = self.states.iter().filter(|state| state.is_completed()).count();
        write!(f, "Finished {finished} of {}", counted(self.states.len(), "attempt"))?;
        for (label, text) in self.rows().into_iter().filter(|(_, text)| !text.is_empty()) {
            write!(f, "\n  {label:<13} {}", printable(&text))?;
        }
        Ok(())
    }
}

fn listed<'a>(counts: impl Iterator<Item = (&'a str, usize)>) -> String {
    let parts = counts.filter(|(_, count)| *count > 0).map(|(name, count)| format!("{count} {name}"));
    parts.collect::<Vec<_>>().join(", ")
}
