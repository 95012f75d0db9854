//! What several attempts at each task show.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Estimate;
use crate::report::scored::{ScoredRun, ScoredTask};
use crate::report::statistics::{TaskTrials, pass_at_k};

/// Over the tasks whose attempts are all resolved.
#[derive(Debug, Serialize)]
pub struct Repeats {
    /// The most attempts that a task has.
    pub attempts: usize,
    pub resolved_tasks: usize,
    pub left_out_tasks: usize,
    /// By k, each over the tasks that have at least k attempts.
    pub pass_at: BTreeMap<usize, Estimate>,
    pub solved_every_time: Option<Estimate>,
}

impl Repeats {
    pub fn of(run: &ScoredRun) -> Self {
        let tasks: Vec<TaskTrials> = run.tasks.iter().filter_map(ScoredTask::resolved).collect();
        let attempts = run.repeats();
        let pass_at = |k: usize| {
            let chances: Vec<f64> =
                tasks.iter().filter(|task| task.trials >= k).map(|&task| pass_at_k(task, k)).collect();
            Some((k, Estimate::of_expected(chances.iter().sum(), chances.len())?))
        };
        let is_worth_a_column = |k: &usize| *k <= 5 || *k == attempts || [10, 20, 50, 100].contains(k);
        let always = tasks.iter().filter(|task| task.successes == task.trials).count();
        Self {
            attempts,
            resolved_tasks: tasks.len(),
            left_out_tasks: run.tasks.len() - tasks.len(),
            pass_at: (1..=attempts).filter(is_worth_a_column).filter_map(pass_at).collect(),
            solved_every_time: Estimate::of_count(always, tasks.len()),
        }
    }
}
