//! Two runs on the tasks that they share.

use std::collections::HashMap;

use serde::Serialize;

use super::Percent;
use crate::report::scored::{ScoredRun, ScoredTask};
use crate::report::statistics::{Cluster, difference_interval, holm, mcnemar, permutation_test};
use crate::report::units::Unit;
use crate::types::{TaskId, counted};

const SIGNIFICANT: f64 = 0.05;
/// Beyond this, there are too many pairs to read, and each run is compared with the first alone.
const MOST_RUNS_FOR_ALL_PAIRS: usize = 5;

#[derive(Debug, Serialize)]
pub struct Comparison {
    pub first: String,
    pub second: String,
    pub shared_tasks: usize,
    /// Shared tasks with an unresolved attempt in either run.
    pub left_out_tasks: usize,
    /// Tasks that only one of the two runs has.
    pub unshared_tasks: usize,
    /// `None` where no shared task is resolved in both.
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
    /// After Holm's correction for all comparisons of the report.
    pub adjusted_p_value: f64,
    pub could_be_noise: bool,
}

pub fn compare(runs: &[ScoredRun]) -> Vec<Comparison> {
    let baselines = if runs.len() <= MOST_RUNS_FOR_ALL_PAIRS { runs.len() } else { 1 };
    let pairs = runs.iter().enumerate().take(baselines);
    let mut all: Vec<Comparison> = pairs
        .flat_map(|(place, first)| runs[place + 1..].iter().map(move |second| Comparison::of(first, second)))
        .collect();
    let p_values: Vec<f64> = all.iter().filter_map(|each| Some(each.paired.as_ref()?.p_value)).collect();
    for (paired, adjusted) in all.iter_mut().filter_map(|each| each.paired.as_mut()).zip(holm(&p_values)) {
        paired.adjusted_p_value = adjusted;
        paired.could_be_noise = adjusted >= SIGNIFICANT;
    }
    all.iter_mut().for_each(|each| each.conclusion = each.in_words(p_values.len()));
    all
}

/// A task that is resolved in both runs.
struct Pair<'a> {
    id: &'a TaskId,
    first: Cluster,
    second: Cluster,
}

fn share(task: Cluster) -> f64 {
    task.successes as f64 / task.trials as f64
}

impl Pair<'_> {
    fn difference(&self) -> f64 {
        share(self.second) - share(self.first)
    }
}

impl Comparison {
    fn of(first: &ScoredRun, second: &ScoredRun) -> Self {
        let others: HashMap<&TaskId, &ScoredTask> = second.tasks.iter().map(|b| (&b.task.id, b)).collect();
        let shared: Vec<_> = first.tasks.iter().filter_map(|a| Some((a, *others.get(&a.task.id)?))).collect();
        let pairs: Vec<Pair> = shared
            .iter()
            .filter_map(|(a, b)| Some(Pair { id: &a.task.id, first: a.resolved()?, second: b.resolved()? }))
            .collect();
        let flipped = |way: fn(f64) -> bool| {
            pairs.iter().filter(|pair| way(pair.difference())).map(|pair| pair.id.clone()).collect()
        };
        let changed = shared.iter().filter(|(a, b)| have_changed(a, b));
        Self {
            first: first.name.clone(),
            second: second.name.clone(),
            shared_tasks: shared.len(),
            left_out_tasks: shared.len() - pairs.len(),
            unshared_tasks: first.tasks.len() + second.tasks.len() - 2 * shared.len(),
            paired: Paired::of(&pairs),
            better_in_first: flipped(|difference| difference < 0.0),
            better_in_second: flipped(|difference| difference > 0.0),
            changed_tasks: changed.map(|(a, _)| a.task.id.clone()).collect(),
            conclusion: String::new(),
        }
    }

    fn in_words(&self, comparisons: usize) -> String {
        let Self { first, second, .. } = self;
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
        if difference.abs() < 1e-12 {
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
fn have_changed(a: &ScoredTask, b: &ScoredTask) -> bool {
    let differ =
        |a: &str, b: &str| !a.is_empty() && !b.is_empty() && !a.split_whitespace().eq(b.split_whitespace());
    let truth = |scored: &ScoredTask| scored.task.truth_text().unwrap_or_default();
    differ(&a.task.prompt, &b.task.prompt) || differ(&truth(a), &truth(b))
}

impl Paired {
    fn of(pairs: &[Pair]) -> Option<Self> {
        if pairs.is_empty() {
            return None;
        }
        let mean = |of: fn(&Pair) -> f64| Percent(pairs.iter().map(of).sum::<f64>() / pairs.len() as f64);
        let differences: Vec<f64> = pairs.iter().map(Pair::difference).collect();
        let (test, p_value) = if pairs.iter().all(|pair| pair.first.trials == 1 && pair.second.trials == 1) {
            let count = |flip: f64| differences.iter().filter(|&&difference| difference == flip).count();
            ("exact McNemar", mcnemar(count(1.0), count(-1.0)))
        } else {
            ("permutation", permutation_test(&differences))
        };
        Some(Self {
            tasks: pairs.len(),
            first_percent: mean(|pair| share(pair.first)),
            second_percent: mean(|pair| share(pair.second)),
            difference: mean(|pair| pair.difference()),
            interval: Percent::ends(difference_interval(&differences)),
            test,
            p_value,
            adjusted_p_value: p_value,
            could_be_noise: p_value >= SIGNIFICANT,
        })
    }
}
