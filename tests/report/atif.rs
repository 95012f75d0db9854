//! What `--export atif` says of an attempt. `scripts/test-exports` has Harbor check the form.

use std::fs;

use serde_json::{Value, json};

use super::report;
use super::sft::{broken_call, click, play};
use crate::support::{Finished, Reply, Workspace, terminate};
use crate::webvoyager::say;

fn export(workspace: &Workspace, flags: &[&str]) -> Finished {
    report(workspace, &[&["--export", "atif", "--out", "atif"], flags].concat())
}

/// This key of each item.
fn each(items: &Value, key: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

#[test]
fn each_reply_is_a_step_with_its_results_and_the_next_page() {
    let note = json!({"observation": "A button.", "reasoning": "It counts.", "action": "Click."});
    let replies =
        [Reply::calls(&[("record_step", note), ("browser_use", click())]), broken_call(), terminate("done")];
    let settings = json!({"agent": {"type": "full"}, "llm": {"price": {"input": 1000, "output": 0}}});
    let (workspace, received) = play(settings, replies);
    workspace.run(&["judge"]).exits(0);
    export(&workspace, &[]).exits(0).prints("Exported 1 attempt");

    let trajectory = workspace.json("atif/count/trajectory.json");
    let steps = &trajectory["steps"];
    assert_eq!(each(steps, "source"), json!(["system", "user", "user", "agent", "agent", "agent"]));
    assert_eq!(steps[1]["message"], "Do task <count>.");
    let (ids, results) = (each(&steps[3]["tool_calls"], "tool_call_id"), &steps[3]["observation"]["results"]);
    assert_eq!(each(results, "source_call_id"), json!([ids[0], ids[1], null]));
    assert_eq!(results[1]["content"], received[1].results()[1]);
    let page = &results[2]["content"];
    assert_eq!(page[0]["text"], received[1].page());
    let image = workspace.path("atif/count").join(page[1]["source"]["path"].as_str().unwrap());
    assert!(fs::read(image).unwrap() == received[1].images()[1]);

    let broken = &steps[4]["tool_calls"][0];
    assert_eq!(
        (&broken["arguments"], &broken["extra"]["raw_arguments"]),
        (&json!({}), &json!("{\"action\": "))
    );
    assert_eq!(steps[5]["observation"]["results"][0]["extra"]["final"], true);
    let metrics = json!({"prompt_tokens": 100, "completion_tokens": 20, "cached_tokens": 0, "cost_usd": 0.1});
    assert_eq!(
        (&steps[3]["metrics"], &trajectory["final_metrics"]["total_prompt_tokens"]),
        (&metrics, &json!(300))
    );
    assert_eq!(trajectory["agent"]["tool_definitions"], received[0].body["tools"]);
    assert_eq!(
        (&trajectory["extra"]["verdict"], &trajectory["extra"]["reward"]),
        (&json!("correct"), &json!(1.0))
    );
}

#[test]
fn an_action_that_was_written_as_text_stands_as_a_call() {
    let (workspace, _) =
        play(json!({"agent": {"type": "webvoyager"}}), [say("Click [1]"), say("ANSWER; done")]);
    export(&workspace, &[]).exits(0);
    let trajectory = workspace.json("atif/count/trajectory.json");
    let (step, call) = (&trajectory["steps"][3], &trajectory["steps"][3]["tool_calls"][0]);
    assert_eq!((&call["function_name"], &call["arguments"]), (&json!("click_element"), &json!({"index": 1})));
    assert_eq!(step["observation"]["results"][0]["source_call_id"], call["tool_call_id"]);
    assert_eq!(
        (&trajectory["extra"]["verdict"], &trajectory["extra"]["reward"]),
        (&json!("unjudged"), &Value::Null)
    );
}

#[test]
fn a_released_run_is_exported_again_only_over_its_own_files() {
    let workspace = Workspace::new();
    workspace.copy_in("tests/fixtures/format-1", ".");
    for _ in 0..2 {
        export(&workspace, &[]).exits(3).prints("Exported 3 attempts").logs("for want of a result: broken");
    }
    assert_eq!(workspace.json("atif/buy~attempt-2/trajectory.json")["agent"]["version"], "0.1.0");
    export(&workspace, &["--task-id", "buy"]).exits(2).logs("is no part of this export");
    workspace.write("atif/buy/trajectory.json", "{}");
    export(&workspace, &[]).exits(2).logs("would be replaced");
    report(&workspace, &["--export", "atif", "--out", "output"]).exits(2).logs("is the run itself");
}
