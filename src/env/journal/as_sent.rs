//! A request and its reply in the form in which they are stored: with the changes that every wire format makes.

use std::sync::Arc;

use crate::llm::{NOTHING, Reply, Request, replayable, replayable_name};
use crate::store::{Speaker, StoredMessage, StoredPart, StoredTool, TraceWriter};
use crate::types::{AssistantMessage, Message, Part, ToolCall, ToolResult};

pub fn tools(request: Request<'_>) -> Vec<StoredTool> {
    let native = request.native_tool.map(|tool| StoredTool::Native(tool.declaration.clone()));
    let functions = request.tools.iter().cloned().map(|tool| StoredTool::Function {
        name: tool.name,
        description: tool.description,
        parameters: tool.parameters,
    });
    native.into_iter().chain(functions).collect()
}

/// It stores any image that `trace` does not have yet.
pub fn messages(request: Request<'_>, trace: &TraceWriter) -> Vec<Arc<StoredMessage>> {
    let image = |image| trace.image(image).map(StoredPart::Image);
    let mut latest_reply = None;
    let stored = request.messages.iter().map(|message| match message {
        Message::System(text) => StoredMessage::new(Speaker::System, vec![StoredPart::Text(text.clone())]),
        Message::User(parts) => {
            let sent = parts.iter().filter_map(|part| match part {
                Part::Text(text) => unless_blank(text),
                Part::Image(shown) => image(shown),
            });
            let mut parts = Vec::from_iter(sent);
            parts.extend(parts.is_empty().then(|| StoredPart::Text(NOTHING.into())));
            StoredMessage::new(Speaker::User, parts)
        }
        Message::Assistant(earlier) => {
            latest_reply = Some(earlier);
            replayed(earlier)
        }
        Message::Tool(ToolResult { call_id, text, image: shown, .. }) => {
            let text = unless_blank(text).filter(|_| !takes_no_text(latest_reply, call_id));
            let parts = text.into_iter().chain(shown.as_ref().and_then(image)).collect();
            StoredMessage { call_id: Some(call_id.clone()), ..StoredMessage::new(Speaker::Tool, parts) }
        }
    });
    stored.map(Arc::new).collect()
}

/// As the model wrote it.
pub fn reply(reply: &AssistantMessage) -> StoredMessage {
    let text = (!reply.text.is_empty()).then(|| StoredPart::Text(reply.text.clone()));
    StoredMessage {
        reasoning: reply.reasoning.clone(),
        calls: reply.calls.clone(),
        ..StoredMessage::new(Speaker::Assistant, Vec::from_iter(text))
    }
}

/// As later requests hold it, without what a server would refuse.
fn replayed(earlier: &AssistantMessage) -> StoredMessage {
    let mut message = reply(earlier);
    for ToolCall { name, arguments, .. } in &mut message.calls {
        (*name, *arguments) = (replayable_name(name).into(), replayable(arguments).into());
    }
    if earlier.calls.is_empty() && earlier.text.trim().is_empty() {
        message.parts = vec![StoredPart::Text(NOTHING.into())];
    }
    message
}

fn unless_blank(text: &str) -> Option<StoredPart> {
    (!text.trim().is_empty()).then(|| StoredPart::Text(text.into()))
}

/// The output of OpenAI's computer call is a screenshot and nothing else.
fn takes_no_text(reply: Option<&AssistantMessage>, call_id: &str) -> bool {
    let mut items = reply.and_then(|reply| reply.wire.as_ref()?.as_array()).into_iter().flatten();
    items.any(|item| item["type"] == "computer_call" && item["call_id"] == call_id)
}

/// Why the record of a call is not what passed.
pub fn doubt(reply: &Reply) -> Option<String> {
    let dropped = reply.has_malformed_call.then_some("the server dropped a tool call that it could not read");
    let adapted = reply.had_messages_adapted.then_some("the request was adapted to the server");
    dropped.or(adapted).map(Into::into)
}
