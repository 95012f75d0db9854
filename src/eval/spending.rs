//! What this command spends, kept on disk as it grows, and held against the budget of the whole run.

use std::sync::{Arc, Once};

use parking_lot::Mutex;

use super::Shard;
use crate::config::{Config, Price};
use crate::jobs::Budget;
use crate::llm::{Model, priced};
use crate::store::RunWriter;
use crate::types::Usage;

pub struct SpendingAccount {
    output: Arc<RunWriter>,
    models: Vec<Model>,
    shard: Option<Shard>,
    /// For what was spent before the user gave one.
    price: Option<Price>,
    limits_cost: bool,
    own: Mutex<Own>,
}

struct Own {
    usage: Usage,
    budget: Budget,
}

impl SpendingAccount {
    pub fn new(output: Arc<RunWriter>, models: Vec<Model>, config: &Config, shard: Option<Shard>) -> Self {
        let budget = Budget::new(&config.pipeline).divided(shard.map_or(1, Shard::count));
        Self {
            output,
            models,
            shard,
            price: config.llm.as_ref().and_then(|llm| llm.price),
            limits_cost: config.pipeline.max_cost.is_some(),
            own: Mutex::new(Own { usage: Usage::default(), budget }),
        }
    }

    pub fn usage(&self) -> Usage {
        self.own.lock().usage
    }

    pub fn adaptations(&self) -> Vec<String> {
        self.models.iter().flat_map(Model::adaptations).collect()
    }

    /// Counts a reply. After an error the run must stop, or it would spend with no limit or no record.
    pub fn bill(&self, usage: Usage) -> anyhow::Result<()> {
        let mut own = self.own.lock();
        own.usage += usage;
        let counted = own.budget.spend(usage);
        self.record(&own).and(counted)
    }

    /// Stores the totals for good.
    pub fn close(&self) -> anyhow::Result<()> {
        self.record(&self.own.lock())?;
        self.output.finish()
    }

    fn record(&self, own: &Own) -> anyhow::Result<()> {
        self.output.update_totals(|totals| {
            totals.spending = own.usage;
            totals.known_cost = own.budget.known_cost();
            totals.adaptations = self.adaptations();
        })
    }

    /// The limit that all invocations together have reached, in words.
    pub fn limit_reached(&self) -> anyhow::Result<Option<String>> {
        static WARNED: Once = Once::new();
        let mut budget = self.own.lock().budget.clone();
        if !budget.is_limited() {
            return Ok(None);
        }
        for other in self.output.totals_of_others()? {
            let mut usage = priced(other.spending, self.price);
            if self.limits_cost && usage.cost.is_none() && usage.total_tokens() > 0 {
                WARNED.call_once(|| {
                    tracing::warn!(
                        "pipeline.max_cost leaves out earlier calls of unknown cost; llm.price counts them"
                    );
                });
            }
            usage.cost = usage.cost.or(other.known_cost);
            budget
                .count(usage, share(self.shard, other.shard.as_deref().and_then(|shard| shard.parse().ok())));
        }
        Ok(budget.reached())
    }
}

/// How much of another invocation's spending counts against ours. A shard answers for itself alone, and for an
/// equal part of what was spent before the run was divided in this way.
fn share(ours: Option<Shard>, theirs: Option<Shard>) -> f64 {
    match (ours, theirs) {
        (None, _) => 1.0,
        (Some(ours), Some(theirs)) if ours.count() == theirs.count() => f64::from(ours == theirs),
        (Some(ours), _) => 1.0 / f64::from(ours.count()),
    }
}
