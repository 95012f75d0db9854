//! One interface to every model provider.

use crate::config::{Config, LlmSection};
use crate::types::{AssistantMessage, BadInput, Message, ToolSpec, Usage};

#[derive(Debug, Clone, Copy, Default)]
pub struct Request<'a> {
    pub messages: &'a [Message],
    pub tools: &'a [ToolSpec],
    /// Added to the configured seed, if there is one.
    pub seed_offset: u32,
    /// In place of the configured one; lowered to the highest that the provider takes.
    pub temperature: Option<f64>,
    /// Stream unless the config says `stream: false`, because the caller reads the reply as it arrives.
    pub prefer_stream: bool,
}

#[derive(Debug, Clone)]
pub struct Reply {
    pub message: AssistantMessage,
    /// Of the try that was answered.
    pub usage: Usage,
    /// The reply ran into `max_tokens`.
    pub truncated: bool,
}

/// What happens during one call.
#[derive(Debug)]
pub enum CallEvent<'a> {
    /// The call waits for its turn under a rate limit, until the next `Sending`.
    Queued,
    /// A try leaves now.
    Sending,
    /// All of the reply's text so far, in this try.
    Text(&'a str),
    /// A try was paid for, whether or not its reply was of use. Every answered try has one.
    Billed(Usage),
    /// The try failed through no fault of the agent. Another `Sending` follows, or an error.
    Failed(&'a str),
}

/// The messages hold no secret.
#[derive(Debug, Clone, thiserror::Error)]
pub enum LlmError {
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

/// A model at a provider. Clones share the rate limit and what was learned of the server.
#[derive(Clone)]
pub struct Model {}

impl Model {
    /// Makes no call.
    pub fn new(_config: &Config, _section: LlmSection) -> Result<Self, BadInput> {
        todo!()
    }

    pub fn name(&self) -> &str {
        todo!()
    }

    /// Retries what can be cured. Dropping the future abandons the call.
    pub async fn complete(
        &self,
        _request: Request<'_>,
        _watch: &(dyn Fn(CallEvent<'_>) + Sync),
    ) -> Result<Reply, LlmError> {
        todo!()
    }

    /// Each way in which requests were changed to suit the server, in words.
    pub fn adaptations(&self) -> Vec<String> {
        todo!()
    }
}

/// A client with the project's TLS set-up.
pub fn http_client() -> reqwest::ClientBuilder {
    todo!()
}
