//! Conditions under which `report` fails, for continuous integration. What cannot be shown to pass does not.

use std::collections::HashSet;

use super::Report;
use super::figures::{Comparison, RunFigures};
use super::scored::ScoredRun;
use crate::types::{TaskId, counted, some_of};

/// A share such as 29 of 50 is not exact as a float.
const ROUNDING: f64 = 1e-9;

#[derive(Debug, Default)]
pub struct Gates {
    /// In percent, for every run.
    pub min_accuracy: Option<f64>,
    /// Whether a run may not be significantly worse than the first.
    pub fail_if_worse: bool,
}

impl Report<'_> {
    /// Why each gate that failed did so.
    pub fn failed_gates(&self, gates: &Gates) -> Vec<String> {
        let runs = &self.figures.runs;
        let too_low = runs.iter().filter_map(|run| below(run, gates.min_accuracy?));
        let is_due = |pair: &&Comparison| gates.fail_if_worse && pair.first == runs[0].name;
        let partial = self
            .runs
            .iter()
            .skip(1)
            .filter(|_| gates.fail_if_worse)
            .filter_map(|run| lacks(run, &self.runs[0]));
        too_low
            .chain(partial)
            .chain(self.figures.comparisons.iter().filter(is_due).filter_map(worse))
            .collect()
    }
}

fn below(run: &RunFigures, least: f64) -> Option<String> {
    let (low, high) =
        run.accuracy().map_or((0.0, 0.0), |it| (100.0 * it.percent.0, 100.0 * it.percent_high.0));
    let found = match run.counts.unresolved() {
        0 => format!("{low:.2}%"),
        open => format!("{low:.2}% to {high:.2}%, with {} unresolved", counted(open, "attempt")),
    };
    (low + ROUNDING < least).then(|| format!("--min-accuracy is {least}%, but {} has {found}.", run.name))
}

/// On a few tasks, no difference is significant.
fn lacks(run: &ScoredRun, baseline: &ScoredRun) -> Option<String> {
    let known =
        run.tasks.iter().map(|each| each.task).chain(run.run.excluded.iter().map(|it| &it.entry.task));
    let known: HashSet<&TaskId> = known.map(|task| &task.id).collect();
    let absent = baseline.tasks.iter().map(|each| &each.task.id).filter(|id| !known.contains(id));
    let absent: Vec<TaskId> = absent.cloned().collect();
    (!absent.is_empty()).then(|| {
        let (name, ids) = (&run.name, some_of(&absent));
        format!("--fail-if-worse: {name} lacks tasks of the first run: {ids}. Run them, or select those that both have.")
    })
}

fn worse(pair: &Comparison) -> Option<String> {
    let cause = match &pair.paired {
        Some(paired) if paired.difference.0 < 0.0 && !paired.could_be_noise => pair.conclusion.clone(),
        Some(_) if pair.left_out_tasks == 0 => return None,
        Some(_) => format!(
            "{} and {} have unresolved attempts on {}. Finish the runs, or give --errors wrong.",
            pair.first,
            pair.second,
            counted(pair.left_out_tasks, "shared task")
        ),
        None => pair.conclusion.clone(),
    };
    Some(format!("--fail-if-worse: {cause}"))
}
