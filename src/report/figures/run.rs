//! All figures of one run.

use std::collections::BTreeMap;

use serde::Serialize;

use super::agreement::{Agreement, agreements};
use super::coverage::{Evaluated, SiteErrors};
use super::effort::SpendingFigures;
use super::repeats::Repeats;
use super::{Effort, Estimate};
use crate::report::keys::{self, Label};
use crate::report::scored::{ScoredAttempt, ScoredRun, agent_of, model_of, small_models_of, tally};
use crate::scoring::{BestOf, Corrections, Counts, Failure, MeanReward};
use crate::types::{Dimension, Domain};

#[derive(Debug, Serialize)]
pub struct RunFigures {
    pub name: String,
    pub folder: String,
    pub agent: Option<String>,
    pub model: Option<String>,
    /// How many results each release of webforge made.
    pub releases: BTreeMap<String, usize>,
    /// Whether an `eval` is at work in its folder.
    pub running: bool,
    pub tasks: usize,
    pub counts: Counts,
    pub overall: Option<Group>,
    pub corrections: Corrections,
    /// Where attempts have reruns that do not count.
    pub best_with_reruns: Option<BestWithReruns>,
    pub levels: Groups,
    pub domains: Groups,
    pub domain_names: BTreeMap<String, String>,
    /// By the dimension's key, where any task has it.
    pub dimensions: BTreeMap<&'static str, Groups>,
    /// By each key of `--by`.
    pub by: BTreeMap<String, Groups>,
    pub finish_reasons: BTreeMap<String, usize>,
    /// Of the wrong attempts.
    pub failures: BTreeMap<Failure, usize>,
    /// By site, for those that have any.
    pub site_errors: BTreeMap<String, SiteErrors>,
    #[serde(skip)]
    pub has_live_tasks: bool,
    pub repeats: Repeats,
    pub spending: SpendingFigures,
    /// How many of the verdicts that count each judge gave.
    pub judges: BTreeMap<String, usize>,
    pub agreement: Vec<Agreement>,
}

#[derive(Debug, Serialize)]
pub struct BestWithReruns {
    /// As in `Best of two`.
    pub title: String,
    pub accuracy: Estimate,
}

impl BestWithReruns {
    fn of(run: &ScoredRun) -> Option<Self> {
        let BestOf { results, counts } = BestOf::of(run.run, &run.scoring)?;
        Some(Self { title: format!("Best of {results}"), accuracy: Estimate::of_tasks(&counts)? })
    }
}

pub type Groups = BTreeMap<Label, Group>;

/// The attempts that have something in common.
#[derive(Debug, Serialize)]
pub struct Group {
    pub accuracy: Estimate,
    pub evaluated: Evaluated,
    /// Where tasks have checks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reward: Option<MeanReward>,
    #[serde(rename = "mean")]
    pub effort: Effort,
}

impl Group {
    fn of(run: &ScoredRun, attempts: &[&ScoredAttempt]) -> Option<Self> {
        let reward =
            MeanReward::of(attempts.iter().map(|each| (each.task, each.attempt, each.judged.status)));
        let (accuracy, evaluated) = (Estimate::of_attempts(attempts)?, Evaluated::of(attempts));
        Some(Self { accuracy, evaluated, reward, effort: Effort::of(attempts, &small_models_of(run.run)) })
    }
}

impl RunFigures {
    pub fn of(run: &ScoredRun, by: &[String]) -> Self {
        let dimension = |dimension: Dimension| {
            let level = |each: &ScoredAttempt| dimension.of(each.task).map(|level| level.to_string());
            (dimension.key(), groups(run, level))
        };
        let by_key = |key: &String| (key.clone(), groups(run, |each| keys::values(each, key)));
        Self {
            name: run.name.clone(),
            folder: run.run.root.display().to_string(),
            agent: agent_of(run.run).map(Into::into),
            model: model_of(run.run).map(Into::into),
            releases: run.releases(),
            running: run.is_running,
            tasks: run.tasks.len(),
            counts: run.attempts().map(|each| each.judged.status).collect(),
            overall: Group::of(run, &run.attempts().collect::<Vec<_>>()),
            corrections: Corrections::of(run.run, &run.scoring),
            best_with_reruns: BestWithReruns::of(run),
            levels: groups(run, |each| keys::level(each.task)),
            domains: groups(run, |each| Domain::key_of(each.task)),
            domain_names: run.tasks.iter().filter_map(|each| keys::domain_and_name(each.task)).collect(),
            dimensions: Dimension::ALL
                .into_iter()
                .map(dimension)
                .filter(|(_, all)| !all.is_empty())
                .collect(),
            by: by.iter().map(by_key).collect(),
            finish_reasons: tally(run.attempts().map(ScoredAttempt::ending)),
            failures: tally(run.attempts().filter_map(|each| each.failure)),
            site_errors: SiteErrors::by_site(run),
            has_live_tasks: run.tasks.iter().any(|each| each.task.live_url().is_some()),
            repeats: Repeats::of(run),
            spending: SpendingFigures::of(run),
            judges: tally(run.attempts().filter_map(|each| Some(each.judged.verdict.as_ref()?.source()))),
            agreement: agreements(run),
        }
    }

    pub fn accuracy(&self) -> Option<Estimate> {
        self.overall.as_ref().map(|all| all.accuracy)
    }

    pub fn reward(&self) -> Option<MeanReward> {
        self.overall.as_ref()?.reward
    }

    pub fn mean(&self) -> Effort {
        self.overall.as_ref().map(|all| all.effort.clone()).unwrap_or_default()
    }
}

/// Attempts without a value form a group too, so that the groups add up, unless no attempt has one.
fn groups<V: IntoIterator<Item = String>>(run: &ScoredRun, values: impl Fn(&ScoredAttempt) -> V) -> Groups {
    let mut members: BTreeMap<Label, Vec<&ScoredAttempt>> = BTreeMap::new();
    for attempt in run.attempts() {
        let mut labels = values(attempt).into_iter().map(Label::Value).peekable();
        let none = labels.peek().is_none().then_some(Label::None);
        labels.chain(none).for_each(|label| members.entry(label).or_default().push(attempt));
    }
    if members.keys().all(|label| *label == Label::None) {
        return Groups::new();
    }
    members.into_iter().filter_map(|(label, attempts)| Some((label, Group::of(run, &attempts)?))).collect()
}
