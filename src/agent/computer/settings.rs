//! The settings that the `computer` agent cannot work with.

use serde_json::json;

use crate::config::{ApiType, Config, Coordinates, Dialect};
use crate::types::BadInput;

/// Parts of a model's name that tell which dialect it was trained on.
const FAMILIES: [(&str, Dialect); 6] = [
    ("claude", Dialect::Anthropic),
    ("gpt-", Dialect::Openai),
    ("computer-use", Dialect::Openai),
    ("tars", Dialect::UiTars),
    ("fara", Dialect::Qwen),
    ("qwen", Dialect::Qwen),
];

pub fn check(config: &Config) -> Result<(), BadInput> {
    let mut bad = BadInput::default();
    let dialect = config.agent.dialect.unwrap_or_default();
    if !config.image.use_image {
        bad.push("agent.type computer sees nothing but screenshots. Remove image.use_image: false");
    }
    if config.image.viewport_expansion != 0 {
        bad.push("agent.type computer can point only within the viewport. Remove image.viewport_expansion");
    }
    if let Some(variant) = config.agent.variant.filter(|variant| variant.dialect() != dialect) {
        let (variant, own) = (json!(variant), json!(variant.dialect()));
        bad.push(format!("agent.variant {variant} belongs to agent.dialect {own}. Change one of the two"));
    }
    let native_api = match dialect {
        Dialect::Anthropic => Some(ApiType::Anthropic),
        Dialect::Openai => Some(ApiType::Responses),
        Dialect::Generic | Dialect::Qwen | Dialect::UiTars => None,
    };
    if native_api.is_some() && config.agent.coordinates == Some(Coordinates::Grid) {
        tracing::warn!(
            "models of agent.dialect {} give pixels, but agent.coordinates is grid",
            json!(dialect)
        );
    }
    let Some(llm) = &config.llm else { return bad.into_result() };
    if let Some(api) = native_api.filter(|api| *api != llm.api_type) {
        bad.push(format!(
            "agent.dialect {} declares a tool that only its maker's API has. Set llm.api_type to {}, or use \
             agent.dialect \"generic\"",
            json!(dialect),
            json!(api)
        ));
    }
    // Only a warning, since a server may give a model any name.
    let family = FAMILIES.iter().find(|(part, _)| llm.model.to_lowercase().contains(part));
    if let Some((_, own)) = family.filter(|(_, own)| *own != dialect) {
        tracing::warn!(
            "agent.dialect is {}, but by its name the model may have been trained on {}, and then scores too low",
            json!(dialect),
            json!(own)
        );
    }
    if family.is_some_and(|(part, _)| *part == "fara") && config.agent.variant.is_none() {
        tracing::warn!("a Fara model needs agent.variant fara-7b or fara1.5, and scores too low without");
    }
    bad.into_result()
}
