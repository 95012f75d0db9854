//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::anthropic_stream::MessageStream;
use super::outgoing::{ContentPart, call_as_it_came};
use super::{NOTHING, OutgoingRequest, StreamAssembler, WireFormat, stated_cost};
use crate::llm::Request;
use crate::llm::adapt::{PromptCaching, StaleThinking};
use crate::llm::calls::{ToolCallIds, replayable, replayable_name};
use crate::llm::classify::{ProviderFinish, ReplyClass};
use crate::llm::json::{RequestJson, count, items, object, slot, text};
use crate::types::{AssistantMessage, Message, ToolCall, ToolResult, Usage};

pub struct AnthropicFormat;

impl WireFormat for AnthropicFormat {
    fn body<'a>(&self, outgoing: &OutgoingRequest<'a>) -> RequestJson<'a> {
        let tools = outgoing.tools(|tool| {
            object! { "name": &tool.name, "description": &tool.description, "input_schema": &tool.parameters }
        });
        let mark = cache_mark(outgoing);
        // A mark of its own keeps the start of the prompt cached when all that follows is new.
        let system = outgoing
            .instructions()
            .map(|text| vec![object! { "type": "text", "text": text, "cache_control": mark.clone() }]);
        // Writing to the cache costs extra, which a lone question never earns back.
        let mark = mark.filter(|_| outgoing.is_conversation() || outgoing.request.has_tools());
        let effort = outgoing.settings.reasoning_effort.as_deref();
        object! {
            "model": &outgoing.settings.model,
            "max_tokens": outgoing.max_tokens,
            "system": system,
            "messages": messages(outgoing, mark.as_ref()),
            "tools": tools,
            "cache_control": mark.filter(|_| outgoing.dialect.caching == PromptCaching::Automatic),
            "thinking": thinking(outgoing),
            "output_config": effort.filter(|effort| *effort != "none").map(|effort| object! { "effort": effort }),
            "temperature": outgoing.temperature,
            "stream": outgoing.stream.then_some(true),
        }
    }

    fn headers(&self, outgoing: &OutgoingRequest<'_>) -> Vec<(&'static str, &'static str)> {
        let thinking = (outgoing.dialect.stale_thinking == StaleThinking::DroppedByServer)
            .then_some("thinking-binding-controls-2026-08-01");
        let tool = outgoing.request.native_tool.and_then(|tool| tool.beta);
        [thinking, tool].into_iter().flatten().map(|beta| ("anthropic-beta", beta)).collect()
    }

    fn assembler(&self) -> Box<dyn StreamAssembler> {
        Box::<MessageStream>::default()
    }

    fn usage(&self, usage: &Value) -> Usage {
        let cached_tokens = count(&usage["cache_read_input_tokens"]);
        let cache_write_tokens = count(&usage["cache_creation_input_tokens"]);
        // Alone among the providers, Anthropic leaves the cache out of its input count.
        let fresh = count(&usage["input_tokens"]);
        Usage {
            prompt_tokens: fresh.saturating_add(cached_tokens).saturating_add(cache_write_tokens),
            cached_tokens,
            cache_write_tokens,
            completion_tokens: count(&usage["output_tokens"]),
            reasoning_tokens: count(&usage["output_tokens_details"]["thinking_tokens"]),
            cost: stated_cost(usage),
            uncounted_replies: 0,
        }
    }

    fn read(&self, mut reply: Value, request: &Request<'_>) -> (AssistantMessage, ProviderFinish) {
        let details = &reply["stop_details"];
        let finish = ProviderFinish::new(
            &[text(&reply["stop_reason"]), text(&details["category"])],
            text(&details["explanation"]),
        );
        let mut blocks: Vec<Value> =
            serde_json::from_value(slot(&mut reply, "content").take()).unwrap_or_default();
        if finish.is(ReplyClass::OutOfTokens) {
            // A call that was cut off comes as valid JSON, with arguments missing.
            blocks.pop_if(|last| last["type"] == "tool_use");
        }
        let mut message = AssistantMessage::default();
        let mut ids = ToolCallIds::after(request.messages);
        for block in &mut blocks {
            match text(&block["type"]) {
                "text" => message.text.push_str(text(&block["text"])),
                "thinking" => message.reasoning.push_str(text(&block["thinking"])),
                "tool_use" => message.calls.push(repair_call(block, &mut ids)),
                _ => {}
            }
        }
        // The API writes blank text and cuts off thinking, but takes neither back.
        blocks.retain(|block| block["type"] != "text" || !text(&block["text"]).trim().is_empty());
        while blocks.pop_if(|last| is_thinking(last)).is_some() {}
        message.wire = Some(blocks.into());
        (message, finish)
    }
}

/// Every mark is the one in `extra_body`, if that has one: the API refuses a long-lived mark after a short one.
fn cache_mark(outgoing: &OutgoingRequest<'_>) -> Option<Value> {
    let mut mark = match outgoing.settings.extra_body.get("cache_control") {
        Some(Value::Null) => return None,
        given => given.cloned().unwrap_or_default(),
    };
    *slot(&mut mark, "type") = "ephemeral".into();
    (outgoing.dialect.caching != PromptCaching::Off).then_some(mark)
}

fn thinking(outgoing: &OutgoingRequest<'_>) -> Option<Value> {
    let drops_stale = outgoing.dialect.stale_thinking == StaleThinking::DroppedByServer;
    match outgoing.settings.reasoning_effort.as_deref() {
        Some("none") => Some(json!({"type": "disabled"})),
        // A model that objects to stale thinking is thinking already.
        _ if drops_stale => {
            Some(json!({"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}}))
        }
        effort => effort.map(|_| json!({"type": "adaptive"})),
    }
}

/// A message of the API: ours that follow each other on one side, such as tool results and the next page.
struct Turn<'a> {
    role: &'static str,
    blocks: Vec<RequestJson<'a>>,
    has_image: bool,
}

fn messages<'a>(outgoing: &OutgoingRequest<'a>, mark: Option<&Value>) -> Vec<RequestJson<'a>> {
    let mut turns: Vec<Turn<'a>> = Vec::new();
    let mut latest_reply = None;
    for (message, pieces) in outgoing.messages().skip(outgoing.instructions().iter().len()) {
        let content = || Vec::from_iter(pieces.iter().map(|piece| block(piece, outgoing)));
        let (role, blocks) = match message {
            Message::System(text) => ("user", vec![text_block(text)]),
            Message::User(_) => ("user", content()),
            Message::Assistant(reply) => {
                latest_reply = Some(reply);
                ("assistant", assistant(reply, outgoing.dialect.stale_thinking))
            }
            Message::Tool(ToolResult { call_id, is_error, .. }) => {
                let content = match pieces[..] {
                    [ContentPart::Text(text)] => RequestJson::Text(text),
                    _ => RequestJson::from(content()),
                };
                let result = object! {
                    "type": "tool_result",
                    "tool_use_id": call_id,
                    "toolset_name": call_as_it_came(latest_reply, "id", call_id)["toolset_name"].as_str(),
                    "content": content,
                    "is_error": is_error.then_some(true),
                };
                ("user", vec![result])
            }
        };
        let has_image = pieces.iter().any(|piece| matches!(piece, ContentPart::Image(_)));
        match turns.last_mut().filter(|turn| turn.role == role) {
            Some(turn) => {
                turn.blocks.extend(blocks);
                turn.has_image |= has_image;
            }
            None => turns.push(Turn { role, blocks, has_image }),
        }
    }
    if let Some(mark) = mark {
        for position in marked_turns(outgoing, &turns) {
            if let Some(last) = turns[position].blocks.last_mut() {
                last.set("cache_control", mark.clone());
            }
        }
    }
    turns.into_iter().map(|turn| object! { "role": turn.role, "content": turn.blocks }).collect()
}

/// The cache is read only where it was once marked. Histories lose their oldest image first, so the user's
/// turn before that one ends the part which the next request will still share with this.
fn marked_turns(outgoing: &OutgoingRequest<'_>, turns: &[Turn<'_>]) -> Vec<usize> {
    let oldest_image = turns.iter().position(|turn| turn.has_image).filter(|_| outgoing.rewrites_history);
    let settled = oldest_image.and_then(|position| position.checked_sub(2));
    let newest = turns.len().checked_sub(1).filter(|_| outgoing.dialect.caching == PromptCaching::OnBlocks);
    settled.into_iter().chain(newest).collect()
}

fn block<'a>(piece: &ContentPart<'a>, outgoing: &OutgoingRequest<'_>) -> RequestJson<'a> {
    match *piece {
        ContentPart::Text(text) => text_block(text),
        ContentPart::Image(image) => {
            let source = object! { "type": "base64", "media_type": image.media_type(), "data": RequestJson::Base64(image) };
            // The native tool points at pixels, and would miss if the server shrank the image unseen.
            let unshrunk = outgoing.request.native_tool.map(|_| object! { "oversized_image": "error" });
            object! { "type": "image", "source": source, "transformations": unshrunk }
        }
    }
}

fn text_block(text: &str) -> RequestJson<'_> {
    object! { "type": "text", "text": text }
}

fn assistant(reply: &AssistantMessage, stale: StaleThinking) -> Vec<RequestJson<'_>> {
    let mut blocks: Vec<RequestJson> = match &reply.wire {
        Some(came) => {
            let is_sent = |block: &&Value| stale != StaleThinking::Omitted || !is_thinking(block);
            items(came).iter().filter(is_sent).map(RequestJson::from).collect()
        }
        None => {
            let said = (!reply.text.trim().is_empty()).then(|| text_block(&reply.text));
            let calls = reply.calls.iter().map(|call| {
                let name = replayable_name(&call.name);
                object! { "type": "tool_use", "id": &call.id, "name": name, "input": input(call) }
            });
            said.into_iter().chain(calls).collect()
        }
    };
    if blocks.is_empty() {
        blocks.push(text_block(NOTHING));
    }
    blocks
}

fn is_thinking(block: &Value) -> bool {
    matches!(text(&block["type"]), "thinking" | "redacted_thinking")
}

fn input(call: &ToolCall) -> Value {
    serde_json::from_str(replayable(&call.arguments)).unwrap_or_default()
}

/// Reads a call, and leaves it in a form that the server takes back.
fn repair_call(block: &mut Value, ids: &mut ToolCallIds) -> ToolCall {
    let call = ids.call(&block["id"], &block["name"], &block["input"]);
    block["id"] = call.id.as_str().into();
    block["name"] = replayable_name(&call.name).into();
    block["input"] = input(&call);
    call
}
