//! A run on a part of the tasks, and what it tells of the whole.

use serde_json::json;

use super::{asked, solve, task_of, workspace_with};
use crate::support::{FakeModel, Reply, Workspace, act, terminate};

/// Six tasks of level 1, which take one reply of 120 tokens, and then three of level 2, which take two.
fn two_levels() -> (FakeModel, Workspace) {
    let model = FakeModel::start(|request| match request.turn() {
        0 if task_of(request).starts_with("hard") => act(json!({"action": "wait", "seconds": 0})),
        _ => solve(request),
    });
    let workspace = workspace_with(&model, &[]);
    workspace.add_page("site", "index.html", "");
    for (name, level, count) in [("easy", 1, 6), ("hard", 2, 3)] {
        for id in (0..count).map(|n| format!("{name}{n}")) {
            let prompt = format!("Do task <{id}>.");
            workspace.add_row(json!({"id": id, "task_prompt": prompt, "level": level, "url": "/site/"}));
        }
    }
    (model, workspace)
}

#[test]
fn a_larger_sample_keeps_the_pilot_and_the_whole_is_projected() {
    let (model, workspace) = two_levels();
    let pilot = workspace.eval(&["--sample", "2"]).exits(0);
    let pilot = pilot.prints("9 attempts would take roughly: 1,440 tokens, ").prints("with 1 worker, ");
    pilot.prints("kB on disk").prints("the mean of 2 results, level by level;");

    // A price that comes later applies to the earlier results too.
    workspace.configure(json!({"llm": {"price": {"input": 10, "output": 50}}}));
    workspace.eval(&["--sample", "3"]).exits(0).prints("This command  1 attempt").prints("cost 0.0240, ");
    assert_eq!(asked(&model).len(), 4);
    assert!(!workspace.eval(&["--workers", "3"]).exits(0).stdout.contains("would take"));
    assert!(!workspace.eval(&["--limit", "1"]).exits(0).stdout.contains("would take"));
}

#[test]
fn a_projection_counts_repeats_and_names_the_levels_that_it_has_not_seen() {
    let (_model, workspace) = two_levels();
    let pilot = workspace.eval(&["--limit", "1", "--repeats", "2"]).exits(0);
    pilot
        .prints("18 attempts would take roughly: 2,160 tokens")
        .prints("2 results, of which none is at level 2;");
}

#[test]
fn progress_shows_the_accuracy_as_a_range_where_rules_cannot_tell() {
    let model = FakeModel::start(|request| match task_of(request).as_str() {
        "vague" => terminate("Something else, perhaps"),
        "silent" => terminate(""),
        "down" => Reply::error(500, "server_error", "later"),
        _ => solve(request),
    });
    let workspace = workspace_with(&model, &["right", "silent", "down", "vague"]);
    let alone = workspace.eval(&["--task-id", "vague", "--output-dir", "other"]).exits(0);
    assert!(!alone.stderr.contains("accuracy"), "{}", alone.stderr);
    workspace.eval(&["--limit", "1"]).exits(0).logs("accuracy 100% (1/1)");
    let resumed = workspace.eval(&[]).exits(3);
    resumed.logs("1 failed, accuracy 50% (1/2)").logs("accuracy 33% to 67% (1 undecided)");
}
