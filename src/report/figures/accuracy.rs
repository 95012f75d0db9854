//! A share of successes, with its count and its interval.

use serde::Serialize;

use super::Percent;
use crate::report::scored::ScoredAttempt;
use crate::report::statistics::{Interval, TaskTrials, clustered_wilson, wilson};
use crate::scoring::{Accuracy, Counts};

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Estimate {
    /// If every unresolved attempt is wrong.
    pub percent: Percent,
    /// If every unresolved attempt is right.
    pub percent_high: Percent,
    /// `None` where the figure is no fraction of attempts, as with uneven repeats or pass@k. `unresolved` and
    /// `total` then count tasks.
    pub correct: Option<usize>,
    pub unresolved: usize,
    pub total: usize,
    /// At 95%, spanning both ends of the range.
    pub interval: [Percent; 2],
}

impl Estimate {
    /// Of attempts that come task by task. `None` of none.
    pub fn of_attempts(attempts: &[&ScoredAttempt]) -> Option<Self> {
        let count = |attempts: &[&ScoredAttempt]| attempts.iter().map(|each| each.judged.status).collect();
        let tasks: Vec<Counts> = attempts.chunk_by(|a, b| a.task.id == b.task.id).map(count).collect();
        Self::of_tasks(&tasks)
    }

    pub fn of_tasks(tasks: &[Counts]) -> Option<Self> {
        let accuracy = Accuracy::of(tasks)?;
        let unresolved = tasks.iter().map(Counts::unresolved);
        let (correct, unresolved, total) = match accuracy.fraction {
            Some((correct, total)) => (Some(correct), unresolved.sum(), total),
            None => (None, unresolved.filter(|&attempts| attempts > 0).count(), tasks.len()),
        };
        let interval = |successes: fn(&Counts) -> usize| {
            let cluster = |task: &Counts| TaskTrials { successes: successes(task), trials: task.total() };
            clustered_wilson(&tasks.iter().map(cluster).collect::<Vec<_>>())
        };
        let (worst, best) =
            (interval(|task| task.correct), interval(|task| task.correct + task.unresolved()));
        Some(Self {
            percent: Percent(accuracy.low),
            percent_high: Percent(accuracy.high),
            correct,
            unresolved,
            total,
            interval: Percent::ends(Interval {
                low: worst.low.min(best.low),
                high: worst.high.max(best.high),
            }),
        })
    }

    /// Of independent trials.
    pub fn of_count(correct: usize, total: usize) -> Option<Self> {
        Some(Self { correct: Some(correct), ..Self::of_expected(correct as f64, total)? })
    }

    /// Of trials that each score between 0 and 1. They vary less than all or nothing would, so the interval
    /// errs on the wide side.
    pub fn of_expected(successes: f64, total: usize) -> Option<Self> {
        let share = (total > 0).then(|| Percent(successes / total as f64))?;
        let interval = Percent::ends(wilson(share.0, total as f64));
        Some(Self { percent: share, percent_high: share, correct: None, unresolved: 0, total, interval })
    }
}
