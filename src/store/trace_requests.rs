//! `requests.jsonl`: what a model was sent in each answered call, and its reply.
//!
//! The events cannot tell this, since agents drop and reword what they have seen. Each request repeats most of the one
//! before, so a line holds only what differs from its role's previous call.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Context;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::types::ToolCall;

/// One answered call, whole.
#[derive(Debug, Clone)]
pub struct ModelExchange {
    pub turn: u32,
    pub role: String,
    pub model: String,
    pub tools: Arc<Vec<StoredTool>>,
    pub messages: Vec<Arc<StoredMessage>>,
    pub reply: Arc<StoredMessage>,
    /// Why the model may have seen or said something else than this.
    pub inexact: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredTool {
    Function {
        name: String,
        description: String,
        parameters: Value,
    },
    /// The declaration of a tool that the provider defines.
    Native(Value),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredMessage {
    pub speaker: Speaker,
    pub parts: Vec<StoredPart>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// The call that a tool's message answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    System,
    User,
    Assistant,
    Tool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredPart {
    Text(String),
    /// The name of a file of the trace.
    Image(String),
}

impl StoredMessage {
    pub fn new(speaker: Speaker, parts: Vec<StoredPart>) -> Self {
        Self { speaker, parts, reasoning: String::new(), calls: Vec::new(), call_id: None }
    }

    /// Its text parts, a line apart.
    pub(super) fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match part {
            StoredPart::Text(text) => Some(text.as_str()),
            StoredPart::Image(_) => None,
        });
        Vec::from_iter(texts).join("\n")
    }

    pub(super) fn images(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            StoredPart::Image(name) => Some(name.as_str()),
            StoredPart::Text(_) => None,
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct RequestLine {
    turn: u32,
    role: String,
    model: String,
    /// `None` where they are those of the role's previous call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tools: Option<Vec<StoredTool>>,
    messages: Vec<Stretch>,
    reply: StoredMessage,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    inexact: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stretch {
    /// This many messages are the ones at the same places in the role's previous request and reply.
    Kept {
        same: usize,
    },
    New(StoredMessage),
}

/// Each role's previous call. The writer and the reader each keep one, and take the lines in the same order.
#[derive(Default)]
pub(super) struct PreviousCalls(HashMap<String, PreviousCall>);

#[derive(Default)]
struct PreviousCall {
    tools: Arc<Vec<StoredTool>>,
    /// The reply is the last.
    messages: Vec<Arc<StoredMessage>>,
}

impl PreviousCalls {
    pub fn shorten(&mut self, exchange: ModelExchange) -> RequestLine {
        let previous = self.replace(&exchange);
        let mut messages = Vec::new();
        for (place, message) in exchange.messages.iter().enumerate() {
            match (previous.messages.get(place) == Some(message), messages.last_mut()) {
                (true, Some(Stretch::Kept { same })) => *same += 1,
                (true, _) => messages.push(Stretch::Kept { same: 1 }),
                (false, _) => messages.push(Stretch::New(StoredMessage::clone(message))),
            }
        }
        let ModelExchange { turn, role, model, tools, reply, inexact, .. } = exchange;
        let tools = (tools != previous.tools).then(|| tools.to_vec());
        RequestLine { turn, role, model, tools, messages, reply: Arc::unwrap_or_clone(reply), inexact }
    }

    pub fn restore(&mut self, line: RequestLine) -> anyhow::Result<ModelExchange> {
        let RequestLine { turn, role, model, tools, messages: stretches, reply, inexact } = line;
        let previous = self.0.remove(&role).unwrap_or_default();
        let mut messages = Vec::new();
        for stretch in stretches {
            match stretch {
                Stretch::New(message) => messages.push(Arc::new(message)),
                Stretch::Kept { same } => {
                    let kept = previous.messages.get(messages.len()..).and_then(|rest| rest.get(..same));
                    messages.extend_from_slice(
                        kept.context("a line refers to messages that none before it has")?,
                    );
                }
            }
        }
        let tools = tools.map_or(previous.tools, Arc::new);
        let exchange = ModelExchange { turn, role, model, tools, messages, reply: Arc::new(reply), inexact };
        self.replace(&exchange);
        Ok(exchange)
    }

    /// Makes it the previous call of its role, and gives the one that was.
    fn replace(&mut self, exchange: &ModelExchange) -> PreviousCall {
        let messages = exchange.messages.iter().chain([&exchange.reply]).cloned().collect();
        let latest = PreviousCall { tools: Arc::clone(&exchange.tools), messages };
        self.0.insert(exchange.role.clone(), latest).unwrap_or_default()
    }
}
