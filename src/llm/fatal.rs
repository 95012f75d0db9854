//! What only the user can fix, and how.

use serde::Deserialize;

use crate::config::{ApiType, LlmSection};

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FatalCause {
    Key,
    Credit,
    Quota,
    Region,
    Model,
    Address,
    Vision,
    Tools,
    ResponsesApi,
    Reasoning,
    OtherPrompt,
}

/// The settings that a message may point to.
pub struct ProviderContext<'a> {
    pub section: LlmSection,
    pub api_type: ApiType,
    pub address: &'a str,
}

impl FatalCause {
    /// Whether it holds for every request, whatever that is about.
    pub fn is_the_accounts(self) -> bool {
        matches!(self, Self::Key | Self::Credit | Self::Quota | Self::Region)
    }

    /// The cause, what the server `said`, and the remedy.
    pub fn explain(self, said: &str, context: &ProviderContext<'_>) -> String {
        let (section, address) = (context.section.key(), context.address);
        let (what, remedy) = match self {
            Self::Key => {
                ("refused access", format!("Check {section}.api_key, and that it may use this model"))
            }
            Self::Credit => ("has no credit left", format!("Add credit, or set another {section}.api_key")),
            Self::Quota => (
                "has used up its quota",
                format!("Wait until it is renewed, or set another {section}.api_key"),
            ),
            Self::Region => ("does not serve this region", format!("Set another {section}.base_url")),
            Self::Model => {
                ("does not know the model", format!("Check {section}.model and {section}.base_url"))
            }
            Self::Address => (
                "knows no such model or address",
                format!(
                    "Check {section}.model, {section}.base_url and {section}.api_type: this was {address}"
                ),
            ),
            Self::Vision => ("takes no images", images_remedy(context.section)),
            Self::Tools => (
                "does not take the tools",
                format!(
                    "Set {section}.model to one that can call tools, or turn tool calls on in the server"
                ),
            ),
            Self::ResponsesApi => {
                let url = match context.api_type {
                    ApiType::Azure => ", with a base_url that ends in /openai/v1",
                    _ => "",
                };
                ("needs the Responses API for this", format!("Set `api_type: responses` in {section}{url}"))
            }
            Self::Reasoning => (
                "does not take the reasoning settings",
                format!(
                    "They are never dropped, since that would change what is measured: \
                     change {section}.reasoning_effort or {section}.extra_body"
                ),
            ),
            Self::OtherPrompt => (
                "refuses a prompt that asks the model to write its reasoning out",
                "Use an agent that does not, such as `simple`, or reword it through agent.prompt_dir".into(),
            ),
        };
        format!("the provider of `{section}` {what}. It said: {said}\n{remedy}.")
    }
}

fn images_remedy(section: LlmSection) -> String {
    let otherwise = match section {
        LlmSection::Judge => "judge by the answers alone, with `--method model`",
        _ => "set `image.use_image: false` to send the page as text only",
    };
    format!("Set {}.model to one that takes images, or {otherwise}", section.key())
}
