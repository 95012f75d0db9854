//! What a model is told of its actions, and what it is sent again.

use serde_json::{Value, json};

use super::eyes::images;
use super::replies::{Move, claude_says, finish, gpt_calls, gpt_says, moves};
use super::verbs::{FIELD, every_member_of_claude_s_toolset};
use super::{actions, model, play, workspace};
use crate::support::{Picture, Reply, Request};

pub const DIALECTS: [&str; 5] = ["generic", "anthropic", "openai", "qwen", "ui-tars"];
pub const ALERTS: &str =
    "<button onclick='alert(\"Saved 41\")' style='position:fixed;left:0;top:0;width:99px;height:99px'>Save";

/// The messages or items, with no mark for the prompt cache, which moves.
fn conversation(request: &Request) -> Vec<String> {
    let items = request.body.get("input").unwrap_or(&request.body["messages"]).as_array().unwrap();
    items
        .iter()
        .map(|item| item.to_string().replace(r#","cache_control":{"type":"ephemeral"}"#, ""))
        .collect()
}

pub fn a_batch_that_fails(dialect: &str) -> Reply {
    moves(dialect, &[Move::Click([30, 30]), Move::Click([30, 1001]), Move::Type("never")])
}

#[test]
fn a_batch_stops_at_a_point_outside_and_the_model_hears_all_that_happened() {
    for dialect in DIALECTS {
        let (workspace, requests) = play(json!({"dialect": dialect}), ALERTS, move |turn| match turn {
            0 => a_batch_that_fails(dialect),
            _ => finish(dialect, "done"),
        });
        let clicked = workspace.trace("one").into_iter().find(|event| event["type"] == "action").unwrap();
        assert_eq!((actions(&workspace, "one").len(), &clicked["element"]), (1, &json!("[1]<button>Save")));
        let told = conversation(&requests[1]).concat();
        for news in ["Saved 41", "The point (30, 1001) is outside the screenshot", "Not run, because"] {
            assert_eq!(told.matches(news).count(), 1, "{dialect}: {news}");
        }
        if dialect == "anthropic" {
            let results = requests[1].body["messages"][2]["content"].as_array().unwrap();
            let marks =
                results.iter().map(|block| json!([block["type"], block["toolset_name"], block["is_error"]]));
            let [done, failed] =
                [Value::Null, true.into()].map(|is_error| json!(["tool_result", "computer", is_error]));
            let unasked = ["text", "image"].map(|kind| json!([kind, null, null]));
            assert_eq!(Vec::from_iter(marks), [&[done, failed.clone(), failed][..], &unasked].concat());
        }
    }
}

#[test]
fn claude_gets_each_image_that_it_asks_for_in_that_call_s_result() {
    let (_, requests) = play(json!({"dialect": "anthropic"}), FIELD, |turn| match turn {
        0 => every_member_of_claude_s_toolset(),
        _ => finish("anthropic", "done"),
    });
    assert_eq!(requests[0].body["tools"], json!([{"type": "computer_toolset_20260801"}]));
    assert!(!requests[0].headers.contains_key("anthropic-beta"));
    let results = requests[1].body["messages"][2]["content"].as_array().unwrap();
    let pictured = results
        .iter()
        .enumerate()
        .filter_map(|(at, result)| Some((at, Picture::decode(images(result).first()?).size)));
    assert_eq!(Vec::from_iter(pictured), [(13, (840, 560)), (16, (160, 160)), (17, (840, 560))]);
    assert_eq!((results.len(), &results[8]["content"]), (18, &json!("X=7,Y=8")));
    assert_eq!(results[17]["content"][1]["transformations"], json!({"oversized_image": "error"}));
}

pub fn a_call_with_a_safety_check() -> Reply {
    gpt_calls(json!({
        "action": {"type": "move", "x": 1, "y": 2},
        "pending_safety_checks": [{"id": "sc_1", "code": "malicious_instructions", "message": "Are you sure?"}],
    }))
}

#[test]
fn gpt_gets_a_screenshot_alone_and_its_safety_check_is_acknowledged_and_traced() {
    let (workspace, requests) = play(json!({"dialect": "openai"}), FIELD, |turn| match turn {
        0 => a_call_with_a_safety_check(),
        _ => finish("openai", "done"),
    });
    assert_eq!(requests[0].body["tools"], json!([{"type": "computer"}]));
    let [start, _reasoning, call, output] = &requests[1].body["input"].as_array().unwrap()[..] else {
        panic!()
    };
    assert_eq!([&start["content"][1]["detail"], &output["output"]["detail"]], ["original"; 2]);
    assert_eq!((&output["call_id"], images(output).len()), (&call["call_id"], 1));
    assert_eq!(output["acknowledged_safety_checks"], call["pending_safety_checks"]);
    assert!(workspace.read("output/one/trace/trace.jsonl").contains("malicious_instructions"));
    assert_eq!(actions(&workspace, "one").len(), 1);
}

#[test]
fn old_screenshots_go_in_batches_so_that_most_requests_begin_as_the_last_did() {
    for (dialect, expected) in [
        ("anthropic", [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 5, 6]),
        ("openai", [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 5, 6]),
        ("ui-tars", [1, 2, 3, 4, 5, 2, 3, 4, 5, 2, 3, 4]),
    ] {
        let (_, requests) = play(json!({"dialect": dialect}), FIELD, move |turn| match turn {
            ..11 => moves(dialect, &[Move::Type("a")]),
            _ => finish(dialect, "done"),
        });
        let counts = Vec::from_iter(requests.iter().map(|request| images(&request.body).len()));
        assert_eq!(counts, expected, "{dialect}");
        for (turn, pair) in requests.windows(2).enumerate() {
            let is_continued = conversation(&pair[1]).starts_with(&conversation(&pair[0]));
            assert_eq!(is_continued, counts[turn + 1] > counts[turn], "{dialect}, turn {turn}");
        }
    }
}

#[test]
fn a_reply_that_was_cut_off_is_neither_an_answer_nor_an_action() {
    let cut_off = |text: &str| Reply::message(json!({"role": "assistant", "content": text}), "length");
    for dialect in ["anthropic", "qwen", "ui-tars"] {
        let (workspace, requests) =
            play(json!({"dialect": dialect}), FIELD, move |turn| match (turn, dialect) {
                (0, "anthropic") => {
                    claude_says(vec![json!({"type": "text", "text": "I think"})], "max_tokens")
                }
                (0, "qwen") => cut_off(
                    "<tool_call><function=computer_use><parameter=action>type</parameter><parameter=text>ha",
                ),
                (0, _) => cut_off("Action: type(content='the lamp'"),
                _ => finish(dialect, "done"),
            });
        assert!(
            actions(&workspace, "one").is_empty() && requests[1].page().contains("length limit"),
            "{dialect}"
        );
    }
}

#[test]
fn gpt_s_remarks_and_unknown_functions_end_nothing() {
    let remark = json!([{"type": "output_text", "text": "I will look."}]);
    let (_, requests) = play(json!({"dialect": "openai"}), FIELD, move |turn| match turn {
        0 => gpt_says(
            json!({"type": "message", "role": "assistant", "phase": "commentary", "content": remark}),
        ),
        1 => gpt_says(json!({"type": "function_call", "call_id": "c1", "name": "goto", "arguments": "{}"})),
        _ => finish("openai", "done"),
    });
    let told = conversation(&requests[2]).concat();
    assert!(
        told.contains("held no action") && told.contains(r#""output":"Error: There is no action `goto`.""#)
    );
}

#[test]
fn a_server_s_limit_of_images_counts_the_stand_ins_for_dropped_ones() {
    let model = model(|turn| match turn.request.body.to_string().matches("data:image/").count() {
        5.. => Reply::error(
            400,
            "invalid_request_error",
            "Exceeded maximum number of images (4) allowed in the request.",
        ),
        _ if turn.number < 9 => moves("openai", &[Move::Type("a")]),
        _ => finish("openai", "done"),
    });
    let workspace = workspace(&model, json!({"dialect": "openai"}));
    workspace.configure(json!({"image": {"max_images_per_turn": 3}}));
    workspace.add_task("one", "done", FIELD);
    workspace.eval(&[]).exits(0);
    assert_eq!(workspace.result("one")["answer"], "done");
    let last = conversation(&model.requests().pop().unwrap()).concat();
    assert_eq!(last.matches(r#""computer_call""#).count(), last.matches(r#""computer_call_output""#).count());
}

#[test]
fn an_answer_is_kept_as_it_was_written_and_replay_finds_it() {
    let tagged = "<tool_call><function=computer_use><parameter=action>terminate</parameter><parameter=answer>4821E7</parameter></function></tool_call>";
    let broken = r#"<tool_call>{"name": "computer_use", "arguments": {</tool_call><tool_call>{"name": "computer_use", "arguments": {"action": "answer", "text": "early"}}</tool_call>"#;
    for (dialect, replies, answer) in [
        ("qwen", vec![broken, tagged], "4821E7"),
        ("ui-tars", vec!["Thought: It is 12.\nAction: finished()"], "It is 12."),
        ("ui-tars", vec![r"Action: finished(content='caf\u00e9\n2')"], "café\n2"),
    ] {
        let model = model(move |turn| Reply::text(replies[turn.number]));
        let workspace = workspace(&model, json!({"dialect": dialect}));
        workspace.add_task("one", "done", FIELD);
        workspace.eval(&[]).exits(0);
        assert_eq!(workspace.result("one")["answer"], answer);
        workspace.run(&["replay", "output", "--website-dir", "websites"]).exits(0);
    }
}

#[test]
fn settings_that_cannot_work_are_all_named_before_any_call() {
    let model = model(|_| finish("generic", "done"));
    let workspace = workspace(&model, json!({"dialect": "openai", "variant": "fara-7b"}));
    workspace.configure(
        json!({"llm": {"api_type": "openai"}, "image": {"use_image": false, "viewport_expansion": -1}}),
    );
    workspace.add_task("one", "done", FIELD);
    let refused = workspace.eval(&[]).exits(2);
    let refused = refused.logs("Set llm.api_type to \"responses\"").logs("belongs to agent.dialect \"qwen\"");
    refused.logs("image.use_image").logs("image.viewport_expansion");
    assert!(model.requests().is_empty());
}

#[test]
fn a_model_named_for_another_dialect_is_pointed_out() {
    let model = model(|_| finish("generic", "done"));
    let workspace = workspace(&model, json!({}));
    workspace.configure(json!({"llm": {"model": "ByteDance-Seed/UI-TARS-1.5-7B"}}));
    workspace.add_task("one", "done", FIELD);
    workspace.eval(&[]).exits(0).logs("may have been trained on \"ui-tars\"");
    workspace.eval(&["--set", "agent.dialect=ui-tars"]).exits(2).logs("agent.dialect");
}
