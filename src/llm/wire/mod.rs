//! The wire formats, one a file. Each writes a request, puts a stream together, and reads a reply.

mod anthropic;
mod anthropic_stream;
mod chat;
mod chat_stream;
mod outgoing;
mod responses;

pub use outgoing::{ContentPart, OutgoingRequest, RequestKind};
use serde_json::Value;

use super::Request;
use super::classify::ProviderFinish;
use super::json::RequestJson;
use crate::config::ApiType;
use crate::types::{AssistantMessage, Usage, number_in};

/// Stands in for the text of a message that has none, which several servers refuse.
pub const NOTHING: &str = "(empty)";

pub trait WireFormat: Sync {
    fn body<'a>(&self, outgoing: &OutgoingRequest<'a>) -> RequestJson<'a>;

    /// The headers that the body depends on.
    fn headers(&self, _outgoing: &OutgoingRequest<'_>) -> Vec<(&'static str, &'static str)> {
        Vec::new()
    }

    fn assembler(&self) -> Box<dyn StreamAssembler>;

    /// From the `usage` of a reply. The cost is the provider's own figure, if it gives one.
    fn usage(&self, usage: &Value) -> Usage;

    fn read(&self, reply: Value, request: &Request<'_>) -> (AssistantMessage, ProviderFinish);
}

/// Builds, from a stream's events, the reply that would have come in one piece.
pub trait StreamAssembler: Send {
    fn take(&mut self, event: Value);

    /// The reply's text so far.
    fn text(&self) -> &str;

    fn progress(&self) -> StreamProgress;

    fn finish(self: Box<Self>) -> Value;
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum StreamProgress {
    #[default]
    Partial,
    /// The message is whole, though its usage may be still to come.
    Whole,
    Ended,
}

pub fn format(api_type: ApiType) -> &'static dyn WireFormat {
    match api_type {
        ApiType::Openai | ApiType::Azure => &chat::ChatFormat,
        ApiType::Responses => &responses::ResponsesFormat,
        ApiType::Anthropic => &anthropic::AnthropicFormat,
    }
}

/// What a gateway says that a call cost. With the user's own key, OpenRouter's `cost` is only its fee.
fn stated_cost(usage: &Value) -> Option<f64> {
    let upstream =
        number_in(&usage["cost_details"]["upstream_inference_cost"]).filter(|_| usage["is_byok"] == true);
    number_in(&usage["cost"]).map(|cost| cost + upstream.unwrap_or_default())
}
