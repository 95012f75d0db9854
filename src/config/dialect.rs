//! The settings of the `computer` agent, and the habits of each family of models.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AgentSettings, AgentType};

/// The form in which a family of models was trained to use a computer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Dialect {
    #[default]
    Generic,
    Anthropic,
    Openai,
    Qwen,
    UiTars,
}

/// Where some models of a family were trained on another form than the dialect's usual one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum DialectVariant {
    #[serde(rename = "computer_20251124")]
    Computer20251124,
    #[serde(rename = "computer_20250124")]
    Computer20250124,
    #[serde(rename = "computer_use_preview")]
    ComputerUsePreview,
    #[serde(rename = "qwen3.5")]
    Qwen35,
    #[serde(rename = "fara-7b")]
    Fara7b,
    #[serde(rename = "fara1.5")]
    Fara15,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Coordinates {
    /// Of the image that the model is sent.
    Pixels,
    /// From 0 to 1000 along each side.
    Grid,
}

impl Dialect {
    /// As [`AgentType::defaults`]. The first for a key wins.
    pub(super) fn defaults(self, variant: Option<DialectVariant>) -> Vec<&'static str> {
        // Providers shrink a larger image for one model or another, and do not say so.
        const SAFE_SIZE: &[&str] = &["image.resize_width=1366", "image.max_height=768"];
        let of_variant = match variant {
            Some(DialectVariant::ComputerUsePreview) => SAFE_SIZE,
            Some(DialectVariant::Fara7b | DialectVariant::Fara15) => {
                &["image.max_images_per_turn=3", "llm.temperature=0"]
            }
            _ => &[],
        };
        let own = match self {
            Self::Generic => SAFE_SIZE,
            Self::Anthropic | Self::Openai => &[],
            Self::Qwen => &["image.max_images_per_turn=5", "agent.search_url=https://www.bing.com/search"],
            Self::UiTars => &["image.max_images_per_turn=5", "llm.temperature=0"],
        };
        let shared = &["image.resize_width=0", "image.max_height=0", "image.max_images_per_turn=10"];
        [of_variant, own, shared].concat()
    }
}

impl DialectVariant {
    pub fn dialect(self) -> Dialect {
        match self {
            Self::Computer20251124 | Self::Computer20250124 => Dialect::Anthropic,
            Self::ComputerUsePreview => Dialect::Openai,
            Self::Qwen35 | Self::Fara7b | Self::Fara15 => Dialect::Qwen,
        }
    }
}

impl AgentSettings {
    /// `None` for another agent than `computer`.
    pub fn dialect_in_use(&self) -> Option<Dialect> {
        (self.kind == AgentType::Computer).then(|| self.dialect.unwrap_or_default())
    }

    pub fn coordinates_in_use(&self) -> Coordinates {
        let has_grid = self.dialect == Some(Dialect::Qwen) && self.variant != Some(DialectVariant::Fara7b);
        self.coordinates.unwrap_or(if has_grid { Coordinates::Grid } else { Coordinates::Pixels })
    }
}
