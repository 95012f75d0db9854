//! `pipeline.max_cost` and `pipeline.max_total_tokens`.

use std::sync::Once;

use anyhow::bail;

use crate::config::PipelineSettings;
use crate::types::Usage;

const NO_PRICE: &str = "the cost of a reply is not known. Give llm.price, as in {input: 2.5, output: 10} for a \
    million tokens (and a price for any other model in use), or limit pipeline.max_total_tokens instead.";
const NO_USAGE: &str = "a reply came with no count of its tokens, without which even llm.price gives no cost. \
    Bound the run with --limit and agent.max_steps instead.";

/// Limits, and what counts against them.
#[derive(Debug, Clone)]
pub struct Budget {
    max_cost: Option<f64>,
    max_tokens: Option<u64>,
    shards: u32,
    /// The part that is known.
    cost: Option<f64>,
    tokens: f64,
}

impl Budget {
    pub fn new(limits: &PipelineSettings) -> Self {
        Self {
            max_cost: limits.max_cost,
            max_tokens: limits.max_total_tokens,
            shards: 1,
            cost: None,
            tokens: 0.0,
        }
    }

    /// One shard's equal part.
    pub fn divided(self, shards: u32) -> Self {
        Self { shards, ..self }
    }

    pub fn known_cost(&self) -> Option<f64> {
        self.cost
    }

    pub fn is_limited(&self) -> bool {
        self.max_cost.is_some() || self.max_tokens.is_some()
    }

    /// Counts a reply. It is an error if `max_cost` is set and no reply's cost can be known.
    pub fn spend(&mut self, usage: Usage) -> anyhow::Result<()> {
        static WARNED: Once = Once::new();
        self.count(usage, 1.0);
        let has_tokens = usage.total_tokens() > 0;
        let (key, cause) = match (self.max_cost, self.max_tokens) {
            (Some(_), _) if usage.cost.is_none() && has_tokens => ("max_cost", NO_PRICE),
            (Some(_), _) if usage.cost.is_none() => ("max_cost", NO_USAGE),
            (_, Some(_)) if !has_tokens => ("max_total_tokens", NO_USAGE),
            _ => return Ok(()),
        };
        if self.max_cost.is_some() && self.cost.is_none() {
            bail!("pipeline.{key} cannot be kept, because {cause}");
        }
        WARNED.call_once(|| tracing::warn!("pipeline.{key} leaves some spending out, because {cause}"));
        Ok(())
    }

    /// Counts a share, from 0 to 1, of what was used.
    pub fn count(&mut self, usage: Usage, share: f64) {
        self.tokens += usage.total_tokens() as f64 * share;
        if let Some(cost) = usage.cost {
            *self.cost.get_or_insert(0.0) += cost * share;
        }
    }

    /// The limit that has been reached, in words.
    pub fn reached(&self) -> Option<String> {
        // Adding up costs leaves them a rounding error short of a limit that they meet exactly.
        const ROUNDING: f64 = 1e-9;
        let part =
            if self.shards > 1 { format!("this shard's 1/{} of ", self.shards) } else { String::new() };
        let check = |key: &str, limit: Option<f64>, spent: f64, decimals: usize| {
            let limit = limit.filter(|limit| spent * (1.0 + ROUNDING) >= limit / f64::from(self.shards))?;
            Some(format!("{part}pipeline.{key} ({limit}) is reached: {spent:.decimals$} spent"))
        };
        check("max_cost", self.max_cost, self.cost.unwrap_or_default(), 4)
            .or_else(|| check("max_total_tokens", self.max_tokens.map(|limit| limit as f64), self.tokens, 0))
    }
}
