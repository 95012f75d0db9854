//! The dialects against their makers' own Python packages.

use std::process::Command;

use serde_json::{Value, json};

use super::conversation::{ALERTS, a_batch_that_fails, a_call_with_a_safety_check};
use super::replies::{earlier_claude_calls, finish};
use super::verbs::{FIELD, UI_TARS_REPLIES, done, every_action_of_gpt, every_member_of_claude_s_toolset};
use super::{model, play, small_and_quick, workspace};
use crate::support::{Finished, Reply, Running, Workspace};

fn python(script: &str, input: &Value) -> Finished {
    let workspace = Workspace::new();
    workspace.write("input.json", input.to_string());
    let mut python = Command::new("python3");
    python.args(["-c", script]).current_dir(workspace.root());
    Running::start(python).finish().exits(0)
}

/// The requests and the replies of one attempt, in which images are dropped too.
fn exchange(dialect: &'static str, variant: Option<&str>, replies: fn() -> Vec<Reply>) -> Value {
    let all = move || replies().into_iter().chain([finish(dialect, "done")]);
    let model = model(move |turn| all().nth(turn.number).unwrap());
    let workspace = workspace(&model, json!({"dialect": dialect, "variant": variant}));
    workspace.configure(small_and_quick());
    workspace.configure(json!({"image": {"max_images_per_turn": 3}}));
    workspace.add_task("one", "done", ALERTS);
    workspace.eval(&[]).exits(0);
    let (requests, mut replies) = (model.requests(), Vec::new());
    all().for_each(|reply| drop(reply.edited(|body| replies.push(body.clone()))));
    assert_eq!(requests.len(), replies.len());
    let beta = requests[0].headers.get("anthropic-beta").map(|beta| beta.to_str().unwrap());
    let bodies = Vec::from_iter(requests.iter().map(|request| &request.body));
    json!({"api": dialect, "beta": beta, "requests": bodies, "replies": replies})
}

#[test]
#[ignore = "needs the SDKs, which scripts/test-sdks installs"]
fn the_official_sdks_take_every_request_and_reply() {
    let earlier =
        || [json!({"action": "screenshot"}), json!({"action": "key"})].map(earlier_claude_calls).into();
    let gpt = || vec![every_action_of_gpt(), a_batch_that_fails("openai"), a_call_with_a_safety_check()];
    let exchanges = json!([
        exchange("anthropic", None, || vec![
            every_member_of_claude_s_toolset(),
            a_batch_that_fails("anthropic")
        ]),
        exchange("anthropic", Some("computer_20251124"), earlier),
        exchange("anthropic", Some("computer_20250124"), earlier),
        exchange("openai", None, gpt),
        exchange("openai", Some("computer_use_preview"), gpt),
    ]);
    python(include_str!("sdk_types.py"), &exchanges).prints("17 requests and 17 replies fit");
}

#[test]
#[ignore = "needs the ui-tars package, which scripts/test-sdks installs"]
fn the_official_ui_tars_parser_reads_replies_as_we_do() {
    for coordinates in ["pixels", "grid"] {
        let (workspace, _) = play(json!({"dialect": "ui-tars", "coordinates": coordinates}), FIELD, |turn| {
            UI_TARS_REPLIES.get(turn).map_or_else(|| finish("ui-tars", "done"), |text| Reply::text(text))
        });
        let input = json!({"coordinates": coordinates, "size": [840, 560], "replies": UI_TARS_REPLIES});
        let theirs: Vec<String> =
            serde_json::from_str(&python(include_str!("ui_tars_parser.py"), &input).stdout).unwrap();
        assert_eq!((theirs.len(), done(&workspace)), (11, theirs));
    }
}
