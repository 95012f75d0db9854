//! A provider or a disk that fails, and the limits that end an attempt.

use std::sync::atomic::{AtomicU32, Ordering};

use nix::sys::signal::Signal;
use serde_json::json;

use super::{NONE, asked, assert_nothing_stale, fixable, having, solve, task_of, workspace_with};
use crate::support::{FakeModel, Reply, Running, act};

fn outage() -> Reply {
    Reply::error(503, "server_error", "down for repairs")
}

#[test]
fn when_retries_run_out_the_run_goes_on_and_the_next_tries_again() {
    let (model, fixed) = fixable(|request| if task_of(request) == "a" { outage() } else { solve(request) });
    let workspace = workspace_with(&model, &["a", "b"]);
    workspace.eval(&[]).exits(3).prints("Finished 1 of 2").prints("1 provider").prints("same command");
    let error = workspace.json("output/a/error.json");
    assert_eq!(error["cause"], "provider");
    assert!(error["message"].as_str().unwrap().contains("down for repairs"));
    assert_eq!(having(&workspace, "result.json"), ["b"]);

    fixed.turn_on();
    workspace.eval(&[]).exits(0).prints("1 restarted after a fault");
    assert_eq!(asked(&model), ["a", "a", "a", "a", "b", "a"]);
    assert_eq!(workspace.result("a")["restarts"], 1);
    assert_eq!(having(&workspace, "error.json"), NONE);
}

#[test]
fn many_errors_in_a_row_stop_the_run_and_the_next_begins_with_the_untried() {
    let model =
        FakeModel::start(|request| if task_of(request).as_str() < "i" { outage() } else { solve(request) });
    let workspace = workspace_with(&model, &["a", "b", "c", "d", "e", "f", "g", "h", "i", "j"]);
    workspace.configure(json!({"agent": {"llm_retry_count": 0}}));
    workspace.eval(&[]).exits(3).prints("8 attempts in a row failed").prints("down for repairs");
    assert_eq!(asked(&model).concat(), "abcdefgh");

    workspace.eval(&["--task-id", "a", "--task-id", "j"]).exits(3);
    assert_eq!(asked(&model)[8..], ["j", "a"]);
}

#[test]
fn a_refused_key_stops_every_worker_at_once_and_scores_nothing() {
    let (model, fixed) = fixable(|request| match task_of(request).as_str() {
        "a" => Reply::hang(),
        _ => Reply::error(401, "invalid_api_key", "Incorrect API key provided"),
    });
    let workspace = workspace_with(&model, &["a", "b", "c"]);
    workspace.eval(&["--workers", "2"]).exits(1).logs("Incorrect API key provided").logs("api_key");
    assert!(!asked(&model).contains(&"c".into()));
    assert_eq!([having(&workspace, "result.json"), having(&workspace, "error.json")].concat(), NONE);

    fixed.turn_on();
    // With no result in the folder yet, the remedy may be any setting.
    workspace.eval(&["--set", "llm.model=another"]).exits(0).prints("Finished 3 of 3");
    assert_eq!(workspace.json("output/run.json")["settings"]["llm"]["model"], "another");
}

#[test]
fn a_limit_is_a_result_with_its_reason() {
    let model = FakeModel::start(|request| match task_of(request).as_str() {
        "context_overflow" if request.turn() > 0 => {
            Reply::error(400, "context_length_exceeded", "maximum context length is 8192 tokens")
        }
        "content_filter" => Reply::message(json!({"role": "assistant", "content": ""}), "content_filter"),
        _ => Reply::text("Let me think."),
    });
    let reasons = ["max_steps", "context_overflow", "content_filter"];
    let workspace = workspace_with(&model, &reasons);
    let run = workspace.eval(&["--set", "agent.max_steps=2"]).exits(0);
    run.prints("1 max_steps, 1 context_overflow, 1 content_filter");
    for reason in reasons {
        let result = workspace.result(reason);
        assert_eq!((&result["finish_reason"], &result["success"]), (&json!(reason), &json!(false)));
    }
}

#[test]
fn the_time_out_does_not_count_waiting_out_a_fault() {
    let tries = AtomicU32::new(0);
    let model = FakeModel::start(move |request| match task_of(request).as_str() {
        "slow" => {
            std::thread::sleep(std::time::Duration::from_secs(9));
            solve(request)
        }
        _ if tries.fetch_add(1, Ordering::SeqCst) == 0 => outage().header("retry-after", "9"),
        _ => solve(request),
    });
    let workspace = workspace_with(&model, &["slow", "unlucky"]);
    workspace.configure(json!({"agent": {"task_timeout_seconds": 8}}));
    let run = workspace.eval(&["--workers", "2"]).exits(0);
    run.prints("1 terminated, 1 timeout").prints("1 with a retried model call");
    assert_eq!(workspace.result("slow")["finish_reason"], "timeout");
    assert!(workspace.result("unlucky")["elapsed_time_seconds"].as_f64().unwrap() > 8.0);
}

#[test]
fn time_spent_suspended_does_not_count() {
    let resumed = super::Switch::default();
    let gate = resumed.clone();
    let model = FakeModel::start(move |request| {
        super::wait_for("the command to be resumed", || gate.is_on());
        solve(request)
    });
    let workspace = workspace_with(&model, &["a"]);
    let running = Running::start(workspace.eval_command(&["--set", "agent.task_timeout_seconds=8"]));
    model.wait_until(|seen| seen.len() == 1);
    running.signal(Signal::SIGSTOP);
    std::thread::sleep(std::time::Duration::from_secs(9));
    running.signal(Signal::SIGCONT);
    resumed.turn_on();
    running.finish().exits(0).prints("1 terminated");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_stops_the_run_and_leaves_it_whole() {
    let full = super::Switch::default();
    let is_full = full.clone();
    let (model, fixed) = fixable(move |request| match (task_of(request).as_str(), request.turn()) {
        ("a", _) => solve(request),
        (_, 0) => {
            super::wait_for("the disk to fill", || is_full.is_on());
            act(json!({"action": "click_element", "index": request.index("Press")}))
        }
        _ => Reply::hang(),
    });
    let workspace = workspace_with(&model, &["a", "b", "c"]);
    let running = Running::start(workspace.eval_command(&[]));
    super::wait_for("the first screenshot", || workspace.exists("output/b/trace/001.jpg"));
    // The next screenshot goes to a device that is always full, since a small disk takes root to make.
    std::os::unix::fs::symlink("/dev/full", workspace.path("output/b/trace/.partial-image")).unwrap();
    full.turn_on();
    running.finish().exits(1).logs("No space left on device").logs("Make room");
    assert_eq!(having(&workspace, "result.json"), ["a"]);
    assert_eq!(workspace.result("a")["answer"], "a");
    assert_nothing_stale(&workspace);

    fixed.turn_on();
    workspace.eval(&[]).exits(0).prints("Finished 3 of 3");
}
