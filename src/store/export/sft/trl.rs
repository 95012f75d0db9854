//! A conversation as a row for TRL's `SFTTrainer`.

use serde_json::{Value, json};

use super::conversations::Conversation;
use crate::store::export::{arguments_of, declaration};
use crate::store::{Speaker, StoredMessage, StoredPart};

const TOOLS_HEADING: &str = "You can call these functions:";

/// `images` are the paths of the conversation's images, or `None` if the whole export has none. TRL then takes the
/// rows for text, and templates for text want a string as content, whereas those for images want a list.
pub(super) fn row(conversation: &Conversation, images: Option<&[String]>) -> Value {
    let tools = Value::from_iter(conversation.tools.iter().map(declaration));
    let mut messages =
        Vec::from_iter(conversation.messages.iter().map(|message| StoredMessage::clone(message)));
    let Some(images) = images else {
        let messages = Value::from_iter(messages.iter().map(|it| message(it, it.text().into())));
        return json!({"messages": messages, "tools": tools.to_string()});
    };
    if !conversation.tools.is_empty() {
        describe_tools(&mut messages, &tools);
    }
    let messages = with_images_out_of_results(messages);
    let listed = |it: &StoredMessage| message(it, parts(it));
    json!({"messages": Value::from_iter(messages.iter().map(listed)), "images": images})
}

/// With images, TRL drops the `tools` column.
fn describe_tools(messages: &mut Vec<StoredMessage>, tools: &Value) {
    let system = messages.first().filter(|first| first.speaker == Speaker::System).map(StoredMessage::text);
    let lead = system.as_ref().map(|text| format!("{text}\n\n")).unwrap_or_default();
    let text = StoredPart::Text(format!("{lead}{TOOLS_HEADING}\n{tools}"));
    messages.splice(..system.iter().len(), [StoredMessage::new(Speaker::System, vec![text])]);
}

/// TRL fills in no image of a tool's message. They go before the user's words that follow the results, in their order.
fn with_images_out_of_results(messages: Vec<StoredMessage>) -> Vec<StoredMessage> {
    let (mut moved, mut waiting) = (Vec::new(), Vec::new());
    for mut message in messages {
        match message.speaker {
            Speaker::Tool => {
                waiting.extend(message.parts.extract_if(.., |part| matches!(part, StoredPart::Image(_))));
            }
            Speaker::User => drop(message.parts.splice(..0, waiting.drain(..))),
            _ if waiting.is_empty() => {}
            _ => moved.push(StoredMessage::new(Speaker::User, std::mem::take(&mut waiting))),
        }
        moved.push(message);
    }
    moved
}

/// Never none, since templates read the first.
fn parts(message: &StoredMessage) -> Value {
    let blank = message.parts.is_empty().then(|| StoredPart::Text(String::new()));
    Value::from_iter(message.parts.iter().chain(&blank).map(|part| match part {
        StoredPart::Text(text) => json!({"type": "text", "text": text}),
        StoredPart::Image(_) => json!({"type": "image"}),
    }))
}

fn message(stored: &StoredMessage, content: Value) -> Value {
    let mut message = json!({"role": stored.speaker, "content": content});
    if !stored.reasoning.is_empty() {
        message["reasoning_content"] = stored.reasoning.as_str().into();
    }
    if !stored.calls.is_empty() {
        message["tool_calls"] = Value::from_iter(stored.calls.iter().map(|call| {
            let function = json!({"name": call.name, "arguments": arguments_of(call)});
            json!({"id": call.id, "type": "function", "function": function})
        }));
    }
    if let Some(id) = &stored.call_id {
        message["tool_call_id"] = id.as_str().into();
    }
    message
}
