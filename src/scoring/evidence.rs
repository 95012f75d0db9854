//! What is stored of a completed attempt. A scorer sees nothing else of it, and so has no case for any agent.

use super::NoScore;
use crate::store::{Attempt, AttemptResult};
use crate::types::{Event, Image};

#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub(super) attempt: &'a Attempt,
    pub(super) result: &'a AttemptResult,
}

impl<'a> Evidence<'a> {
    /// `None` for an attempt without a result.
    pub fn of(attempt: &'a Attempt) -> Option<Self> {
        Some(Self { attempt, result: attempt.result()? })
    }

    /// The trace, and the names of its screenshots, oldest first. There is at least one.
    pub(super) fn trace_with_screenshots(self) -> Result<(Vec<Event>, Vec<String>), NoScore> {
        let events = self.attempt.trace().map_err(unreadable)?;
        let names: Vec<String> = events.iter().filter_map(Event::screenshot).map(Into::into).collect();
        if names.is_empty() {
            return Err(NoScore::Abstained(
                "the attempt has no screenshots (agent.save_trace keeps them)".into(),
            ));
        }
        Ok((events, names))
    }

    pub(super) fn image(self, name: &str) -> Result<Image, NoScore> {
        self.attempt.image(name).map_err(unreadable)
    }
}

fn unreadable(error: anyhow::Error) -> NoScore {
    NoScore::Abstained(format!("{error:#}"))
}
