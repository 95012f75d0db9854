//! OpenAI's chat completions, which Azure and most other servers speak too.

use serde_json::{Value, json};

use super::chat_stream::ChatStream;
use super::outgoing::ContentPart;
use super::{NOTHING, OutgoingRequest, StreamAssembler, WireFormat, stated_cost};
use crate::llm::Request;
use crate::llm::adapt::{ServerDialect, StaleThinking};
use crate::llm::calls::{ToolCallIds, recover, replayable, replayable_name};
use crate::llm::classify::{ProviderFinish, ReplyClass};
use crate::llm::json::{RequestJson, count, items, object, slot, text};
use crate::types::{AssistantMessage, Message, ToolCall, ToolResult, Usage};

pub struct ChatFormat;

impl WireFormat for ChatFormat {
    fn body<'a>(&self, outgoing: &OutgoingRequest<'a>) -> RequestJson<'a> {
        let tools = outgoing.request.tools.iter().map(|tool| {
            let function =
                object! { "name": &tool.name, "description": &tool.description, "parameters": &tool.parameters };
            object! { "type": "function", "function": function }
        });
        let mut body = object! {
            "model": &outgoing.settings.model,
            "messages": messages(outgoing),
            "tools": RequestJson::list(tools),
            "temperature": outgoing.temperature,
            "seed": outgoing.seed,
            "reasoning_effort": outgoing.settings.reasoning_effort.as_ref(),
            "stream": outgoing.stream.then_some(true).or(outgoing.settings.stream.map(|_| false)),
            "stream_options": outgoing.stream.then(|| object! { "include_usage": true }),
        };
        let limit =
            if outgoing.dialect.max_completion_tokens { "max_completion_tokens" } else { "max_tokens" };
        body.set(limit, outgoing.max_tokens);
        body
    }

    fn assembler(&self) -> Box<dyn StreamAssembler> {
        Box::<ChatStream>::default()
    }

    fn usage(&self, usage: &Value) -> Usage {
        let (prompt_tokens, stated) = (count(&usage["prompt_tokens"]), count(&usage["completion_tokens"]));
        // Gemini counts thinking in the total alone.
        let unstated = count(&usage["total_tokens"]).saturating_sub(prompt_tokens).saturating_sub(stated);
        let details = &usage["prompt_tokens_details"];
        let cached = [&details["cached_tokens"], &usage["prompt_cache_hit_tokens"], &usage["cached_tokens"]];
        Usage {
            prompt_tokens,
            cached_tokens: cached.into_iter().map(count).max().unwrap_or_default(),
            cache_write_tokens: count(&details["cache_write_tokens"]),
            completion_tokens: stated.saturating_add(unstated),
            reasoning_tokens: count(&usage["completion_tokens_details"]["reasoning_tokens"]).max(unstated),
            cost: stated_cost(usage),
            uncounted_replies: 0,
        }
    }

    fn read(&self, mut reply: Value, request: &Request<'_>) -> (AssistantMessage, ProviderFinish) {
        let reasons = ["finish_reason", "native_finish_reason"].map(|key| text(&reply["choices"][0][key]));
        let finish = ProviderFinish::new(&reasons, "");
        let mut wire = reply.pointer_mut("/choices/0/message").map(Value::take).unwrap_or_default();
        *slot(&mut wire, "role") = "assistant".into();
        let mut said = text_of(&wire);
        if items(&wire["tool_calls"]).is_empty() {
            // OpenAI refuses an empty list.
            wire.as_object_mut().and_then(|fields| fields.shift_remove("tool_calls"));
            if let Some((rest, calls)) =
                recover(&said, request.tools).filter(|_| finish.is(ReplyClass::Finished))
            {
                tracing::debug!("recovered {} tool calls from the reply's text", calls.len());
                let entry =
                    |call: &ToolCall| json!({"function": {"name": call.name, "arguments": call.arguments}});
                wire["tool_calls"] = calls.iter().map(entry).collect();
                wire["content"] = rest.as_str().into();
                said = rest;
            }
        }
        let mut ids = ToolCallIds::after(request.messages);
        let entries = wire.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten();
        let calls = entries.map(|entry| repair_call(entry, &mut ids)).collect();
        (AssistantMessage { text: said, reasoning: reasoning_of(&wire), calls, wire: Some(wire) }, finish)
    }
}

fn messages<'a>(outgoing: &OutgoingRequest<'a>) -> Vec<RequestJson<'a>> {
    let mut messages = Vec::new();
    let mut after_tool = false;
    for (message, pieces) in outgoing.messages() {
        if after_tool && outgoing.dialect.turn_after_tools && matches!(message, Message::User(_)) {
            messages.push(object! { "role": "assistant", "content": "Done." });
        }
        after_tool = matches!(message, Message::Tool(_));
        messages.push(match message {
            Message::System(text) => object! { "role": "system", "content": text },
            Message::User(_) => object! { "role": "user", "content": user_content(&pieces) },
            Message::Assistant(reply) => assistant(reply, outgoing.dialect),
            Message::Tool(ToolResult { call_id, text, .. }) => {
                object! { "role": "tool", "tool_call_id": call_id, "content": text }
            }
        });
    }
    messages
}

fn user_content<'a>(pieces: &[ContentPart<'a>]) -> RequestJson<'a> {
    // Some servers for text alone take no list of parts.
    if let [ContentPart::Text(text)] = pieces {
        return RequestJson::Text(text);
    }
    RequestJson::list(pieces.iter().map(|piece| match *piece {
        ContentPart::Text(text) => object! { "type": "text", "text": text },
        ContentPart::Image(image) => {
            object! { "type": "image_url", "image_url": object! { "url": RequestJson::DataUrl(image) } }
        }
    }))
}

fn assistant<'a>(reply: &'a AssistantMessage, dialect: &ServerDialect) -> RequestJson<'a> {
    let came = reply.wire.as_ref().filter(|wire| wire.is_object());
    let (mut message, mut calls): (_, Vec<RequestJson>) = match came {
        Some(wire) => {
            (RequestJson::from(wire), items(&wire["tool_calls"]).iter().map(RequestJson::from).collect())
        }
        None => {
            let calls = reply.calls.iter().map(|call| {
                let function = object! { "name": &call.name, "arguments": replayable(&call.arguments) };
                object! { "id": &call.id, "type": "function", "function": function }
            });
            (object! { "role": "assistant", "content": &reply.text }, calls.collect())
        }
    };
    let came = came.unwrap_or(&Value::Null);
    if calls.is_empty() && (reply.text.trim().is_empty() || came.is_object() && came["content"].is_null()) {
        message.set("content", if reply.text.trim().is_empty() { NOTHING } else { &reply.text });
    }
    if dialect.fill_signatures
        && came["tool_calls"][0]["extra_content"].is_null()
        && let Some(first) = calls.first_mut()
    {
        first
            .field("extra_content")
            .field("google")
            .set("thought_signature", "skip_thought_signature_validator");
    }
    message.set("tool_calls", RequestJson::list(calls));
    if dialect.fill_reasoning && text(&came["reasoning_content"]).is_empty() {
        message.set("reasoning_content", if reply.reasoning.is_empty() { " " } else { &reply.reasoning });
    }
    if dialect.stale_thinking == StaleThinking::Omitted {
        message.set("reasoning_details", RequestJson::Absent);
    }
    message
}

/// Reads a call, and leaves it in a form that every server takes back.
fn repair_call(entry: &mut Value, ids: &mut ToolCallIds) -> ToolCall {
    let call = ids.call(&entry["id"], &entry["function"]["name"], &entry["function"]["arguments"]);
    *slot(entry, "id") = call.id.as_str().into();
    entry["type"] = "function".into();
    let function = &mut entry["function"];
    *slot(function, "arguments") = replayable(&call.arguments).into();
    function["name"] = replayable_name(&call.name).into();
    call
}

fn text_of(message: &Value) -> String {
    let said: String = match &message["content"] {
        Value::Array(parts) => parts.iter().map(|part| text(&part["text"])).collect(),
        content => text(content).into(),
    };
    if said.is_empty() { text(&message["refusal"]).into() } else { said }
}

fn reasoning_of(message: &Value) -> String {
    let plain = [&message["reasoning_content"], &message["reasoning"]].map(text);
    plain.into_iter().find(|reasoning| !reasoning.is_empty()).map(Into::into).unwrap_or_else(|| {
        let details = items(&message["reasoning_details"]).iter();
        details.flat_map(|detail| [text(&detail["text"]), text(&detail["summary"])]).collect()
    })
}
