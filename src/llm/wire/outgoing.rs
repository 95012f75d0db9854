//! What one HTTP request holds, once the request, the settings and the server's dialect are reconciled.

use serde_json::Value;

use super::{NOTHING, WireFormat};
use crate::config::{ApiType, LlmSettings};
use crate::llm::Request;
use crate::llm::adapt::ServerDialect;
use crate::llm::json::{RequestJson, items};
use crate::llm::output_limit::OutputLimit;
use crate::types::{AssistantMessage, Image, Message, Part, ToolResult, ToolSpec};

/// Anthropic requires a limit. This one leaves room for thinking, and is lowered if a model refuses it.
const ANTHROPIC_MAX_TOKENS: u64 = 32_000;

/// Whether a request has images, tools and earlier replies: what a provider may take or refuse as a whole.
pub type RequestKind = [bool; 3];

pub struct OutgoingRequest<'a> {
    pub request: Request<'a>,
    pub settings: &'a LlmSettings,
    pub dialect: &'a ServerDialect,
    pub stream: bool,
    pub max_tokens: Option<u64>,
    pub temperature: Option<f64>,
    pub seed: Option<i64>,
    /// Whether the next request may differ from this one before its end.
    pub rewrites_history: bool,
    images: usize,
    images_dropped: usize,
}

/// A part of a user message or a tool's result that is sent.
pub enum ContentPart<'a> {
    Text(&'a str),
    Image(&'a Image),
}

impl<'a> OutgoingRequest<'a> {
    pub fn new(
        request: Request<'a>,
        settings: &'a LlmSettings,
        dialect: &'a ServerDialect,
        output_limit: OutputLimit,
    ) -> Self {
        let is_anthropic = settings.api_type == ApiType::Anthropic;
        let configured = settings.max_tokens.or(is_anthropic.then_some(ANTHROPIC_MAX_TOKENS));
        let max_tokens = match output_limit {
            OutputLimit::Configured => configured,
            OutputLimit::AtMost(most) => Some(most),
            OutputLimit::Unset => None,
        };
        let highest = if is_anthropic { 1.0 } else { 2.0 };
        let temperature = request.temperature.map(|wanted| wanted.min(highest)).or(settings.temperature);
        let images: usize = request.messages.iter().map(Message::image_count).sum();
        Self {
            request,
            settings,
            dialect,
            stream: dialect.stream.or(settings.stream).unwrap_or(request.prefer_stream),
            max_tokens: max_tokens.map(|wanted| wanted.min(dialect.max_output.unwrap_or(wanted))),
            temperature: temperature
                .map(|wanted| if dialect.temperature_at_most_one { wanted.min(1.0) } else { wanted }),
            seed: settings.seed.map(|seed| seed.wrapping_add(request.seed_offset.into())),
            rewrites_history: dialect.max_images.is_some(),
            images,
            images_dropped: dialect.max_images.map_or(0, |cap| images_to_drop(request.messages, images, cap)),
        }
    }

    pub fn images_sent(&self) -> usize {
        self.images - self.images_dropped
    }

    /// Whether images are left out, or a turn is put in.
    pub fn adapts_messages(&self) -> bool {
        let needs_turn = |pair: &[Message]| matches!(pair, [Message::Tool(_), Message::User(_)]);
        self.images_dropped > 0
            || (self.dialect.turn_after_tools && self.request.messages.windows(2).any(needs_turn))
    }

    pub fn kind(&self) -> RequestKind {
        [self.images > 0, self.request.has_tools(), self.is_conversation()]
    }

    /// The system message that opens the conversation, for APIs that take it apart from the rest.
    pub fn instructions(&self) -> Option<&'a str> {
        match self.request.messages {
            [Message::System(text), _, ..] => Some(text),
            _ => None,
        }
    }

    pub fn is_conversation(&self) -> bool {
        has_reply(self.request.messages)
    }

    pub fn to_bytes(&self, format: &dyn WireFormat) -> Vec<u8> {
        let mut body = format.body(self);
        body.merge(&self.settings.extra_body);
        for field in &self.dialect.omitted {
            body.set(field, RequestJson::Absent);
        }
        body.to_bytes()
    }

    /// Each message, with the pieces that are sent of it if it is the user's or a tool's: never none, and none empty.
    pub fn messages(&self) -> impl Iterator<Item = (&'a Message, Vec<ContentPart<'a>>)> + use<'a> {
        let mut to_drop = self.images_dropped;
        self.request.messages.iter().map(move |message| {
            let mut pieces: Vec<_> = match message {
                Message::User(parts) => parts.iter().map(ContentPart::of).collect(),
                Message::Tool(ToolResult { text, image, .. }) => [ContentPart::Text(text)]
                    .into_iter()
                    .chain(image.iter().map(ContentPart::Image))
                    .collect(),
                Message::System(_) | Message::Assistant(_) => return (message, Vec::new()),
            };
            pieces.retain(|piece| match piece {
                ContentPart::Text(text) => !text.trim().is_empty(),
                ContentPart::Image(_) if to_drop > 0 => {
                    to_drop -= 1;
                    false
                }
                ContentPart::Image(_) => true,
            });
            if pieces.is_empty() {
                pieces.push(ContentPart::Text(NOTHING));
            }
            (message, pieces)
        })
    }

    /// The entries of the request's `tools`: the native one, and each other as `declare` writes it.
    pub fn tools(&self, declare: impl Fn(&'a ToolSpec) -> RequestJson<'a>) -> RequestJson<'a> {
        let native = self.request.native_tool.map(|tool| RequestJson::from(&tool.declaration));
        RequestJson::list(native.into_iter().chain(self.request.tools.iter().map(declare)))
    }
}

impl<'a> ContentPart<'a> {
    fn of(part: &'a Part) -> Self {
        match part {
            Part::Text(text) => Self::Text(text),
            Part::Image(image) => Self::Image(image),
        }
    }
}

/// The provider's own form of a call in `reply`, by the key under which that has its id.
pub fn call_as_it_came<'a>(reply: Option<&'a AssistantMessage>, key: &str, id: &str) -> &'a Value {
    let entries = reply.and_then(|reply| reply.wire.as_ref()).map_or(&[][..], items);
    entries.iter().find(|entry| entry[key] == id).unwrap_or(&Value::Null)
}

fn has_reply(messages: &[Message]) -> bool {
    messages.iter().any(|message| matches!(message, Message::Assistant(_)))
}

/// Dropping an image loses the prompt cache from there on, so old ones go a quarter of the cap at a time.
/// The newest message loses none that fits.
fn images_to_drop(messages: &[Message], images: usize, cap: usize) -> usize {
    let excess = images.saturating_sub(cap);
    let older = images - messages.last().map_or(0, Message::image_count);
    let batch = if has_reply(messages) { (cap / 4).max(1) } else { 1 };
    excess.next_multiple_of(batch).min(older).max(excess)
}
