//! What is checked before the first model call.

use std::net::TcpListener;

use serde_json::json;

use super::{solve, workspace_with};
use crate::support::{FakeModel, Workspace};

#[test]
fn all_problems_are_named_at_once_and_nothing_is_written() {
    let model = FakeModel::start(solve);
    let workspace = workspace_with(&model, &["twin", "twin"]);
    workspace.add_row(json!({"id": "siteless", "task_prompt": "Go.", "ground_truth": "x"}));
    workspace.configure(
        json!({"llm": {"api_key": "your-api-key-here"}, "browser": {"executable": "no-such-browser"}}),
    );
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();

    let refused = workspace.eval(&["--task-id", "siteless", "--task-id", "nobody", "--port", &port]).exits(2);
    refused
        .logs("6 problems")
        .logs("twin")
        .logs("nobody")
        .logs("siteless")
        .logs("api_key")
        .logs(&port)
        .logs("no-such-browser");
    assert!(model.requests().is_empty());
    assert!(!workspace.exists("output"));
}

#[test]
fn a_missing_browser_alone_is_a_fault() {
    let model = FakeModel::start(solve);
    let workspace = workspace_with(&model, &["a"]);
    workspace.eval(&["--set", "browser.executable=no-such-browser"]).exits(1).logs("no-such-browser");
    assert!(!workspace.exists("output"));
}

#[test]
fn bad_flags_say_what_is_wanted() {
    let workspace = Workspace::new();
    workspace.eval(&["--shard", "4/4"]).exits(2).logs("the last of 4 is 3/4");
    for shard in ["1", "0/0", "a/b"] {
        workspace.eval(&["--shard", shard]).exits(2).logs("I/N");
    }
    workspace.eval(&["--workers", "0"]).exits(2).logs("--workers");
    workspace.eval(&["--set", "agent.max_steps=many"]).exits(2).logs("agent.max_steps").logs("tasks.jsonl");
}

#[test]
fn listing_needs_no_config_sites_or_browser() {
    let workspace = Workspace::new();
    workspace.write("config.yaml", "not: [yaml");
    for (id, level) in [("a b", 1), ("c", 2), ("d", 1), ("e", 1)] {
        workspace.add_row(json!({"id": id, "task_prompt": "Go.", "level": level}));
    }
    let listed = workspace.run(&[
        "eval",
        "--task-file",
        "tasks.jsonl",
        "--list",
        "--filter",
        "level=1",
        "--limit",
        "2",
    ]);
    assert_eq!(listed.exits(0).stdout, "a b\nd\n");
    assert!(!workspace.exists("output"));
}
