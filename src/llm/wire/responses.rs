//! OpenAI's Responses API. Nothing is stored at the provider: each request carries the whole conversation.

use serde_json::{Value, json};

use super::outgoing::{ContentPart, call_as_it_came};
use super::{NOTHING, OutgoingRequest, StreamAssembler, StreamProgress, WireFormat, stated_cost};
use crate::llm::Request;
use crate::llm::calls::{ToolCallIds, replayable, replayable_name};
use crate::llm::classify::ProviderFinish;
use crate::llm::json::{RequestJson, count, items, object, slot, text};
use crate::types::{AssistantMessage, Message, ToolCall, ToolResult, Usage};

/// Stands in for a screenshot that was dropped, since the output of a computer call must have one.
const ONE_GREY_PIXEL: &str = "data:image/png;base64,\
    iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNoaGgAAAMEAYFL09IQAAAAAElFTkSuQmCC";

pub struct ResponsesFormat;

impl WireFormat for ResponsesFormat {
    fn body<'a>(&self, outgoing: &OutgoingRequest<'a>) -> RequestJson<'a> {
        // Left to itself, this API makes a schema strict, and so every optional argument required.
        let tools = outgoing.tools(|tool| {
            object! {
                "type": "function", "name": &tool.name, "description": &tool.description,
                "parameters": &tool.parameters, "strict": false,
            }
        });
        let effort = outgoing.settings.reasoning_effort.as_ref();
        object! {
            "model": &outgoing.settings.model,
            "instructions": outgoing.instructions(),
            "input": input(outgoing),
            "tools": tools,
            // The preview tool is refused without it.
            "truncation": is_preview(outgoing).then_some("auto"),
            "store": false,
            "include": json!(["reasoning.encrypted_content"]),
            "reasoning": effort.map(|effort| object! { "effort": effort }),
            "max_output_tokens": outgoing.max_tokens,
            "temperature": outgoing.temperature,
            "stream": outgoing.stream.then_some(true),
        }
    }

    fn assembler(&self) -> Box<dyn StreamAssembler> {
        Box::<ResponseStream>::default()
    }

    fn usage(&self, usage: &Value) -> Usage {
        Usage {
            prompt_tokens: count(&usage["input_tokens"]),
            cached_tokens: count(&usage["input_tokens_details"]["cached_tokens"]),
            cache_write_tokens: count(&usage["input_tokens_details"]["cache_write_tokens"]),
            completion_tokens: count(&usage["output_tokens"]),
            reasoning_tokens: count(&usage["output_tokens_details"]["reasoning_tokens"]),
            cost: stated_cost(usage),
            uncounted_replies: 0,
        }
    }

    fn read(&self, mut reply: Value, request: &Request<'_>) -> (AssistantMessage, ProviderFinish) {
        let mut output: Vec<Value> =
            serde_json::from_value(slot(&mut reply, "output").take()).unwrap_or_default();
        let mut message = AssistantMessage::default();
        let mut ids = ToolCallIds::after(request.messages);
        for item in &mut output {
            let parts = items(&item["summary"]).iter().chain(items(&item["content"]));
            let said: String = parts.flat_map(|part| [text(&part["text"]), text(&part["refusal"])]).collect();
            match text(&item["type"]) {
                // With the native tool, a text with no call is the answer, which a remark on the way is not.
                "message" if item["phase"] == "commentary" && request.native_tool.is_some() => {
                    message.reasoning.push_str(&said)
                }
                "message" => message.text.push_str(&said),
                "reasoning" => message.reasoning.push_str(&said),
                "function_call" => message.calls.push(repair_call(item, &mut ids)),
                "computer_call" => message.calls.push(computer_call(item, &mut ids)),
                _ => {}
            }
        }
        keep_replayable(&mut output);
        message.wire = Some(output.into());
        (
            message,
            ProviderFinish::new(&[text(&reply["status"]), text(&reply["incomplete_details"]["reason"])], ""),
        )
    }
}

fn is_preview(outgoing: &OutgoingRequest<'_>) -> bool {
    outgoing.request.native_tool.is_some_and(|tool| tool.declaration["type"] == "computer_use_preview")
}

fn input<'a>(outgoing: &OutgoingRequest<'a>) -> Vec<RequestJson<'a>> {
    // The native tool points at pixels, and would miss if the server shrank the image.
    let is_unshrunk = outgoing.request.native_tool.is_some() && !is_preview(outgoing);
    let detail = is_unshrunk.then_some("original");
    let (mut input, mut latest_reply) = (Vec::new(), None);
    // Where the latest reply begins in `input`, unless it was left out.
    let mut reply_start = Some(0);
    for (message, pieces) in outgoing.messages().skip(outgoing.instructions().iter().len()) {
        match (message, reply_start) {
            (Message::System(text), _) => input.push(object! { "role": "system", "content": text }),
            (Message::User(_), _) => {
                let content = RequestJson::list(pieces.iter().map(|piece| part(piece, detail)));
                input.push(object! { "role": "user", "content": content })
            }
            (Message::Assistant(reply), _) => {
                (latest_reply, reply_start) = (Some(reply), Some(input.len()));
                input.extend(assistant(reply))
            }
            (Message::Tool(ToolResult { call_id, text, .. }), Some(start)) => {
                let call = call_as_it_came(latest_reply, "call_id", call_id);
                let has_image = matches!(pieces.last(), Some(ContentPart::Image(_)));
                if call["type"] != "computer_call" {
                    input
                        .push(object! { "type": "function_call_output", "call_id": call_id, "output": text });
                } else if has_image || outgoing.dialect.max_images.is_none() {
                    input.push(computer_output(call, &pieces, detail));
                } else {
                    // A stand-in would count towards the server's limit of images, so the whole exchange goes.
                    input.truncate(start);
                    reply_start = None;
                }
            }
            (Message::Tool(_), None) => {}
        }
    }
    input
}

fn part<'a>(piece: &ContentPart<'a>, detail: Option<&'a str>) -> RequestJson<'a> {
    match *piece {
        ContentPart::Text(text) => object! { "type": "input_text", "text": text },
        ContentPart::Image(image) => {
            object! { "type": "input_image", "image_url": RequestJson::DataUrl(image), "detail": detail.unwrap_or("auto") }
        }
    }
}

/// It holds an image and no text. Nobody is there to ask, so the call's safety checks are acknowledged.
fn computer_output<'a>(
    call: &'a Value,
    pieces: &[ContentPart<'a>],
    detail: Option<&'a str>,
) -> RequestJson<'a> {
    let image = match pieces.last() {
        Some(ContentPart::Image(image)) => RequestJson::DataUrl(image),
        _ => RequestJson::Text(ONE_GREY_PIXEL),
    };
    let checks = items(&call["pending_safety_checks"]).iter().map(RequestJson::from);
    object! {
        "type": "computer_call_output",
        "call_id": &call["call_id"],
        "output": object! { "type": "computer_screenshot", "image_url": image, "detail": detail },
        "acknowledged_safety_checks": RequestJson::list(checks),
    }
}

fn assistant(reply: &AssistantMessage) -> Vec<RequestJson<'_>> {
    let came = reply.wire.as_ref().map_or(&[][..], items);
    if !came.is_empty() {
        return came.iter().map(RequestJson::from).collect();
    }
    let said = match reply.text.trim() {
        "" => reply.calls.is_empty().then_some(NOTHING),
        _ => Some(reply.text.as_str()),
    };
    let calls = reply.calls.iter().map(|call| {
        object! {
            "type": "function_call", "call_id": &call.id, "name": replayable_name(&call.name),
            "arguments": replayable(&call.arguments),
        }
    });
    said.map(|text| object! { "role": "assistant", "content": text }).into_iter().chain(calls).collect()
}

/// Reads a call, and leaves it in a form that the server takes back.
fn repair_call(item: &mut Value, ids: &mut ToolCallIds) -> ToolCall {
    let call = ids.call(&item["call_id"], &item["name"], &item["arguments"]);
    item["call_id"] = call.id.as_str().into();
    item["name"] = replayable_name(&call.name).into();
    item["arguments"] = replayable(&call.arguments).into();
    call
}

/// Reads it as a call of `computer`, whose arguments are the batch of `actions` and any safety checks.
fn computer_call(item: &mut Value, ids: &mut ToolCallIds) -> ToolCall {
    let batch = items(&item["actions"]);
    let lone = Some(&item["action"]).filter(|action| batch.is_empty() && action.is_object());
    let mut arguments = json!({"actions": Vec::from_iter(batch.iter().chain(lone))});
    if !items(&item["pending_safety_checks"]).is_empty() {
        arguments["pending_safety_checks"] = item["pending_safety_checks"].clone();
    }
    let call = ids.call(&item["call_id"], &"computer".into(), &arguments);
    item["call_id"] = call.id.as_str().into();
    call
}

/// The API refuses reasoning that nothing follows, and reasoning that is only an id, since it stored none.
fn keep_replayable(output: &mut Vec<Value>) {
    let is_reasoning = |item: &Value| item["type"] == "reasoning";
    while output.pop_if(|last| is_reasoning(last)).is_some() {}
    let before = output.len();
    output.retain(|item| {
        !is_reasoning(item) || item["encrypted_content"].is_string() || !items(&item["content"]).is_empty()
    });
    if output.len() < before {
        // An item's id ties it to the reasoning before it.
        for fields in output.iter_mut().filter(|item| !is_reasoning(item)).filter_map(Value::as_object_mut) {
            fields.shift_remove("id");
        }
    }
}

/// The last event holds the whole response, so fragments matter only to whoever reads along.
#[derive(Default)]
struct ResponseStream {
    text: String,
    finished_items: Vec<Value>,
    response: Option<Value>,
}

impl StreamAssembler for ResponseStream {
    fn take(&mut self, mut event: Value) {
        match text(&event["type"]) {
            "response.output_text.delta" => self.text.push_str(text(&event["delta"])),
            "response.output_item.done" => self.finished_items.push(event["item"].take()),
            "response.completed" | "response.incomplete" | "response.failed" => {
                self.response = Some(event["response"].take());
            }
            _ => {}
        }
    }

    fn text(&self) -> &str {
        &self.text
    }

    fn progress(&self) -> StreamProgress {
        if self.response.is_some() { StreamProgress::Ended } else { StreamProgress::Partial }
    }

    fn finish(self: Box<Self>) -> Value {
        let mut response = self.response.unwrap_or_else(|| json!({"status": "in_progress"}));
        // These are the copies that the SDK says to send back, and some gateways send no others.
        if self.finished_items.len() >= items(&response["output"]).len() {
            *slot(&mut response, "output") = self.finished_items.into();
        }
        response
    }
}
