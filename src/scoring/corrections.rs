//! What was done to a run after its attempts ended. Whatever shows the run's score shows this too.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Accuracy, Counts, Scoring};
use crate::store::{Attempt, ExcludedTask, Run, RunTask};
use crate::types::{RerunReason, Status, TaskId, counted, some_of};

#[derive(Debug, Serialize)]
pub struct Corrections {
    pub labels: Vec<LabelledAttempt>,
    pub excluded: Vec<Exclusion>,
    pub reruns: Vec<RerunAttempt>,
    /// The tasks on which the judge model that counts was asked again, and has given both verdicts.
    pub rejudged: Vec<TaskId>,
    /// The tasks with a result whose file no longer says what the attempt did.
    pub edited: Vec<TaskId>,
    /// The tasks whose ground truth was given after the run.
    pub ground_truths: Vec<TaskId>,
    /// All of it in words. Empty if the run is as it ended.
    pub sentences: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct LabelledAttempt {
    pub task_id: TaskId,
    pub attempt: u32,
    pub rerun: u8,
    pub status: Status,
    pub status_without_label: Status,
    pub note: String,
}

#[derive(Debug, Serialize)]
pub struct Exclusion {
    pub task_id: TaskId,
    pub reason: String,
    /// What its attempts would count as.
    pub counts: Counts,
}

#[derive(Debug, Serialize)]
pub struct RerunAttempt {
    pub task_id: TaskId,
    pub attempt: u32,
    pub rerun: u8,
    pub reason: RerunReason,
    pub status: Status,
}

impl Corrections {
    pub fn of(run: &Run, scoring: &Scoring) -> Self {
        let results = || run.tasks.iter().flat_map(|entry| entry.results().map(|it| (&entry.task, it)));
        let labels = results().filter_map(|(task, attempt)| {
            attempt.label(task).map(|label| LabelledAttempt {
                task_id: task.id.clone(),
                attempt: attempt.number,
                rerun: attempt.rerun_number(),
                status: label.status(),
                status_without_label: scoring.unlabelled_status(task, attempt).status,
                note: label.reason.clone(),
            })
        });
        let reruns = results().filter_map(|(task, attempt)| {
            attempt.rerun.map(|rerun| RerunAttempt {
                task_id: task.id.clone(),
                attempt: attempt.number,
                rerun: rerun.number,
                reason: rerun.reason,
                status: scoring.status(task, attempt).status,
            })
        });
        let excluded = run.excluded.iter().map(|ExcludedTask { entry, reason }| Exclusion {
            task_id: entry.task.id.clone(),
            reason: reason.clone(),
            counts: entry.attempts.iter().map(|it| scoring.status(&entry.task, it).status).collect(),
        });
        let rejudged = results().filter(|(task, attempt)| {
            let counted = scoring.status(task, attempt).verdict.filter(|verdict| verdict.method.asks_model());
            counted.is_some_and(|counted| {
                attempt
                    .verdicts(task)
                    .any(|it| it.answers_the_same_question(&counted) && it.correct != counted.correct)
            })
        });
        let edited = run.tasks.iter().filter(|entry| entry.results().any(Attempt::was_edited));
        let mut all = Self {
            labels: labels.collect(),
            excluded: excluded.collect(),
            reruns: reruns.collect(),
            rejudged: rejudged.map(|(task, _)| task.id.clone()).collect(),
            edited: edited.map(|entry| entry.task.id.clone()).collect(),
            ground_truths: run.corrected_truths(),
            sentences: Vec::new(),
        };
        all.sentences = (all.of_exclusions().into_iter())
            .chain(all.of_labels())
            .chain(all.of_reruns())
            .chain(best_in_words(run, scoring))
            .chain(raised_time_limits(run))
            .chain(named("The judge was asked again, and changed its verdict", &all.rejudged))
            .chain(named("Results edited after the run", &all.edited))
            .chain(named("Ground truths given after the run", &all.ground_truths))
            .collect();
        all
    }

    /// Every task is named, however many there are.
    fn of_exclusions(&self) -> Vec<String> {
        let mut by_reason: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for Exclusion { task_id, reason, counts } in &self.excluded {
            let statuses = Status::ALL.into_iter().filter(|&status| counts.of(status) > 0);
            let statuses: Vec<_> = statuses.map(Status::as_str).collect();
            by_reason.entry(reason).or_default().push(format!("{task_id} ({})", statuses.join(", ")));
        }
        let sentence = |(reason, tasks): (&str, Vec<String>)| {
            let (were, reason) = (subject(tasks.len(), "task"), reason.trim_end_matches('.'));
            format!("{were} excluded from every figure: {}. Reason: {reason}.", tasks.join(", "))
        };
        by_reason.into_iter().map(sentence).collect()
    }

    fn of_labels(&self) -> Option<String> {
        let changes = [Status::Correct, Status::Wrong].into_iter().filter_map(|status| {
            let changed =
                self.labels.iter().filter(|it| it.status == status && it.status_without_label != status);
            let ids: Vec<TaskId> = changed.map(|it| it.task_id.clone()).collect();
            (!ids.is_empty()).then(|| format!("{} to {} ({})", ids.len(), status.as_str(), tasks(ids)))
        });
        let changes = Vec::from_iter(changes).join(" and ");
        let changed = if changes.is_empty() { "no verdict" } else { &changes };
        let were = subject(self.labels.len(), "attempt");
        (!self.labels.is_empty()).then(|| format!("{were} labelled after the run, which changed {changed}."))
    }

    fn of_reruns(&self) -> impl Iterator<Item = String> {
        [RerunReason::Timeout, RerunReason::Wrong, RerunReason::Deleted].into_iter().filter_map(|reason| {
            let reruns = self.reruns.iter().filter(|it| it.reason == reason);
            let attempts: BTreeSet<_> = reruns.map(|it| (&it.task_id, it.attempt)).collect();
            let (count, ids) =
                (attempts.len(), tasks(attempts.iter().map(|(id, _)| (*id).clone()).collect()));
            let what = match reason {
                RerunReason::Timeout => format!("{} rerun after a timeout", subject(count, "attempt")),
                RerunReason::Wrong => format!("{} rerun", subject(count, "wrong attempt")),
                RerunReason::Deleted => {
                    format!("{} deleted or damaged, which is a rerun", subject(count, "result"))
                }
            };
            let counts = if reason.counts() { "new" } else { "first" };
            (count > 0).then(|| format!("{what} ({ids}). The score counts the {counts} results."))
        })
    }
}

fn named(what: &str, ids: &[TaskId]) -> Option<String> {
    (!ids.is_empty()).then(|| format!("{what}: {}.", tasks(ids.into())))
}

/// `1 task was`, `2 tasks were`.
fn subject(count: usize, noun: &str) -> String {
    format!("{} {}", counted(count, noun), if count == 1 { "was" } else { "were" })
}

fn tasks(mut ids: Vec<TaskId>) -> String {
    ids.dedup();
    some_of(&ids)
}

/// The score if each attempt counted with the best of its results, from the one that counts on.
pub struct BestOf {
    /// The most results that an attempt has to choose from, as a word if it is two.
    pub results: String,
    /// For each task.
    pub counts: Vec<Counts>,
}

impl BestOf {
    /// `None` if every result that could count does.
    pub fn of(run: &Run, scoring: &Scoring) -> Option<Self> {
        let attempts = run.tasks.iter().flat_map(|entry| entry.attempts.iter().map(move |it| (entry, it)));
        let reruns =
            attempts.map(|(entry, it)| entry.reruns_after(it).count()).max().filter(|&most| most > 0)?;
        let best = |entry: &RunTask, first: &Attempt| {
            let all = std::iter::once(first).chain(entry.reruns_after(first));
            // An unresolved result may yet be correct.
            let rank = |status: &Status| (*status != Status::Correct, *status == Status::Wrong);
            all.map(|it| scoring.status(&entry.task, it).status).min_by_key(rank)
        };
        let counts = |entry: &RunTask| entry.attempts.iter().filter_map(|first| best(entry, first)).collect();
        let results = if reruns == 1 { "two".into() } else { (reruns + 1).to_string() };
        Some(Self { results, counts: run.tasks.iter().map(counts).collect() })
    }
}

fn best_in_words(run: &Run, scoring: &Scoring) -> Option<String> {
    let BestOf { results, counts } = BestOf::of(run, scoring)?;
    let accuracy = Accuracy::of(&counts)?;
    let why_a_range = if accuracy.high > accuracy.low { ", while some results are unresolved" } else { "" };
    Some(format!("The best of {results} would give {accuracy}{why_a_range}."))
}

fn raised_time_limits(run: &Run) -> Option<String> {
    let (was, raised) = (run.record.as_ref()?.time_limit()?, run.raised_time_limits()?);
    Some(format!("The time limit was raised from {was} s to {raised}."))
}
