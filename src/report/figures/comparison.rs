//! Two runs on the tasks that they share.

use std::collections::HashMap;

use serde::Serialize;

use super::Percent;
use super::rescore::DifferingScoring;
use super::settings::clock_name;
use crate::report::scored::{ScoredRun, ScoredTask, release_names, scoring_in_use};
use crate::report::statistics::{TaskTrials, difference_interval, holm, mcnemar, permutation_test};
use crate::report::units::Unit;
use crate::types::{Task, TaskId, counted};

const SIGNIFICANT: f64 = 0.05;
/// Beyond this, there are too many pairs to read, and each run is compared with the first alone.
const MOST_RUNS_FOR_ALL_PAIRS: usize = 5;

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub first: String,
    pub second: String,
    /// The releases of webforge that made each run, where those are known and not the same.
    pub differing_releases: Option<[String; 2]>,
    /// The `browser.clock` of each run, where that is not the same.
    pub differing_clocks: Option<[String; 2]>,
    /// Tasks with the same id and the same prompt.
    pub shared_tasks: usize,
    /// Shared tasks with an unresolved attempt in either run.
    pub left_out_tasks: usize,
    /// Ids that only one of the two runs has.
    pub unshared_tasks: usize,
    /// Ids that have another prompt in each run, and so name two tasks.
    pub other_prompt_tasks: Vec<TaskId>,
    /// Where the runs were scored in different ways. A difference between them might then be the judges'.
    pub differing_scoring: Option<DifferingScoring>,
    /// `None` where no shared task is resolved in both, or the scoring differs.
    pub paired: Option<Paired>,
    pub better_in_first: Vec<TaskId>,
    pub better_in_second: Vec<TaskId>,
    /// Shared ids whose prompt or ground truth is not the same in both runs.
    pub changed_tasks: Vec<TaskId>,
    pub conclusion: String,
}

#[derive(Debug, Serialize)]
pub struct Paired {
    pub tasks: usize,
    pub first_percent: Percent,
    pub second_percent: Percent,
    /// The second less the first, in percentage points.
    pub difference: Percent,
    pub interval: [Percent; 2],
    pub test: &'static str,
    pub p_value: f64,
    /// After Holm's correction for all tests of its table.
    pub adjusted_p_value: f64,
    pub could_be_noise: bool,
}

pub fn compare(runs: &[ScoredRun]) -> Vec<Comparison> {
    let baselines = if runs.len() <= MOST_RUNS_FOR_ALL_PAIRS { runs.len() } else { 1 };
    let pairs = runs.iter().enumerate().take(baselines);
    let mut all: Vec<Comparison> = pairs
        .flat_map(|(place, first)| {
            runs[place + 1..].iter().map(move |second| Comparison::of(first, second, runs))
        })
        .collect();
    let tests: Vec<_> = all.iter_mut().filter_map(|each| each.paired.as_mut()).collect();
    let count = tests.len();
    Paired::correct_together(tests);
    all.iter_mut().for_each(|each| each.conclusion = each.in_words(count));
    all
}

/// A task that is resolved on both sides.
pub(super) struct Pair<'a> {
    pub id: &'a TaskId,
    pub first: TaskTrials,
    pub second: TaskTrials,
}

impl Pair<'_> {
    fn difference(&self) -> f64 {
        self.second.share() - self.first.share()
    }
}

impl Comparison {
    fn of(first: &ScoredRun, second: &ScoredRun, all: &[ScoredRun]) -> Self {
        let others: HashMap<&TaskId, &ScoredTask> = second.tasks.iter().map(|b| (&b.task.id, b)).collect();
        let namesakes: Vec<_> =
            first.tasks.iter().filter_map(|a| Some((a, *others.get(&a.task.id)?))).collect();
        let is_reworded = |(a, b): &(&ScoredTask, &ScoredTask)| Task::prompts_differ(a.prompt(), b.prompt());
        let (reworded, shared): (Vec<_>, Vec<_>) = namesakes.iter().copied().partition(is_reworded);
        let is_resolved = |task: &ScoredTask| task.resolved().is_some();
        let resolved: Vec<_> = shared.iter().filter(|(a, b)| is_resolved(a) && is_resolved(b)).collect();
        let differing_scoring = DifferingScoring::between(
            [
                (first, scoring_in_use(resolved.iter().flat_map(|(a, _)| &a.attempts))),
                (second, scoring_in_use(resolved.iter().flat_map(|(_, b)| &b.attempts))),
            ],
            all,
        );
        let pairs: Vec<Pair> = resolved
            .iter()
            .filter(|_| differing_scoring.is_none())
            .filter_map(|(a, b)| Some(Pair { id: &a.task.id, first: a.resolved()?, second: b.resolved()? }))
            .collect();
        let flipped = |way: fn(f64) -> bool| {
            pairs.iter().filter(|pair| way(pair.difference())).map(|pair| pair.id.clone()).collect()
        };
        let changed =
            namesakes.iter().filter(|both| is_reworded(both) || truths_differ(both.0.task, both.1.task));
        let releases = release_names(&first.releases()).zip(release_names(&second.releases()));
        Self {
            first: first.name.clone(),
            second: second.name.clone(),
            differing_releases: releases.filter(|(a, b)| a != b).map(Into::into),
            differing_clocks: Some([first, second].map(|it| clock_name(it.run).into()))
                .filter(|[a, b]| a != b),
            shared_tasks: shared.len(),
            left_out_tasks: shared.len() - resolved.len(),
            unshared_tasks: first.tasks.len() + second.tasks.len() - 2 * namesakes.len(),
            other_prompt_tasks: reworded.iter().map(|(a, _)| a.task.id.clone()).collect(),
            differing_scoring,
            paired: Paired::of(&pairs),
            better_in_first: flipped(|difference| difference < 0.0),
            better_in_second: flipped(|difference| difference > 0.0),
            changed_tasks: changed.map(|(a, _)| a.task.id.clone()).collect(),
            conclusion: String::new(),
        }
    }

    fn in_words(&self, comparisons: usize) -> String {
        let Self { first, second, .. } = self;
        if let Some(differing) = &self.differing_scoring {
            return differing.in_words(first, second);
        }
        let Some(paired) = &self.paired else {
            let why = if self.shared_tasks == 0 {
                "share no task"
            } else {
                "share no task that is resolved in both"
            };
            return format!("{first} and {second} {why}, so they cannot be compared.");
        };
        let tasks = counted(paired.tasks, "shared task");
        let Percent(difference) = paired.difference;
        if paired.is_even() {
            let [low, high] = paired.interval;
            return format!(
                "{first} and {second} score the same on {tasks}. Noise could hide a real difference of \
                 {low:+} to {high:+} points."
            );
        }
        let (ahead, behind) = if difference > 0.0 { (second, first) } else { (first, second) };
        let judgement = match (paired.could_be_noise, paired.p_value < SIGNIFICANT) {
            (false, _) => "The difference is unlikely to be chance".into(),
            (true, false) => "The difference could be noise".into(),
            (true, true) => format!("Among {comparisons} comparisons, the difference could be noise"),
        };
        let (points, p) = (Percent(difference.abs()), Unit::PValue.show(paired.p_value));
        let relation = if p.starts_with('<') { "" } else { "= " };
        format!("{ahead} is {points} points ahead of {behind} on {tasks}. {judgement} (p {relation}{p}).")
    }
}

/// What one run does not record cannot be said to differ.
fn truths_differ(a: &Task, b: &Task) -> bool {
    let truth = |task: &Task| task.truth_text().filter(|truth| !truth.is_empty());
    truth(a).zip(truth(b)).is_some_and(|(a, b)| !a.split_whitespace().eq(b.split_whitespace()))
}

impl Paired {
    /// Whether the sides differ by no more than rounding.
    pub fn is_even(&self) -> bool {
        self.difference.0.abs() < 1e-12
    }

    /// Applies Holm's correction for having made all these tests.
    pub(super) fn correct_together(tests: Vec<&mut Self>) {
        let p_values: Vec<f64> = tests.iter().map(|paired| paired.p_value).collect();
        for (paired, adjusted) in tests.into_iter().zip(holm(&p_values)) {
            paired.adjusted_p_value = adjusted;
            paired.could_be_noise = adjusted >= SIGNIFICANT;
        }
    }

    pub(super) fn of(pairs: &[Pair]) -> Option<Self> {
        if pairs.is_empty() {
            return None;
        }
        let first = TaskTrials::mean(pairs.iter().map(|pair| pair.first));
        let second = TaskTrials::mean(pairs.iter().map(|pair| pair.second));
        let differences: Vec<f64> = pairs.iter().map(Pair::difference).collect();
        let (test, p_value) = if pairs.iter().all(|pair| pair.first.trials == 1 && pair.second.trials == 1) {
            let count = |flip: f64| differences.iter().filter(|&&difference| difference == flip).count();
            ("exact McNemar", mcnemar(count(1.0), count(-1.0)))
        } else {
            ("permutation", permutation_test(&differences))
        };
        Some(Self {
            tasks: pairs.len(),
            first_percent: Percent(first),
            second_percent: Percent(second),
            difference: Percent(second - first),
            interval: Percent::ends(difference_interval(&differences)),
            test,
            p_value,
            adjusted_p_value: p_value,
            could_be_noise: p_value >= SIGNIFICANT,
        })
    }
}
