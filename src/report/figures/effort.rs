//! What attempts took: turns, tokens, time and money.

use serde::Serialize;

use super::{KnownUsage, RoleFigures};
use crate::report::scored::{ScoredAttempt, ScoredRun, seconds};
use crate::store::AttemptResult;
use crate::types::{Status, Usage};

/// Means over the attempts that have a result. `None` is a figure that was not recorded.
///
/// Tokens and cost must be known for every attempt, as the rest need not be like the whole.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Effort {
    pub finished: usize,
    /// Those of them whose tokens are not known.
    pub uncounted: usize,
    pub turns: Option<f64>,
    pub actions: Option<f64>,
    pub prompt_tokens: Option<f64>,
    pub completion_tokens: Option<f64>,
    pub seconds: Option<f64>,
    pub cost: Option<f64>,
    /// Where the run has models of both sizes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_size: Option<TokensBySize>,
    pub turn_seconds: Option<TurnTime>,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct TokensBySize {
    pub large: MeanTokens,
    pub small: MeanTokens,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct MeanTokens {
    pub prompt_tokens: Option<f64>,
    pub completion_tokens: Option<f64>,
}

impl TokensBySize {
    fn of(results: &[&AttemptResult], small_models: &[&str]) -> Option<Self> {
        let mean = |is_small: bool| {
            let roles = results.iter().flat_map(|result| &result.usage_by_role);
            let used: Vec<_> =
                roles.filter(|role| small_models.contains(&&*role.model) == is_small).collect();
            let total: KnownUsage = used.iter().map(|role| KnownUsage::of(role.usage)).sum();
            let mean = |tokens: Option<u64>| {
                Some(if used.is_empty() { 0.0 } else { tokens? as f64 / results.len() as f64 })
            };
            MeanTokens {
                prompt_tokens: mean(total.prompt_tokens),
                completion_tokens: mean(total.completion_tokens),
            }
        };
        (!small_models.is_empty() && !results.is_empty())
            .then(|| Self { large: mean(false), small: mean(true) })
    }
}

/// The mean over all turns of the attempts that record it.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct TurnTime {
    pub total: f64,
    pub model: f64,
    pub browser: f64,
}

impl TurnTime {
    fn of(results: &[&AttemptResult]) -> Option<Self> {
        let timed = || results.iter().filter_map(|result| Some((result, result.time?)));
        let turns: f64 = timed().map(|(result, _)| f64::from(result.llm_turns)).sum();
        let model = timed().map(|(_, time)| time.model_seconds).sum::<f64>() / turns;
        let browser = timed().map(|(_, time)| time.browser_seconds).sum::<f64>() / turns;
        (turns > 0.0).then_some(Self { total: model + browser, model, browser })
    }
}

impl Effort {
    pub fn of(attempts: &[&ScoredAttempt], small_models: &[&str]) -> Self {
        let results: Vec<&AttemptResult> = attempts.iter().filter_map(|each| each.result()).collect();
        let mean = |figure: fn(&AttemptResult) -> Option<f64>| {
            let known: Vec<f64> = results.iter().filter_map(|result| figure(result)).collect();
            (!known.is_empty()).then(|| known.iter().sum::<f64>() / known.len() as f64)
        };
        let used = || results.iter().map(|result| KnownUsage::of_result(result));
        let (total, count) = (used().sum::<KnownUsage>(), results.len() as f64);
        Self {
            finished: results.len(),
            uncounted: used().filter(|usage| usage.total_tokens().is_none()).count(),
            turns: mean(|result| Some(result.llm_turns.into())),
            actions: mean(|result| Some(result.stats.total_actions.into())),
            prompt_tokens: total.prompt_tokens.map(|tokens| tokens as f64 / count),
            completion_tokens: total.completion_tokens.map(|tokens| tokens as f64 / count),
            seconds: mean(seconds),
            cost: total.cost.map(|cost| cost / count),
            by_size: TokensBySize::of(&results, small_models),
            turn_seconds: TurnTime::of(&results),
        }
    }
}

/// A whole run's time and money.
#[derive(Debug, Serialize)]
pub struct SpendingFigures {
    pub median_seconds: Option<f64>,
    pub total_seconds: Option<f64>,
    /// Of the attempts that have a result.
    pub total_cost: Option<f64>,
    pub cost_per_solved: Option<f64>,
    /// Of the whole folder, failed and unfinished attempts included.
    pub billed_cost: Option<f64>,
    /// Attempts that were restarted, or in which a model call was retried.
    pub retried: usize,
    pub by_role: Vec<RoleFigures>,
    /// With `role` listing the roles that the model played.
    pub by_model: Vec<RoleFigures>,
}

impl SpendingFigures {
    pub fn of(run: &ScoredRun) -> Self {
        let results: Vec<&AttemptResult> = run.attempts().filter_map(ScoredAttempt::result).collect();
        let mut times: Vec<f64> = results.iter().filter_map(|result| seconds(result)).collect();
        times.sort_by(f64::total_cmp);
        let solved = run.attempts().filter(|each| each.judged.status == Status::Correct).count();
        let total_cost = results.iter().map(|result| KnownUsage::of_result(result)).sum::<KnownUsage>().cost;
        let roles = || results.iter().flat_map(|result| &result.usage_by_role);
        Self {
            median_seconds: median(&times),
            total_seconds: times.into_iter().reduce(|sum, each| sum + each),
            total_cost,
            cost_per_solved: total_cost.filter(|_| solved > 0).map(|cost| cost / solved as f64),
            billed_cost: billed_cost(run),
            retried: results.iter().filter(|result| result.restarts > 0 || result.call_retries > 0).count(),
            by_role: RoleFigures::merged(roles(), |a, b| (&a.role, &a.model) == (&b.role, &b.model)),
            by_model: RoleFigures::merged(roles(), |a, b| a.model == b.model),
        }
    }
}

/// A command's total does not always show that some replies went uncounted, but their results do.
fn billed_cost(run: &ScoredRun) -> Option<f64> {
    let ours = run.attempts().filter(|each| each.attempt.release().is_some());
    let is_whole = ours
        .filter_map(ScoredAttempt::result)
        .map(KnownUsage::of_result)
        .all(|usage| usage.cost.is_some() || usage.total_tokens().is_some());
    let billed: Usage = run.run.invocations.iter().map(|each| each.spending).sum();
    KnownUsage::of(billed).cost.filter(|_| is_whole)
}

fn median(sorted: &[f64]) -> Option<f64> {
    Some(sorted.get(sorted.len().checked_sub(1)? / 2)?.midpoint(*sorted.get(sorted.len() / 2)?))
}
