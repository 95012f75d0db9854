//! Several commands in one output folder.

use std::io::{BufRead, BufReader};

use nix::sys::signal::Signal;
use serde_json::json;

use super::{
    NONE, Switch, asked, assert_nothing_stale, fixable, having, invocations, solve, task_of, wait_for,
    workspace_with,
};
use crate::support::{FakeModel, Reply, Running, Workspace};

fn sorted(mut ids: Vec<String>) -> String {
    ids.sort();
    ids.concat()
}

#[test]
fn the_same_command_twice_at_once_runs_no_attempt_twice() {
    let both_work = Switch::default();
    let gate = both_work.clone();
    let model = FakeModel::start(move |request| {
        wait_for("both commands", || gate.is_on());
        solve(request)
    });
    let workspace = workspace_with(&model, &["a", "b", "c", "d", "e"]);
    let commands = [(); 2].map(|()| Running::start(workspace.eval_command(&[])));
    model.wait_until(|seen| seen.len() == 2);
    both_work.turn_on();
    for command in commands {
        command.finish().exits(0).prints("Finished 5 of 5");
    }
    assert_eq!(sorted(asked(&model)), "abcde");
    assert_eq!(having(&workspace, "result.json").concat(), "abcde");
    assert_nothing_stale(&workspace);
}

#[test]
fn a_command_that_runs_keeps_other_settings_out_and_one_that_dies_is_taken_over() {
    let (model, fixed) = fixable(|_| Reply::hang());
    let workspace = workspace_with(&model, &["a"]);
    let first = Running::start(workspace.eval_command(&[]));
    model.wait_until(|seen| seen.len() == 1);
    workspace.eval(&["--set", "llm.model=other"]).exits(2).logs("llm.model");

    let mut second = Running::start(workspace.eval_command(&[]));
    let mut log = BufReader::new(second.child().stderr.take().unwrap()).lines().map_while(Result::ok);
    assert!(log.any(|line| line.contains("Another webforge")));
    fixed.turn_on();
    first.signal(Signal::SIGKILL);
    second.finish().exits(0);
    assert_eq!(asked(&model), ["a", "a"]);
}

#[test]
fn shards_are_balanced_and_do_not_depend_on_the_order_of_rows() {
    let parts = |ids: &mut dyn Iterator<Item = u32>| {
        let workspace = Workspace::new();
        ids.for_each(|id| workspace.add_row(json!({"id": id, "task_prompt": "Go."})));
        ["0/3", "1/3", "2/3"].map(|shard| {
            let listed = workspace.eval(&["--list", "--shard", shard]).exits(0).stdout;
            let mut ids: Vec<u32> = listed.lines().map(|id| id.parse().unwrap()).collect();
            ids.sort();
            ids
        })
    };
    // Pinned, since a shard that is run again after an update must get the same part.
    let expected = [vec![3, 5, 7, 9], vec![0, 2, 8], vec![1, 4, 6]];
    assert_eq!(parts(&mut (0..10)), expected);
    assert_eq!(parts(&mut (0..10).rev()), expected);
}

#[test]
fn shards_share_a_folder_and_divide_the_budget() {
    let model = FakeModel::start(solve);
    let workspace = workspace_with(&model, &["a", "b", "c", "d"]);
    let shard = |shard| workspace.eval_command(&["--shard", shard, "--set", "pipeline.max_total_tokens=240"]);
    for running in ["0/2", "1/2"].map(shard).map(Running::start) {
        running.finish().exits(3).prints("Finished 1 of 2").prints("this shard's 1/2 of");
    }

    let first = workspace.eval(&["--shard", "0/2", "--set", "pipeline.max_total_tokens=400"]);
    first.exits(0).prints("Finished 2 of 2").prints("once every shard is done");
    workspace.run(&["judge"]).exits(3).prints("missing");
    workspace.eval(&["--shard", "1/2"]).exits(0);
    workspace.run(&["judge"]).exits(0);
    assert_eq!(sorted(model.requests().iter().map(task_of).collect()), "abcd");
    assert!(
        invocations(&workspace).iter().all(|invocation| invocation["tasks"].as_array().unwrap().len() == 4)
    );
}

#[test]
fn shards_divide_the_rate() {
    let model = FakeModel::start(|_| Reply::text("Let me think."));
    let workspace = workspace_with(&model, &["a"]);
    // One request every 10 ms for all, and so one every 2 s for each of 200 shards.
    workspace.configure(json!({"llm": {"requests_per_minute": 6000}, "agent": {"max_steps": 2}}));
    workspace.eval(&["--shard", "0/200"]).exits(0);
    assert!(workspace.result("a")["elapsed_time_seconds"].as_f64().unwrap() >= 2.0);
    workspace.eval(&["--shard", "1/200"]).exits(0);
    assert_eq!(model.requests().len(), 2, "the other shard has no task");
}

/// Runs `eval`, and does `meddle` to its folder while the first attempt waits for the model.
fn stores_nothing_after(meddle: impl Fn(&Workspace), cause: &str) {
    let meddled = Switch::default();
    let gate = meddled.clone();
    let model = FakeModel::start(move |request| {
        wait_for("the meddling", || gate.is_on());
        solve(request)
    });
    let workspace = workspace_with(&model, &["a", "b"]);
    let running = Running::start(workspace.eval_command(&[]));
    model.wait_until(|seen| seen.len() == 1);
    meddle(&workspace);
    meddled.turn_on();
    running.finish().exits(1).logs(cause).logs("--output-dir");
    assert_eq!(having(&workspace, "result.json"), NONE);
    assert_eq!(asked(&model), ["a"]);
}

#[test]
fn a_command_whose_folder_was_replaced_stores_nothing_in_the_new_one() {
    let replace = |workspace: &Workspace| {
        std::fs::rename(workspace.path("output"), workspace.path("earlier")).unwrap();
        workspace.write("output/run.json", workspace.read("earlier/run.json"));
    };
    stores_nothing_after(replace, "moved or deleted");
}

#[test]
fn a_command_stops_when_one_that_no_lock_held_back_begins_another_run() {
    let begin_another = |workspace: &Workspace| {
        workspace.write("output/run.json", workspace.read("output/run.json").replace("fake", "other"));
    };
    stores_nothing_after(begin_another, "llm.model");
}

#[test]
fn a_command_that_its_budget_stops_counts_what_another_has_finished() {
    let other_is_done = Switch::default();
    let gate = other_is_done.clone();
    let model = FakeModel::start(move |request| {
        wait_for("the other command", || task_of(request) != "a" || gate.is_on());
        solve(request)
    });
    let workspace = workspace_with(&model, &["a", "b", "c"]);
    let limited = Running::start(workspace.eval_command(&["--set", "pipeline.max_total_tokens=200"]));
    model.wait_until(|seen| seen.len() == 1);
    workspace.eval(&["--task-id", "c"]).exits(0);
    other_is_done.turn_on();
    limited.finish().exits(3).prints("240 spent").prints("Finished 2 of 3");
}
