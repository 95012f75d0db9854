//! The attempts that one command answers for.

use super::EvalRequest;
use super::rerun::RerunPlan;
use crate::store;
use crate::types::{BadInput, RerunReason, Task, TaskId, some_of};

#[derive(Default)]
pub struct Scope {
    /// This shard's part.
    pub tasks: Vec<Task>,
    /// Every task has its first attempt before any has a second.
    pub attempts: Vec<ScopedAttempt>,
}

#[derive(Clone, Copy)]
pub struct ScopedAttempt {
    /// Its place in [`Scope::tasks`].
    pub task: usize,
    pub number: u32,
    /// The number of a result that is to make way, and why.
    pub supersedes: Option<(u8, RerunReason)>,
}

impl Scope {
    /// It also takes out of the request the tasks that are excluded, or have nothing to rerun.
    pub fn narrow(request: &mut EvalRequest) -> Result<Self, BadInput> {
        // Divided first: what is left changes while other shards run, and their parts must not.
        let mut tasks =
            request.shard.map_or_else(|| request.tasks.clone(), |shard| shard.part(&request.tasks));
        let excluded = store::exclusions(&request.output_dir)?;
        let skipped: Vec<TaskId> = request
            .tasks
            .extract_if(.., |task| excluded.contains_key(&task.id))
            .map(|task| task.id)
            .collect();
        if !skipped.is_empty() && request.tasks.is_empty() {
            let ids = some_of(&skipped);
            return Err(BadInput::new(format!(
                "every selected task is excluded ({ids}). `judge --include` takes one back."
            )));
        } else if !skipped.is_empty() {
            tracing::warn!("Excluded, and so not run: {}", some_of(&skipped));
        }
        tasks.retain(|task| !excluded.contains_key(&task.id));

        let Some(reason) = request.rerun else {
            let repeat =
                |number| (0..tasks.len()).map(move |task| ScopedAttempt { task, number, supersedes: None });
            return Ok(Self {
                attempts: (1..=request.config.pipeline.repeats).flat_map(repeat).collect(),
                tasks,
            });
        };
        let limit = request.config.agent.task_timeout_seconds;
        let plan = RerunPlan::new(&request.output_dir, &request.tasks, reason, limit)?;
        for list in [&mut tasks, &mut request.tasks] {
            list.retain(|task| !plan.of(&task.id).is_empty());
        }
        // A rerun adds no attempt to the run.
        request.config.pipeline.repeats = 1;
        let planned = tasks.iter().enumerate().flat_map(|(place, task)| {
            plan.of(&task.id).iter().map(move |planned| ScopedAttempt {
                task: place,
                number: planned.attempt,
                supersedes: planned.follows.map(|result| (result, reason)),
            })
        });
        let mut attempts: Vec<_> = planned.collect();
        attempts.sort_by_key(|attempt| attempt.number);
        Ok(Self { tasks, attempts })
    }
}
