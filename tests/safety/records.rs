//! What a run has stored is kept: through retries, unreadable files and later releases.

use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::json;

use super::{CODE, files_with, judged_run};
use crate::support::{FakeModel, Reply, Running, Workspace, act, terminate};

#[test]
fn a_try_keeps_its_trace_and_verdict_when_the_attempt_runs_again() {
    static IS_DOWN: AtomicBool = AtomicBool::new(true);
    let model = FakeModel::start(|request| match (IS_DOWN.load(SeqCst), request.turn()) {
        (true, 0) => act(json!({"action": "scroll_to_text", "text": "first try"})),
        (true, _) => Reply::error(500, "server_error", "Down."),
        (false, _) => terminate(CODE),
    });
    let workspace = Workspace::with_model(&model);
    workspace.add_task("a", CODE, "Hello");
    workspace.eval(&[]).exits(3);
    IS_DOWN.store(false, SeqCst);
    workspace.eval(&[]).exits(0);
    assert_eq!(
        files_with(&workspace, "output", "first try"),
        ["a/earlier/1/trace/requests.jsonl", "a/earlier/1/trace/trace.jsonl"]
    );
    assert_eq!(workspace.json("output/a/earlier/1/failure.json")["cause"], "provider");

    for damage in ["{", "["] {
        workspace.run(&["judge"]).exits(0);
        workspace.write("output/a/result.json", damage);
        workspace.eval(&[]).exits(0);
    }
    assert_eq!(
        files_with(&workspace, "output", "\"verdicts\""),
        ["_history/a~1~0/verdicts.json", "_history/a~1~1/verdicts.json"]
    );
    assert_eq!(
        ["damaged", "damaged-2"].map(|end| workspace.read(&format!("output/a/result.{end}"))),
        ["{", "["]
    );
}

#[test]
fn a_file_that_cannot_be_read_is_left_alone() {
    let (workspace, model) = judged_run();
    let set_mode =
        |name, mode| std::fs::set_permissions(workspace.path(name), PermissionsExt::from_mode(mode)).unwrap();
    set_mode("output/a/result.json", 0o000);
    let eval = ["eval", "--task-file", "tasks.jsonl", "--website-dir", "websites"];
    Running::start(workspace.command_bound_by_modes(&eval))
        .finish()
        .exits(2)
        .logs("cannot read output/a/result.json");
    set_mode("output/a/result.json", 0o644);

    let verdicts = workspace.read("output/a/verdicts.json").replace("\"reason\": \"", "\"reason\": \"Kept. ");
    workspace.write("output/a/verdicts.json", &verdicts);
    set_mode("output/a/verdicts.json", 0o000);
    Running::start(workspace.command_bound_by_modes(&["judge"])).finish().exits(1);
    set_mode("output/a/verdicts.json", 0o644);
    assert_eq!(workspace.read("output/a/verdicts.json"), verdicts);
    assert!(model.requests().len() == 1 && workspace.exists("output/a/trace/trace.jsonl"));

    workspace.write("output/a/verdicts.json", "{\"verdicts\": [");
    workspace.run(&["judge"]).exits(0);
    assert_eq!(workspace.read("output/a/verdicts.damaged"), "{\"verdicts\": [");
}

#[test]
fn what_a_later_release_stored_is_kept_and_is_no_damage() {
    let (workspace, model) = judged_run();
    let mut file = workspace.json("output/a/verdicts.json");
    let own = json!({"correct": true, "reason": "Yes.", "method": "model", "model": "m", "judged": "0", "reward": 1});
    file["verdicts"] = json!([{"method": "panel", "votes": 3}, own]);
    file["labels"] = json!(["kept"]);
    workspace.write("output/a/verdicts.json", file.to_string());
    let weather = json!({"type": "weather", "turn": 1, "start_ms": 0, "duration_ms": 0});
    workspace.write(
        "output/a/trace/trace.jsonl",
        format!("{}{weather}\n", workspace.read("output/a/trace/trace.jsonl")),
    );

    for command in [&["judge", "--force"][..], &["report", "--export", "online-mind2web", "--out", "export"]]
    {
        assert!(!workspace.run(command).exits(0).stderr.contains("damaged"));
    }
    let mut stored = workspace.json("output/a/verdicts.json");
    assert_eq!(stored["verdicts"].as_array_mut().unwrap().pop().unwrap()["method"], "rules");
    assert_eq!(stored, file);

    let result = workspace.read("output/a/result.json").replace("\"terminated\"", "\"abducted\"");
    workspace.write("output/a/result.json", &result);
    workspace.eval(&[]).exits(2).logs("only a later webforge knows");
    assert_eq!((workspace.read("output/a/result.json"), model.requests().len()), (result, 1));
}

#[test]
fn a_read_only_run_can_be_bundled() {
    let (workspace, _model) = judged_run();
    let set_mode =
        |mode| std::fs::set_permissions(workspace.path("output"), PermissionsExt::from_mode(mode)).unwrap();
    set_mode(0o555);
    let bundled = Running::start(workspace.command_bound_by_modes(&["report", "--bundle", "share"])).finish();
    set_mode(0o755);
    bundled.exits(0);
    assert!(workspace.exists("share/report.html") && !workspace.exists("output/report.html"));
}

#[test]
fn commands_that_run_nothing_store_a_task_once() {
    let model = FakeModel::start(|request| match request.body["model"].as_str() {
        Some("typo") => Reply::error(404, "model_not_found", "The model does not exist."),
        _ => terminate(CODE),
    });
    let workspace = Workspace::with_model(&model);
    workspace.add_task("a", CODE, "Hello");
    let copies = || files_with(&workspace, "output/_invocations", "Do task <a>").len();
    for _ in 0..2 {
        workspace.eval(&["--set", "llm.model=typo"]).exits(1);
    }
    assert_eq!(copies(), 1);
    workspace.run(&["judge"]).exits(3).prints("1 task");
    for _ in 0..3 {
        workspace.eval(&[]).exits(0);
    }
    assert_eq!(copies(), 1);
    workspace.run(&["judge"]).exits(0).prints("(1/1)");
}
