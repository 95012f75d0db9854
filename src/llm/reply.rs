//! What is done alike to every provider's reply.

use std::borrow::Cow;

use serde_json::Value;

use crate::config::{Price, redact};
use crate::types::{AssistantMessage, Message, Part, Usage};

/// The provider's own figure knows its discounts, so it goes before the price list.
pub fn priced(usage: Usage, price: Option<Price>) -> Usage {
    let listed = price.filter(|_| usage.total_tokens() > 0).map(|price| {
        let fresh =
            usage.prompt_tokens.saturating_sub(usage.cached_tokens).saturating_sub(usage.cache_write_tokens);
        let millionths = fresh as f64 * price.input
            + usage.cached_tokens as f64 * price.cached_input.unwrap_or(price.input)
            + usage.cache_write_tokens as f64 * price.cache_write.unwrap_or(price.input)
            + usage.completion_tokens as f64 * price.output;
        millionths / 1e6
    });
    Usage { cost: usage.cost.filter(|cost| *cost >= 0.0).or(listed), ..usage }
}

/// Whether the server said what the try used.
pub fn is_counted(usage: Usage) -> bool {
    usage.total_tokens() > 0 || usage.cost.is_some()
}

/// Takes out any secret that the server echoed.
pub fn scrub(message: &mut AssistantMessage) {
    fn scrub_text(text: &mut String) {
        if let Cow::Owned(clean) = redact(text) {
            *text = clean;
        }
    }
    fn scrub_value(value: &mut Value) {
        match value {
            Value::String(text) => scrub_text(text),
            Value::Array(items) => items.iter_mut().for_each(scrub_value),
            Value::Object(fields) => fields.values_mut().for_each(scrub_value),
            _ => {}
        }
    }
    let calls = message.calls.iter_mut().flat_map(|call| [&mut call.id, &mut call.name, &mut call.arguments]);
    calls.chain([&mut message.text, &mut message.reasoning]).for_each(scrub_text);
    message.wire.iter_mut().for_each(scrub_value);
}

/// Whether the server counted far fewer tokens than were sent, as Ollama does when it silently drops messages.
pub fn prompt_was_cut(messages: &[Message], usage: Usage) -> bool {
    /// Twice what prose takes, and pages take less.
    const BYTES_A_TOKEN: u64 = 8;
    /// Every real context is larger, so a smaller count has some other cause.
    const SMALLEST_CONTEXT: u64 = 1500;
    let size = |message: &Message| match message {
        Message::System(text) | Message::Tool { text, .. } => text.len(),
        Message::Assistant(_) => 0,
        Message::User(parts) => {
            parts.iter().map(|part| if let Part::Text(text) = part { text.len() } else { 0 }).sum()
        }
    };
    usage.prompt_tokens >= SMALLEST_CONTEXT
        && messages.iter().map(size).sum::<usize>() as u64 / BYTES_A_TOKEN > usage.prompt_tokens
}
