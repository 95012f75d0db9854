//! How well one run's share of successes is known.

use super::{Interval, Z};
use crate::scoring::mean_over_tasks;

/// One task's attempts, which tend to succeed or fail together.
#[derive(Debug, Clone, Copy)]
pub struct TaskTrials {
    pub successes: usize,
    pub trials: usize,
}

impl TaskTrials {
    pub fn share(self) -> f64 {
        self.successes as f64 / self.trials as f64
    }

    /// Of at least one cluster.
    pub fn mean(clusters: impl IntoIterator<Item = Self>) -> f64 {
        mean_over_tasks(clusters.into_iter().map(|cluster| (cluster.successes, cluster.trials)))
    }
}

/// Wilson's score interval. `trials` is above zero, and need not be whole.
pub fn wilson(share: f64, trials: f64) -> Interval {
    let pull = Z * Z / trials;
    let centre = (share + pull / 2.0) / (1.0 + pull);
    let reach = Z * ((share * (1.0 - share) + pull / 4.0) / trials).sqrt() / (1.0 + pull);
    // Rounding error must not move an end off 0 or 1.
    Interval {
        low: if share > 0.0 { centre - reach } else { 0.0 },
        high: if share < 1.0 { centre + reach } else { 1.0 },
    }
}

/// Wilson's interval for the mean of the clusters' shares, on the number of independent trials that they are worth.
///
/// With one trial in each cluster, that is the plain interval. There is at least one cluster.
pub fn clustered_wilson(clusters: &[TaskTrials]) -> Interval {
    let (count, share) = (clusters.len() as f64, TaskTrials::mean(clusters.iter().copied()));
    if clusters.len() == 1 || share == 0.0 || share == 1.0 {
        // Nothing shows how alike a task's attempts are, so assume the worst.
        return wilson(share, count);
    }
    let if_independent =
        count * count / clusters.iter().map(|cluster| 1.0 / cluster.trials as f64).sum::<f64>();
    let spread: f64 = clusters.iter().map(|cluster| (cluster.share() - share).powi(2)).sum();
    let variance = spread / (count * (count - 1.0));
    wilson(share, (share * (1.0 - share) / variance).max(count).min(if_independent))
}

/// The chance that `k` of a task's attempts, drawn without replacement, include a success. `k <= trials`.
pub fn pass_at_k(TaskTrials { successes, trials }: TaskTrials, k: usize) -> f64 {
    let failures = trials - successes;
    let fails_next = |drawn: usize| failures.saturating_sub(drawn) as f64 / (trials - drawn) as f64;
    1.0 - (0..k).map(fails_next).product::<f64>()
}

#[cfg(test)]
mod tests {
    use super::super::assert_close;
    use super::*;

    #[track_caller]
    fn assert_clustered(tasks: &[(usize, usize)], low: f64, high: f64) {
        let clusters: Vec<_> =
            tasks.iter().map(|&(successes, trials)| TaskTrials { successes, trials }).collect();
        let interval = clustered_wilson(&clusters);
        assert_close(interval.low, low);
        assert_close(interval.high, high);
    }

    /// `proportion_confint(correct, total, method="wilson")`
    const WILSON: [(usize, usize, f64, f64); 7] = [
        (0, 1, 0.0, 0.7934506856227627),
        (1, 1, 0.2065493143772374, 1.0),
        (0, 10, 0.0, 0.27753279986288926),
        (10, 10, 0.7224672001371106, 1.0),
        (3, 7, 0.15821985525146964, 0.7495416354723428),
        (260, 301, 0.8204256439695037, 0.8979805756018784),
        (709, 934, 0.7306502873279074, 0.7854284117398588),
    ];

    #[test]
    fn single_attempts_and_repeats_that_always_agree_give_the_plain_interval() {
        for (correct, total, low, high) in WILSON {
            for repeats in [1, 5] {
                let tasks: Vec<_> =
                    (0..total).map(|n| (repeats * usize::from(n < correct), repeats)).collect();
                assert_clustered(&tasks, low, high);
            }
        }
    }

    /// The variance is that of `WLS(outcomes, ones, weights=1 / trials).fit(cov_type="cluster")`.
    #[test]
    fn repeats_count_for_what_they_add() {
        let even = [(3, 3), (2, 3), (0, 3), (1, 3), (3, 3), (3, 3), (0, 3), (2, 3)];
        assert_clustered(&even, 0.30647502338644855, 0.816017546382342);
        let uneven = [(4, 4), (0, 2), (1, 1), (2, 3), (0, 4), (3, 4)];
        assert_clustered(&uneven, 0.24794642756858187, 0.8414110381938145);
    }

    #[test]
    fn repeats_never_count_for_more_than_independent_attempts() {
        assert_clustered(&[(1, 2); 5], 0.23659309051256394, 0.7634069094874361);
    }

    /// `hypergeom.sf(0, trials, successes, k)`
    #[test]
    fn pass_at_k_is_the_hypergeometric_tail() {
        for (trials, successes, k, expected) in [
            (5, 0, 3, 0.0),
            (5, 5, 3, 1.0),
            (5, 2, 1, 0.4),
            (5, 2, 3, 0.9),
            (10, 3, 5, 0.9166666666666666),
            (200, 7, 100, 0.9929911172418123),
        ] {
            assert_close(pass_at_k(TaskTrials { successes, trials }, k), expected);
        }
    }
}
