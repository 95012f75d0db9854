//! How a solution is to be replayed, and what came of it. Steps are numbered from 1, as in the file.

use std::collections::BTreeSet;

use crate::dataset::SolutionValues;
use crate::env::{Observation, PageChart, Screenshot};
use crate::types::{Action, CheckResult};

/// By default, the solution as it is written.
#[derive(Clone, Default)]
pub struct ReplayPlan {
    pub left_out: Vec<usize>,
    /// Values to begin with, in place of steps that are left out.
    pub known: SolutionValues,
    /// What takes the place of one step's outcome.
    pub instead: Option<(usize, Substitute)>,
    pub screenshot: Screenshot,
    /// Whether to fill [`Replay::whole_pages`].
    pub reads_whole_pages: bool,
}

#[derive(Clone)]
pub enum Substitute {
    Action(Action),
    Values(SolutionValues),
}

#[derive(Clone)]
pub struct Replay {
    /// The attempt's own.
    pub prompt: String,
    pub answer: Result<String, ReplayError>,
    /// The actions that steps asked for, each with its step: not scrolls, waits for a slow page or dismissals.
    pub actions: Vec<(usize, Action)>,
    /// One for each turn, with the last step that had acted before it, or 0.
    pub observations: Vec<(usize, Observation)>,
    /// What the browser said of each action, with its step. It alone has the text of an alert or a toast.
    pub messages: Vec<(usize, String)>,
    /// If the plan asks for them, the pages of the observations as Markdown, numbered as those are.
    pub whole_pages: Vec<(usize, String)>,
    /// The values that each step set.
    pub readings: Vec<(usize, SolutionValues)>,
    /// The chart that each `read_chart` step read.
    pub charts: Vec<(usize, PageChart)>,
    /// The task's `done` ended it, so its answer is empty.
    pub is_done: bool,
    /// What the task's check made of it, once whoever finishes the episode has filled that in.
    pub check: Option<CheckResult>,
}

impl Replay {
    /// All that was read and computed, each name with its last value.
    pub fn values(&self) -> SolutionValues {
        self.readings.iter().flat_map(|(_, values)| values.clone()).collect()
    }

    /// The messages and the whole pages, each with its step.
    pub fn texts(&self) -> impl Iterator<Item = (usize, &str)> {
        self.messages.iter().chain(&self.whole_pages).map(|(step, text)| (*step, text.as_str()))
    }

    /// The whole of the page that a step led to, where 0 is the start.
    pub fn whole_page_after(&self, step: usize) -> Option<&str> {
        self.whole_pages.iter().rfind(|(last, _)| *last == step).map(|(_, page)| page.as_str())
    }

    /// Each URL once, in the order of first visits.
    pub fn pages(&self) -> Vec<&str> {
        let mut seen = BTreeSet::new();
        self.observations.iter().map(|(_, page)| page.url.as_str()).filter(|url| seen.insert(*url)).collect()
    }

    /// The view from which a step acted.
    pub fn page_before(&self, step: usize) -> Option<&Observation> {
        self.observations.iter().rfind(|(last, _)| *last < step).map(|(_, page)| page)
    }

    /// The view that a step's action led to, once any pop-up was closed and a slow page had come.
    pub fn page_after(&self, step: usize) -> Option<&Observation> {
        self.observations.iter().rfind(|(last, _)| *last == step).map(|(_, page)| page)
    }
}

#[derive(Debug, Clone, thiserror::Error)]
pub enum ReplayError {
    #[error("the solution fails at step {number} ({deed}): {reason}")]
    Step { number: usize, deed: String, reason: String },
    #[error("the solution's answer cannot be worked out: {0}")]
    Answer(String),
    #[error("the solution has used all its {max_steps} turns at step {number}")]
    OutOfSteps { number: usize, max_steps: u32 },
}
