//! Properties of the stream parser, on seeded inputs.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{read, read_events};
use crate::config::ApiType;
use crate::llm::classify::ReplyClass;

const APIS: &[ApiType] = &[ApiType::Openai, ApiType::Responses, ApiType::Anthropic];

/// A reply of some text and one call, in the fragments in which it is streamed.
#[derive(Debug)]
struct StreamedReply {
    text: Vec<String>,
    arguments: Vec<String>,
}

fn said() -> impl Strategy<Value = StreamedReply> {
    let text = || "(data: |\\[DONE\\]|[\r\n\"\\\\ :é次😀\u{2028}\u{feff}]|[a-z]){0,6}";
    (vec(text(), 0..5), text(), 1..9_usize).prop_map(|(text, answer, size)| {
        let arguments: Vec<_> = json!({ "answer": answer }).to_string().chars().collect();
        StreamedReply { text, arguments: arguments.chunks(size).map(String::from_iter).collect() }
    })
}

/// The last event is the one that makes the reply whole.
fn events(api_type: ApiType, StreamedReply { text, arguments }: &StreamedReply) -> Vec<Value> {
    let mut events = Vec::new();
    match api_type {
        ApiType::Openai | ApiType::Azure => {
            let delta = |delta| json!({"choices": [{"delta": delta}]});
            let call =
                |function| delta(json!({"tool_calls": [{"index": 0, "id": "c", "function": function}]}));
            events.extend(text.iter().map(|piece| delta(json!({ "content": piece }))));
            events.push(call(json!({"name": "end"})));
            events.extend(arguments.iter().map(|piece| call(json!({ "arguments": piece }))));
            events.push(json!({"choices": [{"finish_reason": "tool_calls"}]}));
        }
        ApiType::Responses => {
            events.extend(
                text.iter().map(|piece| json!({"type": "response.output_text.delta", "delta": piece})),
            );
            let items = [
                json!({"type": "message", "content": [{"text": text.concat()}]}),
                json!({"type": "function_call", "call_id": "c", "name": "end", "arguments": arguments.concat()}),
            ];
            events.extend(items.map(|item| json!({"type": "response.output_item.done", "item": item})));
            events.push(json!({"type": "response.completed", "response": {"status": "completed"}}));
        }
        ApiType::Anthropic => {
            let start =
                |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
            let delta = |index, delta| json!({"type": "content_block_delta", "index": index, "delta": delta});
            events.push(start(0, json!({"type": "text", "text": ""})));
            events.extend(text.iter().map(|piece| delta(0, json!({"type": "text_delta", "text": piece}))));
            events.push(start(1, json!({"type": "tool_use", "id": "c", "name": "end", "input": {}})));
            let input = |piece| delta(1, json!({"type": "input_json_delta", "partial_json": piece}));
            events.extend(arguments.iter().map(input));
            events.push(json!({"type": "message_delta", "delta": {"stop_reason": "tool_use"}}));
        }
    }
    events
}

/// One of the ways in which the standard lets a server write its events.
#[derive(Debug)]
struct Framing {
    start: &'static str,
    newline: &'static str,
    field: &'static str,
    noise: &'static str,
    many_lines: bool,
}

fn framing() -> impl Strategy<Value = Framing> {
    (
        select(&["", "\u{feff}", "\n\n"][..]),
        select(&["\n", "\r\n", "\r"][..]),
        select(&["data: ", "data:"][..]),
        select(&["", ": keep-alive\n\n", "event: x\nid: 1\n", ":data: no\n"][..]),
        any::<bool>(),
    )
        .prop_map(|(start, newline, field, noise, many_lines)| Framing {
            start,
            newline,
            field,
            noise,
            many_lines,
        })
}

/// With nothing after the last event's data.
fn frame(events: &[Value], framing: &Framing) -> Vec<u8> {
    let framed = events.iter().map(|event| {
        let data = if framing.many_lines { format!("{event:#}") } else { event.to_string() };
        let lines: Vec<_> = data.split('\n').map(|line| format!("{}{line}", framing.field)).collect();
        format!("{}{}", framing.noise, lines.join("\n"))
    });
    let body = format!("{}{}", framing.start, framed.collect::<Vec<_>>().join("\n\n"));
    body.replace('\n', framing.newline).into()
}

/// JSON of any shape, with the keys and words that the formats look for.
fn lookalike() -> impl Strategy<Value = Value> {
    let words = "type choices delta message content tool_calls function arguments index usage output item \
        response content_block text finish_reason stop_reason name id error tool_use function_call reasoning \
        content_block_start content_block_delta text_delta message_delta response.completed total_tokens";
    let word = select(words.split(' ').collect::<Vec<_>>());
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<u64>().prop_map(Value::from),
        word.clone().prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 24, 5, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            vec((word.clone(), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

fn pointers(value: &Value, here: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, inner)| pointers(inner, format!("{here}/{key}"), found))
        }
        Value::Array(items) => {
            items.iter().zip(0..).for_each(|(inner, n)| pointers(inner, format!("{here}/{n}"), found))
        }
        _ => {}
    }
    found.push(here);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_reply_reads_the_same_however_it_is_framed_and_split(
        api_type in select(APIS), said in said(), framing in framing(), ending in 0..3_usize, size in 1..40_usize,
    ) {
        let mut body = frame(&events(api_type, &said), &framing);
        body.extend(framing.newline.repeat(ending).bytes());
        let (message, stop) = read(api_type, body.chunks(size)).unwrap();
        prop_assert_eq!(stop.meaning, Some(ReplyClass::Finished));
        prop_assert_eq!(message.text, said.text.concat());
        let calls: Vec<_> = message.calls.into_iter().map(|call| (call.name, call.arguments)).collect();
        prop_assert_eq!(calls, [("end".into(), said.arguments.concat())]);
    }

    #[test]
    fn a_stream_cut_anywhere_never_passes_for_a_reply(
        api_type in select(APIS), said in said(), framing in framing(), cut: Index,
    ) {
        let body = frame(&events(api_type, &said), &framing);
        prop_assert!(read(api_type, [&body[..cut.index(body.len())]]).is_err());
    }

    #[test]
    fn no_shape_of_event_makes_it_panic(
        api_type in select(APIS), said in said(), changes in vec((any::<Index>(), lookalike()), 1..4),
    ) {
        let mut events = Value::from(events(api_type, &said));
        for (place, value) in changes {
            let mut places = Vec::new();
            pointers(&events, String::new(), &mut places);
            places.pop();
            let _ = read(api_type, [value.to_string().as_bytes()]);
            *events.pointer_mut(place.get::<String>(&places)).unwrap() = value;
        }
        let _ = read_events(api_type, events.as_array().unwrap());
    }
}
