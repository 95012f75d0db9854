//! Which attempts `--rerun` gives a further result. The same command again only finishes what it began.

use std::collections::HashMap;
use std::path::Path;

use crate::scoring::Scoring;
use crate::store::{Attempt, Run, RunTask};
use crate::types::{BadInput, FinishReason, RerunReason, Status, Task, TaskId, counted};

pub struct RerunPlan {
    attempts: HashMap<TaskId, Vec<PlannedRerun>>,
}

#[derive(Clone, Copy)]
pub struct PlannedRerun {
    pub attempt: u32,
    /// The number of the result that is to make way. `None` where it has, and the rerun is unfinished.
    pub follows: Option<u8>,
}

impl RerunPlan {
    /// Among the `selected` tasks, for a command with this time limit.
    pub fn new(
        root: &Path,
        selected: &[Task],
        reason: RerunReason,
        limit: Option<f64>,
    ) -> Result<Self, BadInput> {
        let run = Run::load(root, None)?;
        let (recorded, mut unjudged) = (Scoring::of(&run), 0);
        let by_rules =
            Scoring { settings: Some(run.scoring.clone().unwrap_or_default()), ..Scoring::default() };
        let mut plan = |entry: &RunTask, counted: &Attempt| {
            let status = match recorded.status(&entry.task, counted).status {
                Status::Unjudged => by_rules.status(&entry.task, counted).status,
                status => status,
            };
            unjudged += usize::from(status == Status::Unjudged && reason == RerunReason::Wrong);
            let (latest, attempt) = (entry.latest(counted), counted.number);
            if latest.rerun.is_some() && latest.result().is_none() {
                let is_ours = latest.rerun.is_some_and(|begun| begun.reason.counts() == reason.counts());
                return is_ours.then_some(PlannedRerun { attempt, follows: None });
            }
            let is_due = match reason {
                RerunReason::Timeout => deserves_more_time(counted, limit),
                RerunReason::Wrong | RerunReason::Deleted => latest.rerun == counted.rerun,
            };
            (status == Status::Wrong && is_due)
                .then_some(PlannedRerun { attempt, follows: Some(latest.rerun_number()) })
        };
        let entries: HashMap<&TaskId, &RunTask> =
            run.tasks.iter().map(|entry| (&entry.task.id, entry)).collect();
        let mut attempts = HashMap::new();
        for entry in selected.iter().filter_map(|task| entries.get(&task.id)) {
            let planned: Vec<_> = entry.attempts.iter().filter_map(|counted| plan(entry, counted)).collect();
            attempts.extend((!planned.is_empty()).then(|| (entry.task.id.clone(), planned)));
        }
        if unjudged > 0 {
            let advice = format!(
                "--rerun wrong cannot tell whether {} wrong. `webforge judge` gives the verdicts.",
                counted(unjudged, "unjudged attempt") + if unjudged == 1 { " is" } else { " are" }
            );
            if attempts.is_empty() {
                return Err(BadInput::new(advice));
            }
            tracing::warn!("{advice}");
        }
        Ok(Self { attempts })
    }

    pub fn of(&self, id: &TaskId) -> &[PlannedRerun] {
        self.attempts.get(id).map_or(&[], Vec::as_slice)
    }
}

/// Its new result would count, so under one limit an attempt gets only one.
fn deserves_more_time(counted: &Attempt, limit: Option<f64>) -> bool {
    counted.result().is_some_and(|result| {
        let is_higher = result.time_limit_seconds.is_some_and(|was| limit.is_none_or(|is| is > was));
        result.finish_reason == Some(FinishReason::Timeout) && (counted.rerun.is_none() || is_higher)
    })
}
