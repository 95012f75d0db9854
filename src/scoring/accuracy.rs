//! Adding up the statuses of attempts.

use std::collections::BTreeMap;
use std::fmt;

use crate::store::Attempt;
use crate::types::{Status, Task};

/// Attempts by status. Collect it from statuses.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
pub struct Counts {
    pub correct: usize,
    pub wrong: usize,
    pub error: usize,
    pub unjudged: usize,
    pub missing: usize,
}

impl Counts {
    pub fn of(&self, status: Status) -> usize {
        match status {
            Status::Correct => self.correct,
            Status::Wrong => self.wrong,
            Status::Error => self.error,
            Status::Unjudged => self.unjudged,
            Status::Missing => self.missing,
        }
    }

    pub fn unresolved(&self) -> usize {
        self.error + self.unjudged + self.missing
    }

    pub fn total(&self) -> usize {
        self.correct + self.wrong + self.unresolved()
    }
}

impl FromIterator<Status> for Counts {
    fn from_iter<I: IntoIterator<Item = Status>>(statuses: I) -> Self {
        let mut counts = Self::default();
        for status in statuses {
            *match status {
                Status::Correct => &mut counts.correct,
                Status::Wrong => &mut counts.wrong,
                Status::Error => &mut counts.error,
                Status::Unjudged => &mut counts.unjudged,
                Status::Missing => &mut counts.missing,
            } += 1;
        }
        counts
    }
}

/// The mean over tasks of each one's share, so that repeating a task gives it no more weight.
///
/// A task is a part of its attempts and the number of them all. There is at least one task.
pub fn mean_over_tasks(tasks: impl IntoIterator<Item = (usize, usize)>) -> f64 {
    // Whole numbers are added before they are divided, so that the order of the tasks changes no digit.
    let (mut parts_by_attempts, mut count) = (BTreeMap::<usize, usize>::new(), 0);
    for (part, attempts) in tasks {
        *parts_by_attempts.entry(attempts).or_default() += part;
        count += 1;
    }
    let shares = parts_by_attempts.into_iter().map(|(attempts, parts)| parts as f64 / attempts as f64);
    shares.sum::<f64>() / f64::from(count)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Accuracy {
    /// A share of 1, if every unresolved attempt is wrong.
    pub low: f64,
    /// If every one is right.
    pub high: f64,
    /// The correct attempts and all attempts. `None` where tasks have different numbers of attempts, as the
    /// accuracy is then not that fraction.
    pub fraction: Option<(usize, usize)>,
}

impl Accuracy {
    /// From each task's counts. `None` of no tasks.
    pub fn of(tasks: &[Counts]) -> Option<Self> {
        let repeats = tasks.first()?.total();
        let mean =
            |part: fn(&Counts) -> usize| mean_over_tasks(tasks.iter().map(|task| (part(task), task.total())));
        let is_even = tasks.iter().all(|task| task.total() == repeats);
        Some(Self {
            low: mean(|task| task.correct),
            high: mean(|task| task.correct + task.unresolved()),
            fraction: is_even.then(|| (tasks.iter().map(|task| task.correct).sum(), repeats * tasks.len())),
        })
    }
}

impl fmt::Display for Accuracy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1}%", 100.0 * self.low)?;
        if self.high > self.low { write!(f, " to {:.1}%", 100.0 * self.high) } else { Ok(()) }
    }
}

/// The mean over tasks of each one's mean reward. Only a check gives one.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct MeanReward {
    pub mean: f64,
    /// Those that have a reward. An unresolved one has none.
    pub attempts: usize,
}

impl MeanReward {
    /// Of attempts that come task by task. `None` if none has a reward.
    pub fn of<'a>(attempts: impl Iterator<Item = (&'a Task, &'a Attempt, Status)>) -> Option<Self> {
        let reward = |(task, attempt, status): (&'a Task, &Attempt, Status)| {
            let error_as_wrong = (status == Status::Wrong && task.code.check.is_some()).then_some(0.0);
            Some((
                &task.id,
                attempt.result().and_then(|it| Some(it.check.as_ref()?.reward)).or(error_as_wrong)?,
            ))
        };
        let rewards: Vec<_> = attempts.filter_map(reward).collect();
        let mean = |task: &[(_, f64)]| task.iter().map(|(_, reward)| reward).sum::<f64>() / task.len() as f64;
        let means: Vec<f64> = rewards.chunk_by(|one, other| one.0 == other.0).map(mean).collect();
        (!means.is_empty())
            .then(|| Self { mean: means.iter().sum::<f64>() / means.len() as f64, attempts: rewards.len() })
    }
}
