//! What attempts took: turns, tokens, time and money.

use serde::Serialize;

use crate::report::scored::{ScoredAttempt, ScoredRun, seconds};
use crate::store::AttemptResult;
use crate::types::{RoleUsage, Status, Usage};

/// Means over the attempts that have a result. `None` is a figure that was not recorded.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Effort {
    pub finished: usize,
    pub turns: Option<f64>,
    pub actions: Option<f64>,
    pub prompt_tokens: Option<f64>,
    pub completion_tokens: Option<f64>,
    pub seconds: Option<f64>,
    pub cost: Option<f64>,
}

impl Effort {
    pub fn of(attempts: &[&ScoredAttempt]) -> Self {
        let results: Vec<&AttemptResult> = attempts.iter().filter_map(|each| each.result()).collect();
        let mean = |figure: fn(&AttemptResult) -> Option<f64>| {
            let known: Vec<f64> = results.iter().filter_map(|result| figure(result)).collect();
            (!known.is_empty()).then(|| known.iter().sum::<f64>() / known.len() as f64)
        };
        Self {
            finished: results.len(),
            turns: mean(|result| Some(result.llm_turns.into())),
            actions: mean(|result| Some(result.stats.total_actions.into())),
            prompt_tokens: mean(|result| Some(result.usage?.prompt_tokens as f64)),
            completion_tokens: mean(|result| Some(result.usage?.completion_tokens as f64)),
            seconds: mean(seconds),
            cost: total_cost(&results).map(|cost| cost / results.len() as f64),
        }
    }
}

/// `None` unless every result's cost is known.
fn total_cost(results: &[&AttemptResult]) -> Option<f64> {
    results.iter().map(|result| result.usage).sum::<Option<Usage>>()?.cost
}

/// A whole run's time and money.
#[derive(Debug, Serialize)]
pub struct Spending {
    pub median_seconds: Option<f64>,
    pub total_seconds: Option<f64>,
    /// Of the attempts that have a result.
    pub total_cost: Option<f64>,
    pub cost_per_solved: Option<f64>,
    /// Of the whole folder, failed and unfinished attempts included.
    pub billed_cost: Option<f64>,
    /// Attempts that were begun again, or in which a model call was.
    pub retried: usize,
    pub by_role: Vec<RoleUsage>,
    /// With `role` listing the roles that the model played.
    pub by_model: Vec<RoleUsage>,
}

impl Spending {
    pub fn of(run: &ScoredRun) -> Self {
        let results: Vec<&AttemptResult> = run.attempts().filter_map(ScoredAttempt::result).collect();
        let mut times: Vec<f64> = results.iter().filter_map(|result| seconds(result)).collect();
        times.sort_by(f64::total_cmp);
        let solved = run.attempts().filter(|each| each.standing.status == Status::Correct).count();
        let total_cost = total_cost(&results);
        let by_role = merged(results.iter().flat_map(|result| &result.usage_by_role), |a, b| {
            (&a.role, &a.model) == (&b.role, &b.model)
        });
        Self {
            median_seconds: median(&times),
            total_seconds: times.into_iter().reduce(|sum, each| sum + each),
            total_cost,
            cost_per_solved: total_cost.filter(|_| solved > 0).map(|cost| cost / solved as f64),
            billed_cost: run.run.invocations.iter().map(|each| each.spending).sum::<Usage>().cost,
            retried: results.iter().filter(|result| result.restarts > 0 || result.call_retries > 0).count(),
            by_model: merged(by_role.iter(), |a, b| a.model == b.model),
            by_role,
        }
    }
}

fn median(sorted: &[f64]) -> Option<f64> {
    Some(sorted.get(sorted.len().checked_sub(1)? / 2)?.midpoint(*sorted.get(sorted.len() / 2)?))
}

/// Sums of the parts that belong together, in the order in which each first appears.
fn merged<'a>(
    parts: impl Iterator<Item = &'a RoleUsage>,
    belong_together: fn(&RoleUsage, &RoleUsage) -> bool,
) -> Vec<RoleUsage> {
    let mut sums: Vec<RoleUsage> = Vec::new();
    for part in parts {
        let Some(sum) = sums.iter_mut().find(|sum| belong_together(sum, part)) else {
            sums.push(part.clone());
            continue;
        };
        if sum.role != part.role {
            sum.role = format!("{}, {}", sum.role, part.role);
        }
        sum.calls = sum.calls.saturating_add(part.calls);
        sum.seconds += part.seconds;
        sum.usage += part.usage;
    }
    sums
}
