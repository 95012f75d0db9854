//! The three parts that models play, and what each has spent.

use std::fmt;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::config::{Config, LlmSection};
use crate::jobs::spent;
use crate::llm::Model;
use crate::types::{BadInput, Usage, counted};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ForgeRole {
    /// It also plans.
    Builder,
    Reviewer,
    Player,
}

impl ForgeRole {
    pub fn name(self) -> &'static str {
        match self {
            Self::Builder => "builder",
            Self::Reviewer => "reviewer",
            Self::Player => "player",
        }
    }
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct RoleSpending {
    pub calls: usize,
    pub usage: Usage,
}

impl AddAssign for RoleSpending {
    fn add_assign(&mut self, other: Self) {
        self.calls = self.calls.saturating_add(other.calls);
        self.usage += other.usage;
    }
}

impl fmt::Display for RoleSpending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", counted(self.calls, "call"), spent(self.usage))
    }
}

pub struct ForgeModels {
    builder: Model,
    /// `None` where the builder's model stands in. It is shared, so that its rate limit covers all its roles.
    reviewer: Option<Model>,
    player: Option<Model>,
}

impl ForgeModels {
    pub fn new(config: &Config) -> Result<Self, BadInput> {
        let mut bad = BadInput::default();
        let builder = bad.gather(Model::new(config, LlmSection::Forge));
        let [reviewer, player] = [LlmSection::ForgeReview, LlmSection::ForgePlayer].map(|section| {
            config.has_llm(section).then(|| bad.gather(Model::new(config, section))).flatten()
        });
        match builder {
            Some(builder) if bad.is_empty() => Ok(Self { builder, reviewer, player }),
            _ => Err(bad),
        }
    }

    pub fn of(&self, role: ForgeRole) -> &Model {
        let own = match role {
            ForgeRole::Builder => None,
            ForgeRole::Reviewer => self.reviewer.as_ref(),
            ForgeRole::Player => self.player.as_ref(),
        };
        own.unwrap_or(&self.builder)
    }

    pub fn adaptations(&self) -> Vec<String> {
        [&self.builder]
            .into_iter()
            .chain(&self.reviewer)
            .chain(&self.player)
            .flat_map(Model::adaptations)
            .collect()
    }
}
