//! Replies that are cut off or odd, and the requests that follow them.

use serde_json::{Value, json};

use super::{read, read_events};
use crate::config::{ApiType, LlmSettings};
use crate::llm::Request;
use crate::llm::adapt::{PromptCaching, ServerDialect, StaleThinking};
use crate::llm::classify::{ProviderFinish, ReplyClass};
use crate::llm::output_limit::OutputLimit;
use crate::llm::wire::{self, OutgoingRequest};
use crate::types::{AssistantMessage, Image, Message, Part};

fn whole(api_type: ApiType, reply: Value) -> (AssistantMessage, ProviderFinish) {
    read(api_type, [reply.to_string().as_bytes()]).unwrap()
}

fn body(api_type: ApiType, dialect: &ServerDialect, messages: &[Message]) -> Value {
    let settings = LlmSettings { api_type, ..LlmSettings::default() };
    let request = Request { messages, ..Request::default() };
    let outgoing = OutgoingRequest::new(request, &settings, dialect, OutputLimit::Configured);
    serde_json::from_slice(&outgoing.to_bytes(wire::format(api_type))).unwrap()
}

fn followed_up(reply: AssistantMessage) -> [Message; 3] {
    [Message::user("Go"), Message::Assistant(reply), Message::user("Again")]
}

#[test]
fn anthropic_gets_back_no_half_call_and_no_thinking_that_ends_a_message() {
    let content = json!([
        {"type": "thinking", "thinking": "Hm", "signature": "s"},
        {"type": "text", "text": "\n"},
        {"type": "tool_use", "id": "t", "name": "terminate", "input": {"success": true}},
    ]);
    let (reply, stop) = whole(ApiType::Anthropic, json!({"content": content, "stop_reason": "max_tokens"}));
    assert_eq!(
        (stop.meaning, reply.calls.len(), &*reply.reasoning),
        (Some(ReplyClass::OutOfTokens), 0, "Hm")
    );
    let sent = body(ApiType::Anthropic, &ServerDialect::default(), &followed_up(reply));
    assert_eq!(sent["messages"][1]["content"], json!([{"type": "text", "text": "(empty)"}]));
}

#[test]
fn anthropic_gateways_get_older_cache_marks_and_no_stale_thinking() {
    let content =
        json!([{"type": "thinking", "thinking": "Hm", "signature": "s"}, {"type": "text", "text": "Hi"}]);
    let messages = followed_up(whole(ApiType::Anthropic, json!({ "content": content })).0);
    let dialect = ServerDialect {
        caching: PromptCaching::OnBlocks,
        stale_thinking: StaleThinking::Omitted,
        ..ServerDialect::default()
    };
    let sent = body(ApiType::Anthropic, &dialect, &messages);
    assert_eq!(sent["messages"][1]["content"], json!([{"type": "text", "text": "Hi"}]));
    assert_eq!(sent["messages"][2]["content"][0]["cache_control"], json!({"type": "ephemeral"}));
    assert_eq!(sent.get("cache_control"), None);

    let lone_question = body(ApiType::Anthropic, &ServerDialect::default(), &messages[..1]);
    assert!(!lone_question.to_string().contains("cache_control"));
}

#[test]
fn a_cap_on_images_keeps_the_newest_and_marks_what_will_not_change() {
    let turn = |n: u8| {
        let page = Message::User(vec![Part::Text(n.to_string()), Part::Image(Image::new(vec![n]))]);
        [Message::Assistant(AssistantMessage::default()), page]
    };
    let messages: Vec<_> = (0..4).flat_map(turn).skip(1).collect();
    let sent = body(
        ApiType::Anthropic,
        &ServerDialect { max_images: Some(2), ..ServerDialect::default() },
        &messages,
    );
    let pages = sent["messages"].as_array().unwrap().iter().step_by(2).map(|page| &page["content"]);
    let found: Vec<_> =
        pages.map(|page| (page[1].is_object(), page[0]["cache_control"].is_object())).collect();
    assert_eq!(found, [(false, false), (false, true), (true, false), (true, false)]);
}

#[test]
fn responses_gets_back_only_the_reasoning_that_it_would_take() {
    let sealed = json!({"type": "reasoning", "id": "rs", "encrypted_content": "x"});
    let cut = json!({"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}, "output": [sealed]});
    let (reply, stop) = whole(ApiType::Responses, cut);
    assert!(stop.is(ReplyClass::OutOfTokens));
    let sent = body(ApiType::Responses, &ServerDialect::default(), &followed_up(reply));
    assert_eq!(sent["input"][1], json!({"role": "assistant", "content": "(empty)"}));

    let call =
        json!({"type": "function_call", "id": "fc", "call_id": "c", "name": "a b", "arguments": "{\"x"});
    let (reply, _) = whole(ApiType::Responses, json!({"output": [{"type": "reasoning", "id": "rs"}, call]}));
    assert_eq!(reply.calls[0].arguments, "{\"x");
    let repaired = json!({"type": "function_call", "call_id": "c", "name": "unknown", "arguments": "{}"});
    assert_eq!(reply.wire, Some(json!([repaired])));
}

#[test]
fn a_filter_or_an_overflow_is_known_by_each_apis_word() {
    let filtered = json!({"status": "incomplete", "incomplete_details": {"reason": "content_filter"}});
    assert!(whole(ApiType::Responses, filtered).1.is(ReplyClass::Filtered));
    assert!(whole(ApiType::Anthropic, json!({"stop_reason": "refusal"})).1.is(ReplyClass::Filtered));
    let overflowed = json!({"stop_reason": "model_context_window_exceeded"});
    assert!(whole(ApiType::Anthropic, overflowed).1.is(ReplyClass::PromptTooLong));
}

#[test]
fn geminis_streamed_calls_are_told_apart_with_no_index_or_id() {
    let delta = |call| json!({"choices": [{"delta": {"tool_calls": [call]}}]});
    let events = [
        delta(json!({"id": "", "function": {"name": "act", "arguments": "{\"n\":1}"}})),
        delta(json!({"extra_content": {"google": {"thought_signature": "s"}}})),
        delta(json!({"id": "", "function": {"name": "act", "arguments": "{\"n\":"}})),
        delta(json!({"function": {"arguments": "2}"}})),
        json!({"choices": [{"finish_reason": "stop"}]}),
    ];
    let (reply, _) = read_events(ApiType::Openai, &events).unwrap();
    let [first, second] = &reply.calls[..] else { panic!("{:?}", reply.calls) };
    assert_eq!([&first.arguments, &second.arguments], ["{\"n\":1}", "{\"n\":2}"]);
    assert_ne!(first.id, second.id);
    assert_eq!(reply.wire.unwrap()["tool_calls"][0]["extra_content"]["google"]["thought_signature"], "s");
}
