//! One run is one measurement: what a resume compares beyond the settings, and which tasks the run has.

use serde_json::json;

use super::{asked, fixable, having, solve, task_of, workspace_with};
use crate::support::{FakeModel, Reply, Workspace};

fn named(name: &'static str) -> FakeModel {
    FakeModel::start(move |request| solve(request).edited(|reply| reply["model"] = name.into()))
}

#[test]
fn replies_that_name_another_model_stop_the_run() {
    let (small, large) = (named("qwen3-8b.gguf"), named("llama-70b.gguf"));
    let workspace = workspace_with(&small, &["a", "b"]);
    workspace.eval(&["--limit", "1"]).exits(0);
    assert_eq!(workspace.json("output/run.json")["reply_models"], json!({"llm": ["qwen3-8b.gguf"]}));

    let swapped = workspace.eval(&["--set", &format!("llm.base_url={}", large.url)]);
    swapped.exits(2).logs(r#"named the model "qwen3-8b.gguf", and now name "llama-70b.gguf""#);
    assert_eq!(having(&workspace, "result.json"), ["a"]);
    workspace.eval(&[]).exits(0).prints("Finished 2 of 2");
}

#[test]
fn the_model_may_change_until_there_is_a_result() {
    let first = FakeModel::start(|request| match request.turn() {
        0 => Reply::text("Let me think.").edited(|reply| reply["model"] = "the-wrong-one".into()),
        _ => Reply::error(400, "", "Nobody knows why"),
    });
    let workspace = workspace_with(&first, &["a"]);
    workspace.eval(&[]).exits(3);
    let second = named("the-right-one");
    workspace.eval(&["--set", &format!("llm.base_url={}", second.url)]).exits(0);
    assert_eq!(workspace.json("output/run.json")["reply_models"], json!({"llm": ["the-right-one"]}));
}

/// Task `a` has run. While the file differs, nothing else does.
#[track_caller]
fn is_refused_while_changed(workspace: &Workspace, file: &str, words: &str) {
    workspace.eval(&["--task-id", "a"]).exits(0);
    let before = workspace.read(file);
    workspace.write(file, format!("{before}\n\n"));
    workspace.eval(&[]).exits(2).logs(words);
    assert_eq!(having(workspace, "result.json"), ["a"]);
    workspace.write(file, before);
    workspace.eval(&[]).exits(0).prints("Finished 2 of 2");
}

#[test]
fn a_site_may_change_only_until_it_has_a_result() {
    let model = FakeModel::start(solve);
    let workspace = workspace_with(&model, &["a", "b", "c"]);
    workspace.write("websites/a/js/app.js", "let price = 1");
    workspace.eval(&["--set", "pipeline.max_total_tokens=1"]).exits(3).prints("Finished 1 of 3");

    workspace.write("websites/a/js/app.js", "let price = 2");
    workspace.eval(&["--task-id", "b"]).exits(2).logs("websites/a has changed");

    workspace.write("websites/a/js/app.js", "let price = 1");
    workspace.write("websites/a/.DS_Store", "A file manager was here.");
    workspace.add_page("b", "index.html", "<p>Repaired");
    workspace.eval(&[]).exits(0);
}

#[test]
fn a_site_that_changes_during_the_command_stops_it() {
    let workspace = std::sync::Arc::new(Workspace::new());
    let editor = std::sync::Arc::clone(&workspace);
    let model = FakeModel::start(move |request| {
        editor.add_page("a", "index.html", "<p>Edited");
        solve(request)
    });
    workspace.configure(json!({"llm": model.section()}));
    workspace.add_task("a", "a", "<p>As it was");
    workspace.eval(&["--repeats", "2"]).exits(1).logs("websites/a has changed during the run");
    assert_eq!(asked(&model), ["a"]);
}

#[test]
fn a_changed_solution_is_refused() {
    let workspace = Workspace::new();
    workspace.configure(json!({"agent": {"type": "oracle"}}));
    for id in ["a", "b"] {
        workspace.add_task(id, "7", "<p>Total: 7");
        workspace.add_solution(id, json!([{"do": "read", "pattern": "Total: (?<answer>.)"}]));
    }
    is_refused_while_changed(&workspace, "solutions/a.json", r#"the solution of task "a" has changed"#);
}

#[test]
fn a_changed_file_of_the_command_is_refused_but_not_one_that_it_wrote() {
    for (file, words) in [("agent.sh", "agent.sh, which"), ("policy.txt", "policy.txt, which")] {
        let workspace = Workspace::new();
        ["a", "b"].iter().for_each(|id| workspace.add_task(id, "done", "<p>Nothing to do"));
        workspace.write("agent.sh", r#"echo started >> "$2"; echo done"#);
        workspace.write("policy.txt", "Be quick.");
        let command = ["sh", "agent.sh", "--policy=policy.txt", "agent.log"];
        workspace.configure(json!({"agent": {"type": "command", "command": command}}));
        is_refused_while_changed(&workspace, file, words);
        workspace.eval(&[]).exits(0);
    }
}

#[test]
fn a_command_that_produced_nothing_adds_no_tasks() {
    let (model, fixed) = fixable(|_| Reply::error(401, "invalid_api_key", "Incorrect API key provided"));
    let workspace = workspace_with(&model, &["a", "b", "c"]);
    workspace.eval(&[]).exits(1);
    workspace.run(&["judge"]).exits(3).prints("missing");

    fixed.turn_on();
    workspace.eval(&["--limit", "1"]).exits(0);
    workspace.eval(&["--repeats", "3", "--set", "pipeline.max_total_tokens=1"]).exits(3);
    workspace.run(&["judge"]).exits(0).prints("100.0% (1/1)");
}

#[test]
fn one_result_makes_the_whole_selection_count_also_after_a_kill() {
    let model =
        FakeModel::start(|request| if task_of(request) == "a" { solve(request) } else { Reply::hang() });
    let workspace = workspace_with(&model, &["a", "b", "c"]);
    let running = crate::support::Running::start(workspace.eval_command(&[]));
    model.wait_until(|seen| seen.len() == 2);
    drop(running);
    workspace.eval(&["--limit", "1"]).exits(0);
    workspace.run(&["judge"]).exits(3).prints("/3");
}
