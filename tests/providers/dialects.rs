//! Servers that speak chat completions with habits of their own.

use serde_json::{Value, json};

use super::{CLICKS, CODE, adaptations, model_by_task, next_call, walk, workspace};
use crate::support::{FakeModel, Reply, Request, Workspace, terminate};

fn objection(request: &Request) -> Option<&'static str> {
    let sent = |field| request.body.get(field).is_some();
    let objections = [
        (sent("max_tokens"), "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        (
            request.body["max_completion_tokens"].as_u64() > Some(8192),
            "the valid range of max_tokens is [1, 8192]",
        ),
        (sent("temperature"), "invalid temperature: only 1 is allowed for this model"),
        (sent("top_k"), r#"Unknown name "top_k": Cannot find field."#),
        (request.body["stream"] != true, "This model only support stream mode."),
        (request.images().len() > 2, "At most 2 image(s) may be provided in one request."),
    ];
    objections.into_iter().find(|(applies, _)| *applies).map(|(_, words)| words)
}

/// With no id, its arguments as an object, and reasoning in each provider's place for it.
fn odd_message(turn: usize, (name, arguments): (&str, Value)) -> Value {
    json!({
        "role": "assistant", "content": null, "reasoning_content": format!("Thought {turn}"),
        "reasoning_details": [{"type": "reasoning.encrypted", "data": format!("sealed-{turn}")}],
        "tool_calls": [{
            "id": "", "function": {"name": name, "arguments": arguments},
            "extra_content": {"google": {"thought_signature": format!("signed-{turn}")}},
        }],
    })
}

#[test]
fn each_refusal_is_met_once_and_recorded_and_reasoning_returns_as_it_came() {
    let model = FakeModel::start(|request| match objection(request) {
        Some(words) => Reply::error(400, "invalid_request_error", words),
        None => Reply::message(odd_message(request.turn(), next_call(&request.page())), "stop"),
    });
    let workspace = walk(&model);
    workspace.configure(json!({
        "llm": {"max_tokens": 40960, "temperature": 0.7, "reasoning_effort": "low", "extra_body": {"top_k": 5}},
        "agent": {"history": "compact", "llm_retry_count": 0},
    }));
    workspace.eval(&[]).exits(0).logs("temperature is not sent");
    assert_eq!(workspace.result("walk")["answer"], CODE);
    let expected = [
        "llm: max_tokens is sent as max_completion_tokens",
        "llm: max_tokens is lowered to 8192",
        "llm: temperature is not sent",
        "llm: top_k is not sent",
        "llm: replies are streamed",
        "llm: a request holds at most 2 images, the newest",
    ];
    assert_eq!(adaptations(&workspace), expected);

    let requests = model.requests();
    assert_eq!(requests.len(), expected.len() + CLICKS + 1);
    let last = requests.last().unwrap();
    assert_eq!((&last.body["reasoning_effort"], last.turn()), (&json!("low"), CLICKS));
    let replies = last.messages().windows(2).filter(|pair| pair[0]["role"] == "assistant");
    for (turn, pair) in replies.enumerate() {
        let (came, call) = (odd_message(turn, ("", Value::Null)), &pair[0]["tool_calls"][0]);
        for place in ["/reasoning_content", "/reasoning_details", "/tool_calls/0/extra_content"] {
            assert_eq!(pair[0].pointer(place), came.pointer(place));
        }
        assert!(call["id"] != "" && call["id"] == pair[1]["tool_call_id"]);
        assert!(call["function"]["arguments"].is_string());
    }
}

#[test]
fn a_history_gets_the_stand_ins_that_its_server_demands() {
    let model = FakeModel::start(|request| {
        let messages = request.messages();
        let mut callers = messages.iter().filter(|message| message["tool_calls"].is_array());
        let objection = if callers.clone().any(|message| message["tool_calls"][0]["extra_content"].is_null())
        {
            "Function call is missing a thought_signature"
        } else if callers.any(|message| message["reasoning_content"].is_null()) {
            "reasoning_content is missing in assistant tool call message at index 2"
        } else if messages.windows(2).any(|pair| pair[0]["role"] == "tool" && pair[1]["role"] == "user") {
            "Unexpected role 'user' after role 'tool'"
        } else if request.images().len() > 3 {
            return Reply::raw(413, "text/html", "<h1>413 Request Entity Too Large</h1>");
        } else {
            return Reply::calls(&[next_call(&request.page())]);
        };
        Reply::error(400, "invalid_request_error", objection)
    });
    let workspace = walk(&model);
    workspace.eval(&[]).exits(0);
    assert_eq!(workspace.result("walk")["answer"], CODE);
    assert_eq!(adaptations(&workspace).len(), 4);
    assert_eq!(model.requests().len(), 4 + CLICKS + 1);
}

#[test]
fn calls_left_in_the_text_are_made_and_nothing_unset_is_sent() {
    const CALL: &str = r#"{"name": "terminate", "arguments": {"success": true, "answer": "done"}}"#;
    let model = model_by_task(|id, before| match (id, before) {
        ("bare", 0) => Reply::text(CALL),
        ("tagged", 0) => Reply::text(&format!("Finished.\n<tool_call>\n{CALL}\n</tool_call>")),
        ("parameters", 0) => Reply::text(
            "<function=terminate><parameter=success>True</parameter><parameter=answer>\ndone\n</parameter></function>",
        ),
        ("only-thought", 0) => Reply::text(&format!("<think>{CALL}</think>Hm.")),
        ("later-thought", 0) => Reply::text(&format!("<think>Hm.</think>Wait.<think>{CALL}</think>No.")),
        ("unfinished-thought", 0) => Reply::text(&format!("Let me see. <think>{CALL}")),
        _ => terminate("reminded"),
    });
    let answers = [
        ("bare", "done"),
        ("tagged", "done"),
        ("parameters", "done"),
        ("only-thought", "reminded"),
        ("later-thought", "reminded"),
        ("unfinished-thought", "reminded"),
    ];
    let workspace = workspace(&model, answers.map(|(id, _)| id));
    workspace.eval(&["--set", "llm.temperature=null", "--set", "llm.max_tokens=null"]).exits(0);
    for (id, answer) in answers {
        assert_eq!(workspace.result(id)["answer"], answer, "{id}");
    }
    let first = &model.requests()[0];
    assert_eq!(first.body.as_object().unwrap().keys().collect::<Vec<_>>(), ["model", "messages", "tools"]);
}

#[test]
fn a_number_in_the_answer_keeps_its_digits_wherever_the_call_stands() {
    let arguments = r#"{"answer": DIGITS, "success": true}"#;
    let call = |arguments: &str| format!(r#"{{"name": "terminate", "arguments": {arguments}}}"#);
    let as_text = Value::from(arguments).to_string();
    let messages = [
        ("text", format!(r#"{{"tool_calls": [{{"id": "a", "function": {}}}]}}"#, call(&as_text))),
        ("object", format!(r#"{{"tool_calls": [{{"id": "a", "function": {}}}]}}"#, call(arguments))),
        ("prose", json!({"content": call(arguments)}).to_string()),
    ];
    for digits in ["98765432109876543210", "19.90"] {
        let messages = messages.clone();
        let ids = messages.clone().map(|(id, _)| id);
        let model = FakeModel::start(move |request| {
            let (_, message) =
                messages.iter().find(|(id, _)| request.text().contains(&format!("<{id}>"))).unwrap();
            let usage = r#"{"prompt_tokens": 9000, "completion_tokens": 9, "cost": 0.250}"#;
            let reply = format!(
                r#"{{"choices": [{{"message": {message}, "finish_reason": "stop"}}], "usage": {usage}}}"#
            );
            Reply::raw(200, "application/json", reply.replace("DIGITS", digits))
        });
        let workspace = Workspace::with_model(&model);
        ids.iter().for_each(|id| workspace.add_task(id, digits, ""));
        workspace.eval(&["--workers", "3"]).exits(0);
        for result in ids.map(|id| workspace.result(id)) {
            assert_eq!(json!([result["answer"], result["usage"]["cost"]]), json!([digits, 0.25]), "{result}");
        }
    }
}
