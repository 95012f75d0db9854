//! A site or a row that has changed since the run, on either clock.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;

use super::*;

fn times_of_change(workspace: &Workspace) -> BTreeMap<PathBuf, SystemTime> {
    let entries = walkdir::WalkDir::new(workspace.path("output")).into_iter().map(Result::unwrap);
    entries.map(|entry| (entry.path().into(), entry.metadata().unwrap().modified().unwrap())).collect()
}

#[test]
fn a_changed_site_is_replayed_to_its_check_and_the_run_is_left_alone() {
    let model = revealer();
    let workspace = workspace(&model, "virtual");
    for id in ["worded", "broken", "painted"] {
        add_task(&workspace, id, REVEAL, json!({"check": {"page": IS_REVEALED}}));
    }
    workspace.eval(&[]).exits(0);
    replace_in(&workspace, "websites/worded/index.html", "Welcome", "Hello \u{9b}2J\u{1b}[31m");
    replace_in(&workspace, "websites/broken/index.html", "K-1", "K-2");
    replace_in(&workspace, "websites/painted/index.html", "<body>", "<body style='background: pink'>");
    let before = times_of_change(&workspace);

    let done = replay(&workspace, &["--save-screenshots", "shots"])
        .exits(1)
        .prints("worded, attempt 1\n  turn 1: the observation differs\n    - Welcome\n    + Hello")
        .prints("later differences\n  no check's result or verdict changes")
        .prints("broken, attempt 1\n  turn 2: the observation differs\n    - Code: K-1\n    + Code: K-2")
        .prints("at the end: the check's result differs")
        .prints("the verdict differs\n    - correct, says the run\n    + wrong")
        .prints("painted, attempt 1\n  turn 1: the screenshot differs, though the text agrees")
        .prints("+ shots/painted~1~turn-1.jpg");
    assert!(!done.stdout.contains(['\u{1b}', '\u{9b}']) && !done.stdout.contains("Chromium was"));
    assert!(workspace.exists("shots/painted~1~end.jpg"));
    replay(&workspace, &["--save-screenshots", "output/new/shots"]).exits(2).logs("inside the run");
    assert_eq!(times_of_change(&workspace), before);

    let invocation = before.keys().find(|it| {
        it.parent().unwrap().ends_with("_invocations") && it.extension().is_some_and(|it| it == "json")
    });
    edit_json(&workspace, invocation.unwrap().to_str().unwrap(), |it| it["chromium_version"] = "99".into());
    replay(&workspace, &["--task-id", "painted", "--no-screenshots"])
        .exits(0)
        .prints("No screenshots were compared.\nThe run's Chromium was 99.");
}

#[test]
fn on_the_real_clock_text_counts_only_where_the_site_has_changed() {
    let model = revealer();
    let workspace = workspace(&model, "real");
    let page = format!("{REVEAL}<script>document.write(Date.now(), ' ', Math.random())</script>");
    add_task(&workspace, "a", &page, json!({"check": {"page": IS_REVEALED}}));
    workspace.eval(&[]).exits(0);
    replay(&workspace, &[])
        .exits(0)
        .prints("used the real clock")
        .prints("0 identical, 1 with text that varies");

    replace_in(&workspace, "websites/a/index.html", "Welcome", "Hello");
    replay(&workspace, &[]).exits(1).prints("+ Hello").prints("has changed since the run, for a.");
}

#[test]
fn on_the_real_clock_a_page_gets_the_time_that_it_had_if_its_check_needs_that() {
    let model = revealer();
    let workspace = workspace(&model, "real");
    add_task(&workspace, "a", REVEAL, json!({"check": {"page": "return performance.now() > 6000"}}));
    workspace.eval(&[]).exits(0);
    // As if the model had thought for six seconds before its click.
    let delayed = workspace.trace("a").into_iter().map(|mut event| {
        if event["type"] == "action" || event["turn"] == 2 {
            event["start_ms"] = (event["start_ms"].as_u64().unwrap() + 6000).into();
        }
        format!("{event}\n")
    });
    workspace.write("output/a/trace/trace.jsonl", String::from_iter(delayed));
    pass_the_check(&workspace, "a");
    replay(&workspace, &[]).exits(0).prints("1 identical");
}

#[test]
fn a_task_file_replaces_the_recorded_rows() {
    let model = revealer();
    let workspace = workspace(&model, "virtual");
    add_task(&workspace, "a", REVEAL, json!({"check": {"page": IS_REVEALED}}));
    workspace.eval(&[]).exits(0);
    let with_file = || replay(&workspace, &["--task-file", "tasks.jsonl"]);

    replace_in(&workspace, "tasks.jsonl", "==", "!=");
    replay(&workspace, &[]).exits(0);
    with_file().exits(1).prints("the check's result differs");
    replace_in(&workspace, "tasks.jsonl", "out.text", "gone.text");
    with_file().exits(1).prints("the attempt now ends in an error").prints("gone is not defined");
    replace_in(&workspace, "tasks.jsonl", "\"a\"", "\"b\"");
    with_file().exits(1).prints("the task file has no row for it").prints("Nothing could be replayed.");
}
