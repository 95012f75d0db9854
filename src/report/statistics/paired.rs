//! Two sets of outcomes on the same tasks.

use statrs::function::beta::beta_reg;

use super::{Interval, Z};

const SEED: u64 = 0;
const SHUFFLES: usize = 100_000;
/// Up to here, trying every choice of signs is less work than the shuffles.
const MOST_TO_ENUMERATE: usize = 16;
/// Sums closer than this are the same sum, added up in another order.
const TIE: f64 = 1e-9;

/// The two-sided p-value of the exact McNemar test, from the tasks that only one or the other run solved.
pub fn mcnemar(only_one: usize, only_other: usize) -> f64 {
    if only_one == only_other {
        return 1.0;
    }
    let (fewer, more) = (only_one.min(only_other) as f64, only_one.max(only_other) as f64);
    (2.0 * beta_reg(more, fewer + 1.0, 0.5)).min(1.0)
}

/// The two-sided p-value of the tasks' differences, against swapping the two runs within tasks at random.
pub fn permutation_test(differences: &[f64]) -> f64 {
    let observed = differences.iter().sum::<f64>().abs();
    let is_as_large = |sum: &f64| sum.abs() >= observed - TIE;
    let mut sizes: Vec<f64> = differences.iter().map(|each| each.abs()).filter(|&size| size > TIE).collect();
    if sizes.len() <= MOST_TO_ENUMERATE {
        let sums = sizes
            .iter()
            .fold(vec![0.0], |sums, size| sums.iter().flat_map(|sum| [sum + size, sum - size]).collect());
        return sums.iter().copied().filter(is_as_large).count() as f64 / sums.len() as f64;
    }
    // Differences come in few sizes, and one random word gives the signs of 64 of a size.
    sizes.sort_by(f64::total_cmp);
    let batches: Vec<&[f64]> =
        sizes.chunk_by(|a, b| b - a < TIE).flat_map(|alike| alike.chunks(64)).collect();
    let mut random = fastrand::Rng::with_seed(SEED);
    let mut signed_sum = |batch: &&[f64]| {
        let positive = (random.u64(..) >> (64 - batch.len())).count_ones();
        batch[0] * (2.0 * f64::from(positive) - batch.len() as f64)
    };
    let as_large =
        (0..SHUFFLES).map(|_| batches.iter().map(&mut signed_sum).sum()).filter(is_as_large).count();
    (as_large + 1) as f64 / (SHUFFLES + 1) as f64
}

/// Bonett and Price's interval for the mean of differences between -1 and 1.
///
/// It adds one task won by each run, which keeps the interval from collapsing where few tasks differ.
pub fn difference_interval(differences: &[f64]) -> Interval {
    let padded = || differences.iter().chain(&[1.0, -1.0]);
    let count = padded().count() as f64;
    let mean = padded().sum::<f64>() / count;
    let reach = Z * padded().map(|each| (each - mean).powi(2)).sum::<f64>().sqrt() / count;
    Interval { low: (mean - reach).max(-1.0), high: (mean + reach).min(1.0) }
}

/// The p-values, in their own order, after Holm's correction for having made all these tests.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut adjusted, mut floor) = (p_values.to_vec(), 0.0_f64);
    for (rank, index) in order.into_iter().enumerate() {
        floor = floor.max(p_values[index] * (p_values.len() - rank) as f64);
        adjusted[index] = floor.min(1.0);
    }
    adjusted
}

/// Agreement beyond chance, from `counts[first passed][second passed]`. `None` where chance alone is perfect.
pub fn cohens_kappa(counts: [[usize; 2]; 2]) -> Option<f64> {
    let [[neither, second], [first, both]] = counts.map(|row| row.map(|count| count as f64));
    let scale = (both + first) * (first + neither) + (both + second) * (second + neither);
    (scale > 0.0).then(|| 2.0 * (both * neither - first * second) / scale)
}

#[cfg(test)]
mod tests {
    use super::super::assert_close;
    use super::*;

    fn repeated(counts: &[(f64, usize)]) -> Vec<f64> {
        counts.iter().flat_map(|&(difference, count)| vec![difference; count]).collect()
    }

    /// `mcnemar([[0, one], [other, 0]], exact=True)`
    #[test]
    fn mcnemar_is_exact_at_any_size() {
        for (one, other, p) in [
            (0, 0, 1.0),
            (1, 0, 1.0),
            (5, 0, 0.0625),
            (0, 6, 0.03125),
            (4, 4, 1.0),
            (10, 2, 0.03857421875),
            (60, 95, 0.006132892626972146),
            (934, 0, 1.3772540099066388e-281),
            (4900, 5100, 0.04658552770494645),
        ] {
            assert_close(mcnemar(one, other), p);
        }
    }

    /// `permutation_test((differences,), np.sum, permutation_type="samples")`
    #[test]
    fn few_differences_are_permuted_in_every_way() {
        let thirds = [1.0, 2.0, -1.0, 3.0, 0.0, 1.0, 2.0, -2.0, 3.0, 1.0].map(|count| count / 3.0);
        assert_close(permutation_test(&thirds), 0.125);
        assert_close(permutation_test(&[0.0; 50]), 1.0);
    }

    /// The same call with two million resamples, and McNemar's test, which this is for whole differences.
    #[test]
    fn many_differences_are_shuffled_alike_in_any_order() {
        let (third, two_thirds) = (1.0 / 3.0, 2.0 / 3.0);
        let mut mixed =
            repeated(&[(third, 30), (-third, 22), (two_thirds, 12), (-two_thirds, 6), (1.0, 4), (-1.0, 2)]);
        let p = permutation_test(&mixed);
        assert!((p - 0.05977).abs() < 0.003, "{p}");
        mixed.reverse();
        assert_eq!(permutation_test(&mixed), p);
        assert!((permutation_test(&repeated(&[(1.0, 60), (-1.0, 95)])) - 0.00613).abs() < 0.001);
        assert_close(permutation_test(&[1.0; 100]), 1.0 / 100_001.0);
    }

    /// `norm.interval(0.95, padded.mean(), sem(padded, ddof=0))`
    #[test]
    fn a_difference_has_an_interval_even_where_all_tasks_agree() {
        for (won, lost, tied, low, high) in [
            (10, 2, 28, 0.02564484680733184, 0.3553075341450491),
            (0, 0, 10, -0.23098397072494634, 0.23098397072494634),
            (7, 0, 0, 0.3671396076000955, 1.0),
        ] {
            let interval = difference_interval(&repeated(&[(1.0, won), (-1.0, lost), (0.0, tied)]));
            assert_close(interval.low, low);
            assert_close(interval.high, high);
        }
    }

    /// `multipletests(p_values, method="holm")`
    #[test]
    fn holm_keeps_the_order_of_the_p_values() {
        for (found, expected) in holm(&[0.01, 0.04, 0.03, 0.6]).into_iter().zip([0.04, 0.09, 0.09, 0.6]) {
            assert_close(found, expected);
        }
    }

    /// `cohens_kappa(counts).kappa`
    #[test]
    fn kappa_is_undefined_where_both_judges_always_say_the_same_word() {
        assert_close(cohens_kappa([[20, 5], [10, 15]]).unwrap(), 0.4);
        assert_eq!(cohens_kappa([[0, 0], [0, 9]]), None);
    }
}
