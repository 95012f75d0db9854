//! One interface to every model provider.
//!
//! [`Model::ask`] (`metering`) retries until it has an answer. Each request waits its turn, is written in a wire
//! format (`wire`) as this server wants it (`adapt`), and is sent to the `endpoint` (`exchange`). When the
//! server objects (`api_error`), `classify` says what that means and `recovery` what follows: a lower
//! `output_limit`, another adaptation, a retry, or a `fatal` error with its remedy.
//!
//! `prompts` fills in what a model is sent. `reply_text` and `arguments` read what it says.

/// A regular expression that ignores letter case, compiled when it is first needed.
macro_rules! pattern {
    ($($piece:literal),+ $(,)?) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            crate::types::pattern(concat!("(?is)", $($piece),+))
        });
        &*PATTERN
    }};
}

mod adapt;
mod api_error;
pub mod arguments;
mod calls;
mod classify;
mod endpoint;
mod exchange;
mod fatal;
mod json;
mod metering;
mod model;
mod output_limit;
mod prompts;
mod recovery;
mod reply;
mod reply_text;
mod sse;
#[cfg(test)]
mod tests;
mod truncation;
mod wire;

pub use calls::{recover as calls_in_text, replayable, replayable_name};
pub use metering::Meter;
pub use model::{CallHistory, Model};
pub use prompts::Prompts;
pub use reply::priced;
pub use reply_text::{JsonObject, conclusion, json_in_prose, json_objects, without_thinking};
pub use wire::NOTHING;

use crate::types::{AssistantMessage, Message, NativeTool, ToolSpec, Usage};

#[derive(Debug, Clone, Copy, Default)]
pub struct Request<'a> {
    pub messages: &'a [Message],
    pub tools: &'a [ToolSpec],
    /// It must be one of the API that the model is reached by.
    pub native_tool: Option<&'a NativeTool>,
    /// Added to the configured seed, if there is one.
    pub seed_offset: u32,
    /// In place of the configured one; lowered to the highest that the provider takes.
    pub temperature: Option<f64>,
    /// Stream unless the config says `stream: false`, because the caller reads the reply as it arrives.
    pub prefer_stream: bool,
    /// Given where the model is being measured. Its own failures are then replies, since a second sample would
    /// flatter it.
    pub history: Option<&'a CallHistory>,
}

impl Request<'_> {
    fn has_tools(&self) -> bool {
        !self.tools.is_empty() || self.native_tool.is_some()
    }
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub message: AssistantMessage,
    /// Of the request that was answered.
    pub usage: Usage,
    /// The reply ran into `max_tokens`.
    pub truncated: bool,
    /// The server could not read the model's tool call, and so the message has none.
    pub has_malformed_call: bool,
    /// To suit the server, the model was sent other messages than the request has.
    pub had_messages_adapted: bool,
}

impl Reply {
    fn malformed_call() -> Self {
        let (message, usage) = Default::default();
        Self { message, usage, truncated: false, has_malformed_call: true, had_messages_adapted: false }
    }
}

/// What happens during one call.
#[derive(Debug)]
pub enum CallEvent<'a> {
    /// The call waits for its turn under a rate limit, until the next `Sending`.
    Queued,
    /// A request leaves now.
    Sending,
    /// All of the reply's text so far, since the last `Sending`.
    Text(&'a str),
    /// A reply gave this as the name of its model.
    Named(&'a str),
    /// A request was paid for, whether or not its reply was of use. Every answered request has one.
    Billed(Usage),
    /// The request failed through no fault of the agent. Another `Sending` follows, or an error.
    Failed(&'a str),
}

/// The messages hold no secret.
#[derive(Debug, Clone, thiserror::Error)]
enum LlmError {
    #[error("the conversation no longer fits the model's context: {0}")]
    ContextOverflow(String),
    #[error("the provider's content filter stopped the reply: {0}")]
    ContentFilter(String),
    /// This call cannot be answered, though others may be.
    #[error("{0}")]
    Unavailable(String),
    /// No call will succeed until the user does something. It holds the server's words and the remedy.
    #[error("{0}")]
    Fatal(String),
}
