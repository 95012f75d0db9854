//! Notices when many attempts end alike. The cause is then not one task's, and continuing only burns time and money.

use std::collections::HashSet;

use super::state::AttemptState;
use crate::jobs::Breaker;
use crate::types::{FinishReason, PointTally};

const LIMIT: usize = Breaker::LIMIT as usize;

pub struct Streaks {
    /// The site of each site error since the last result.
    failing_sites: Vec<String>,
    /// How many results the run has, for as long as the agent has done nothing in any.
    idle: Option<usize>,
    /// Of all the run's results, for as long as they have raised no doubt.
    points: Option<PointTally>,
}

impl Streaks {
    /// `stored` is how the attempts stood when the command began.
    pub fn new<'a>(stored: impl Iterator<Item = &'a AttemptState> + Clone) -> Self {
        let results = stored.filter(|state| state.is_completed());
        let mut points = PointTally::default();
        results.clone().for_each(|state| state.add_points_to(&mut points));
        Self {
            failing_sites: Vec::new(),
            idle: results.map(|state| state.idle_reason().map(|_| 1)).sum(),
            points: points.doubt().is_none().then_some(points),
        }
    }

    /// Counts an attempt's points, and says why if the run's now look misread. Once only, as in [`Self::completed`].
    pub fn pointed(&mut self, state: &AttemptState) -> Option<String> {
        let points = self.points.as_mut()?;
        state.add_points_to(points);
        points.doubt().inspect(|_| self.points = None)
    }

    /// Counts a site error, and says whether the attempts on the sites that are `due` would fail too. A site that
    /// is missing, or one that is down, says nothing of the next task's.
    pub fn site_failed(&mut self, site: Option<String>, mut due: impl Iterator<Item = String>) -> bool {
        let Some(site) = site else { return false };
        self.failing_sites.push(site);
        let failing: HashSet<_> = self.failing_sites.iter().collect();
        self.failing_sites.len() >= LIMIT
            && (failing.len() >= LIMIT || due.all(|site| failing.contains(&site)))
    }

    /// Counts a result, and gives the likely cause if the agent has now done nothing in too many.
    pub fn completed(&mut self, state: &AttemptState) -> Option<&'static str> {
        self.failing_sites.clear();
        let (idle, reason) = (self.idle.take()?, state.idle_reason()?);
        // Once only: a model may really be that weak, and its user must be able to finish the run.
        (*self.idle.insert(idle + 1) == LIMIT).then(|| likely_cause(reason))
    }
}

fn likely_cause(reason: FinishReason) -> &'static str {
    match reason {
        FinishReason::Terminated | FinishReason::Done | FinishReason::Abandoned => {
            "the agent gives no answer: check what it prints, in a trace"
        }
        FinishReason::MaxSteps => {
            "the replies hold no action that can be read: check llm.max_tokens, the server's tool parser, and for \
             the computer agent agent.dialect"
        }
        FinishReason::ContextOverflow => "the model's context is too small for a page",
        FinishReason::ContentFilter => "the provider's filter stops this agent's replies",
        FinishReason::Timeout => "agent.task_timeout_seconds is too short for one turn",
    }
}
