//! Runs with the status of every attempt worked out once.

use std::collections::BTreeMap;

use serde_json::Value;

use super::ReportOptions;
use super::names::names;
use super::statistics::TaskTrials;
use crate::config::LlmSection;
use crate::scoring::{AttemptStatus, Counts, Evidence, Failure, Scoring, ScoringInUse, valid_verdicts};
use crate::store::{self, Attempt, AttemptOutcome, AttemptResult, Run, RunTask};
use crate::types::{Task, Verdict};

/// The selected part of a run.
pub struct SelectedRun {
    pub run: Run,
    /// The run's tasks before any were selected.
    pub all_tasks: usize,
}

pub struct ScoredRun<'a> {
    /// No other run of the report has it.
    pub name: String,
    pub run: &'a Run,
    pub all_tasks: usize,
    pub scoring: Scoring,
    /// Whether an `eval` is at work in its folder.
    pub is_running: bool,
    pub tasks: Vec<ScoredTask<'a>>,
}

pub struct ScoredTask<'a> {
    pub task: &'a Task,
    pub attempts: Vec<ScoredAttempt<'a>>,
    /// The other results of attempts that were rerun.
    pub uncounted: Vec<ScoredAttempt<'a>>,
}

pub struct ScoredAttempt<'a> {
    pub task: &'a Task,
    pub attempt: &'a Attempt,
    pub judged: AttemptStatus,
    pub failure: Option<Failure>,
}

pub fn score<'a>(runs: &'a [SelectedRun], options: &ReportOptions) -> Vec<ScoredRun<'a>> {
    let named = runs.iter().zip(names(&Vec::from_iter(runs.iter().map(|each| &each.run))));
    named
        .map(|(SelectedRun { run, all_tasks }, name)| {
            let scoring = Scoring { only: options.method, errors: options.errors, ..Scoring::of(run) };
            let tasks = run.tasks.iter().map(|RunTask { task, attempts, uncounted }| {
                let scored = |all: &'a [Attempt]| {
                    all.iter().map(|it| ScoredAttempt::new(run, task, it, &scoring)).collect()
                };
                ScoredTask { task, attempts: scored(attempts), uncounted: scored(uncounted) }
            });
            let (tasks, is_running) = (tasks.collect(), store::is_running(&run.root));
            ScoredRun { name, run, all_tasks: *all_tasks, scoring, is_running, tasks }
        })
        .collect()
}

pub fn model_of(run: &Run) -> Option<&str> {
    setting(run, "llm", "model")
}

/// Those of the `secondary` sections, unless they also serve as large ones.
pub fn small_models_of(run: &Run) -> Vec<&str> {
    let named =
        |sections: [LlmSection; 2]| sections.into_iter().filter_map(|it| setting(run, it.key(), "model"));
    let is_large = |model: &&str| named([LlmSection::Main, LlmSection::Text]).any(|large| large == *model);
    named([LlmSection::Secondary, LlmSection::SecondaryText]).filter(|model| !is_large(model)).collect()
}

pub fn agent_of(run: &Run) -> Option<&str> {
    setting(run, "agent", "type")
}

fn setting<'a>(run: &'a Run, section: &str, key: &str) -> Option<&'a str> {
    let value = run.record.as_ref()?.setting(section, key);
    value.and_then(Value::as_str).filter(|text| !text.is_empty())
}

impl<'a> ScoredRun<'a> {
    /// Task by task.
    pub fn attempts(&self) -> impl Iterator<Item = &ScoredAttempt<'a>> {
        self.tasks.iter().flat_map(|task| &task.attempts)
    }

    /// The most attempts that any task has.
    pub fn repeats(&self) -> usize {
        self.tasks.iter().map(|task| task.attempts.len()).max().unwrap_or(1)
    }

    /// How many results each release of webforge made.
    pub fn releases(&self) -> BTreeMap<String, usize> {
        tally(self.attempts().filter_map(|each| each.attempt.release().map(Into::into)))
    }
}

/// How these attempts got the verdicts that count.
pub fn scoring_in_use<'a>(attempts: impl Iterator<Item = &'a ScoredAttempt<'a>>) -> ScoringInUse {
    ScoringInUse::of(
        attempts
            .filter_map(|each| Some((each.task, Evidence::of(each.attempt)?, each.judged.verdict.as_ref()?))),
    )
}

/// The releases in a few words. `None` where webforge made no result.
pub fn release_names(releases: &BTreeMap<String, usize>) -> Option<String> {
    (!releases.is_empty()).then(|| Vec::from_iter(releases.keys().map(String::as_str)).join(" and "))
}

pub fn tally<T: Ord>(items: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

impl<'a> ScoredTask<'a> {
    /// Counted or not, each attempt's in the order in which they were made.
    pub fn results(&self) -> impl Iterator<Item = &ScoredAttempt<'a>> {
        let mut all = Vec::from_iter(self.attempts.iter().chain(&self.uncounted));
        all.sort_by_key(|each| (each.attempt.number, each.attempt.rerun_number()));
        all.into_iter()
    }

    pub fn counts(&self) -> Counts {
        self.attempts.iter().map(|each| each.judged.status).collect()
    }

    /// `None` while any of its attempts is unresolved.
    pub fn resolved(&self) -> Option<TaskTrials> {
        let counts = self.counts();
        (counts.unresolved() == 0).then(|| TaskTrials { successes: counts.correct, trials: counts.total() })
    }

    /// What the agent was given. A result that another harness left in the folder may not be of the run's row.
    pub fn prompt(&self) -> &'a str {
        let foreign = self.attempts.iter().filter(|each| each.attempt.release().is_none());
        let mut prompts = foreign.filter_map(ScoredAttempt::result).map(|result| &result.task_prompt);
        prompts.find(|prompt| !prompt.is_empty()).unwrap_or(&self.task.prompt)
    }
}

impl<'a> ScoredAttempt<'a> {
    pub fn new(run: &Run, task: &'a Task, attempt: &'a Attempt, scoring: &Scoring) -> Self {
        let judged = scoring.status(task, attempt);
        Self { task, attempt, failure: Failure::of(run, task, attempt, judged.status), judged }
    }

    pub fn result(&self) -> Option<&'a AttemptResult> {
        self.attempt.result()
    }

    pub fn prompt(&self) -> &'a str {
        self.result().map_or(&self.task.prompt, |result| result.prompt(self.task))
    }

    /// Those of every judge that still hold, newest first.
    pub fn verdicts(&self) -> impl Iterator<Item = &'a Verdict> {
        valid_verdicts(self.task, self.attempt)
    }

    pub fn seconds(&self) -> Option<f64> {
        seconds(self.result()?)
    }

    /// The finish reason, or what there is instead of a result.
    pub fn ending(&self) -> String {
        match &self.attempt.outcome {
            AttemptOutcome::Result(result) => {
                result.finish_reason.map_or("unknown", |reason| reason.as_str()).into()
            }
            AttemptOutcome::Error(error) => format!("{} error", error.cause.as_str()),
            AttemptOutcome::ForeignError(_) => "error".into(),
            AttemptOutcome::Damaged(_) => "damaged".into(),
            AttemptOutcome::Unreadable(_) => "unreadable".into(),
            AttemptOutcome::Lost => "deleted".into(),
            AttemptOutcome::Missing => "missing".into(),
        }
    }
}

/// `None` where the harness did not record it.
pub fn seconds(result: &AttemptResult) -> Option<f64> {
    Some(result.elapsed_time_seconds).filter(|&seconds| seconds > 0.0)
}
