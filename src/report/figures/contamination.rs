//! Whether an agent does better on a seeded task's published instance than on fresh ones, or recites its answer.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::comparison::{Pair, Paired};
use super::settings::recorded_settings;
use crate::report::scored::{ScoredAttempt, ScoredRun};
use crate::report::statistics::TaskTrials;
use crate::scoring::{Counts, is_same_answer};
use crate::types::{Status, Task, TaskId};

const FIRST_SEED: &str = "pipeline.seed";

/// Of one agent, on the seeded tasks that it attempted on a fresh seed.
#[derive(Debug, Serialize)]
pub struct Contamination {
    /// They differ in no setting but `pipeline.seed`.
    pub runs: Vec<String>,
    pub published_seed: u64,
    pub tasks: usize,
    /// Those with an unresolved attempt, or with none on the published seed.
    pub left_out_tasks: usize,
    /// The published seed is the first, and the fresh ones are the second.
    pub paired: Option<Paired>,
    /// On the tasks whose published answer is known.
    pub fresh_attempts: usize,
    /// Those of them that were wrong, and gave the published answer.
    pub recited_attempts: usize,
    pub recited_tasks: Vec<TaskId>,
    pub unknown_answer_tasks: usize,
}

/// One for each agent of which something can be said.
pub fn contamination(runs: &[ScoredRun], published_seed: u64) -> Vec<Contamination> {
    let mut all = Vec::from_iter(by_agent(runs).iter().map(|runs| Contamination::of(runs, published_seed)));
    all.retain(|each| each.paired.is_some() || each.fresh_attempts > 0);
    Paired::correct_together(all.iter_mut().filter_map(|each| each.paired.as_mut()).collect());
    all
}

/// Only webforge's own runs have settings, and seeds.
fn by_agent<'a, 'run>(runs: &'a [ScoredRun<'run>]) -> Vec<Vec<&'a ScoredRun<'run>>> {
    let mut agents: Vec<(BTreeMap<String, Value>, Vec<&ScoredRun>)> = Vec::new();
    for run in runs {
        let Some(mut settings) = recorded_settings(run.run) else { continue };
        settings.remove(FIRST_SEED);
        match agents.iter_mut().find(|(known, _)| *known == settings) {
            Some((_, same)) if same.iter().any(|other| other.run.root == run.run.root) => {}
            Some((_, same)) => same.push(run),
            None => agents.push((settings, vec![run])),
        }
    }
    agents.into_iter().map(|(_, runs)| runs).collect()
}

impl Contamination {
    fn of(runs: &[&ScoredRun], published_seed: u64) -> Self {
        let tasks = seeded_tasks(runs, published_seed);
        let pairs = Vec::from_iter(tasks.iter().filter_map(SeededTask::pair));
        let known = Vec::from_iter(tasks.iter().filter_map(|task| Some((task, task.recitals()?))));
        let recited = known.iter().filter(|(_, recitals)| *recitals > 0);
        Self {
            runs: runs.iter().map(|run| run.name.clone()).collect(),
            published_seed,
            tasks: tasks.len(),
            left_out_tasks: tasks.len() - pairs.len(),
            paired: Paired::of(&pairs),
            fresh_attempts: known
                .iter()
                .flat_map(|(task, _)| &task.fresh)
                .filter_map(|it| it.result())
                .count(),
            recited_attempts: known.iter().map(|(_, recitals)| recitals).sum(),
            recited_tasks: recited.map(|(seeded, _)| seeded.task.id.clone()).collect(),
            unknown_answer_tasks: tasks.len() - known.len(),
        }
    }
}

struct SeededTask<'a> {
    task: &'a Task,
    published: Vec<&'a ScoredAttempt<'a>>,
    fresh: Vec<&'a ScoredAttempt<'a>>,
}

/// Those with an attempt on a fresh seed. An id that has other code or another prompt in each run names two tasks.
fn seeded_tasks<'a>(runs: &[&'a ScoredRun], published_seed: u64) -> Vec<SeededTask<'a>> {
    let mut by_id: BTreeMap<&str, Vec<SeededTask>> = BTreeMap::new();
    for run in runs {
        let first_seed =
            recorded_settings(run.run).and_then(|all| all.get(FIRST_SEED)?.as_u64()).unwrap_or(0);
        for scored in run.tasks.iter().filter(|scored| scored.task.code.is_seeded()) {
            let task = scored.task;
            // An attempt that failed has no result to tell its seed.
            let seed = |each: &ScoredAttempt| {
                let planned = first_seed.saturating_add(each.attempt.number.saturating_sub(1).into());
                each.result().and_then(|result| result.seed).unwrap_or(planned)
            };
            let (published, fresh) = scored.attempts.iter().partition(|each| seed(each) == published_seed);
            let namesakes = by_id.entry(task.id.as_str()).or_default();
            match namesakes.iter_mut().find(|it| it.task.code == task.code && it.task.prompt == task.prompt) {
                Some(same) => {
                    same.published.extend(published);
                    same.fresh.extend(fresh);
                }
                None => namesakes.push(SeededTask { task, published, fresh }),
            }
        }
    }
    by_id.into_values().flatten().filter(|task| !task.fresh.is_empty()).collect()
}

impl SeededTask<'_> {
    fn pair(&self) -> Option<Pair<'_>> {
        let resolved = |attempts: &[&ScoredAttempt]| {
            let counts: Counts = attempts.iter().map(|each| each.judged.status).collect();
            let trials = TaskTrials { successes: counts.correct, trials: counts.total() };
            (counts.unresolved() == 0 && trials.trials > 0).then_some(trials)
        };
        Some(Pair { id: &self.task.id, first: resolved(&self.published)?, second: resolved(&self.fresh)? })
    }

    /// How many fresh attempts gave the published answer, if that is known. Two seeds may share an answer, so only a
    /// wrong attempt counts.
    fn recitals(&self) -> Option<usize> {
        // A check of the site's state passes any words, and an agent says "Done" on every seed.
        let solved = answers(&self.published, Status::Correct).filter(|_| !self.task.code.ignores_answer());
        let truth = self.task.ground_truth.as_ref().filter(|it| !it.is_null()).and(self.task.truth_text());
        let published = Vec::from_iter(solved.chain(truth.as_deref().filter(|it| !it.trim().is_empty())));
        let is_published = |answer: &&str| published.iter().any(|known| is_same_answer(known, answer));
        (!published.is_empty()).then(|| answers(&self.fresh, Status::Wrong).filter(is_published).count())
    }
}

/// Those that are not empty.
fn answers<'a>(attempts: &'a [&ScoredAttempt], status: Status) -> impl Iterator<Item = &'a str> {
    let results =
        attempts.iter().filter(move |each| each.judged.status == status).filter_map(|it| it.result());
    results.map(|result| result.answer.trim()).filter(|answer| !answer.is_empty())
}
