//! Intervals and tests, on plain numbers. `docs/reports.md` gives the formulas.
//!
//! The tests' expected values were worked out with SciPy 1.17 and statsmodels 0.15.

mod paired;
mod proportion;

pub use paired::{cohens_kappa, difference_interval, holm, mcnemar, permutation_test};
pub use proportion::{TaskTrials, clustered_wilson, pass_at_k, wilson};

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959963984540054;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

#[cfg(test)]
#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{found} is not {expected}");
}
