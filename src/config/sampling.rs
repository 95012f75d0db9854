//! The WebForge paper's `temperature` and `max_tokens`, which its two agents send unless told otherwise.
//!
//! They are not filled in as the config loads, because `forge` reads the same section, and because a run that
//! began without them must stay one measurement.

use super::yaml::ConfigNode;
use super::{AgentType, Config};

const TEMPERATURE: &str = "temperature";
const MAX_TOKENS: &str = "max_tokens";

/// A key that is written with no value is not left out: that is how to send none.
pub(super) fn left_out(tree: &ConfigNode) -> Vec<&'static str> {
    let is_left_out = |key: &&str| tree.child("llm").and_then(|llm| llm.child(key)).is_none();
    [TEMPERATURE, MAX_TOKENS].into_iter().filter(is_left_out).collect()
}

impl Config {
    /// Fills in those that were left out, but for any key of `llm` that `stays_unset`.
    pub fn use_paper_sampling(&mut self, stays_unset: impl Fn(&str) -> bool) {
        let is_papers_agent = matches!(self.agent.kind, AgentType::Full | AgentType::Simple);
        let Some(llm) = self.llm.as_mut().filter(|_| is_papers_agent) else { return };
        let is_due = |key| self.sampling_left_out.contains(&key) && !stays_unset(key);
        if is_due(TEMPERATURE) {
            llm.temperature.get_or_insert(1.0);
        }
        // Servers refuse a request with both limits.
        let has_own_limit =
            llm.extra_body.keys().any(|key| key.starts_with("max_") && key.ends_with("tokens"));
        if is_due(MAX_TOKENS) && !has_own_limit {
            llm.max_tokens.get_or_insert(40_960);
        }
    }
}
