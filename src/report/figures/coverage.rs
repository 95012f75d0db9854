//! How much of a run could be evaluated, and which sites kept the rest from it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Estimate, Percent};
use crate::report::keys;
use crate::report::scored::{ScoredAttempt, ScoredRun};
use crate::store::AttemptOutcome;
use crate::types::ErrorCause;

/// The attempts that have a verdict. The rest need not be like them, so this is no score of the whole.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Evaluated {
    pub attempts: usize,
    pub of: usize,
    pub coverage: Percent,
    /// `None` if none is.
    pub solved: Option<Estimate>,
}

impl Evaluated {
    /// Of at least one attempt.
    pub fn of(all: &[&ScoredAttempt]) -> Self {
        // Also where errors count as wrong, they were not evaluated.
        let evaluated: Vec<_> = all.iter().copied().filter(|each| each.judged.verdict.is_some()).collect();
        let (attempts, of) = (evaluated.len(), all.len());
        Self {
            attempts,
            of,
            coverage: Percent(attempts as f64 / of as f64),
            solved: Estimate::of_attempts(&evaluated),
        }
    }
}

#[derive(Debug, Default, Serialize)]
pub struct SiteErrors {
    pub errors: usize,
    /// All on that site.
    pub attempts: usize,
    /// The message of one of the errors.
    pub example: String,
}

impl SiteErrors {
    pub fn by_site(run: &ScoredRun) -> BTreeMap<String, Self> {
        let mut sites: BTreeMap<String, Self> = BTreeMap::new();
        for each in run.attempts() {
            let site = sites.entry(keys::site(each.task)).or_default();
            site.attempts += 1;
            if let AttemptOutcome::Error(error) = &each.attempt.outcome
                && error.cause == ErrorCause::Site
            {
                site.errors += 1;
                site.example.clone_from(&error.message);
            }
        }
        sites.retain(|_, site| site.errors > 0);
        sites
    }
}
