//! Results that the Python harness left. It records no settings, but each result shows a little of how it came about.

use crate::store::AttemptResult;
use crate::types::{Task, TaskId, some_of};

/// The tasks whose kept result was visibly measured in another way than this command's will be.
#[derive(Default)]
pub struct Misfits {
    other_prompt: Vec<TaskId>,
    other_max_steps: Vec<TaskId>,
}

pub fn is_inherited(result: &AttemptResult) -> bool {
    result.attempt.is_none()
}

impl Misfits {
    pub fn look_at(&mut self, task: &Task, result: &AttemptResult, max_steps: u32) {
        if !is_inherited(result) {
            return;
        }
        let given = &result.task_prompt;
        if !given.is_empty() && !given.split_whitespace().eq(task.prompt.split_whitespace()) {
            self.other_prompt.push(task.id.clone());
        }
        if result.max_steps > 0 && result.max_steps != max_steps {
            self.other_max_steps.push(task.id.clone());
        }
    }

    pub fn warn(&self) {
        let misfits = [
            (&self.other_prompt, "another prompt than the task file has"),
            (&self.other_max_steps, "another agent.max_steps"),
        ];
        for (ids, what) in misfits.into_iter().filter(|(ids, _)| !ids.is_empty()) {
            tracing::warn!(
                "the Python harness ran these with {what}: {}. Their results are kept, and will be scored; \
                 delete one's result.json to run it again.",
                some_of(ids)
            );
        }
    }
}
