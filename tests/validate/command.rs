//! The command: what it prints, selects and refuses.

use serde_json::{Value, json};

use super::planted::{Planted, validate};
use crate::support::Workspace;

#[test]
fn the_bundled_tasks_are_sound_and_without_blemish() {
    let workspace = Workspace::new();
    workspace.copy_in("benchmark_data/demo", ".");
    // One at a time, so that no command comes near the tests' deadline.
    for row in workspace.read("tasks.jsonl").lines().map(|row| row.parse::<Value>().unwrap()) {
        validate(&workspace, &["--task-id", row["id"].as_str().unwrap(), "--seeds", "0..1"])
            .exits(0)
            .prints("1 task: 1 sound, 0 unproven, 0 unsound. 0 errors, 0 warnings.");
    }
}

#[test]
fn a_bad_row_or_a_missing_site_does_not_stop_the_rest() {
    let workspace = Workspace::new();
    Planted::sound().add_to(&workspace, "good");
    workspace.add_row(json!({"id": "mute"}));
    workspace.add_row(json!({"id": "no\u{1b}[2Jsite", "task_prompt": "Go.", "ground_truth": 1}));
    workspace.add_row(json!({"id": "live", "ques": "Go.", "web": "http://localhost:1/"}));
    let run = validate(&workspace, &[])
        .exits(1)
        .prints("sound      good  (3 steps, 1 page)\nunsound    no [2Jsite\n  error: ")
        .prints("its site is missing")
        .prints("unproven   live\n  note: http://localhost:1/: the site is live")
        .prints("malformed  tasks.jsonl, line 2: `task_prompt` is missing")
        .prints("3 tasks: 1 sound, 1 unproven, 1 unsound; 1 malformed row. 2 errors, 0 warnings.");
    assert!(!run.stdout.contains('\u{1b}'));
}

#[test]
fn only_the_selected_tasks_are_checked() {
    let workspace = Workspace::new();
    Planted::unsolved().key("level", 1).add_to(&workspace, "easy");
    Planted::unsolved().key("level", 2).key("ground_truth", Value::Null).add_to(&workspace, "broken");
    let report: Value =
        validate(&workspace, &["--filter", "level=1", "--format", "json"]).exits(0).stdout.parse().unwrap();
    assert_eq!((&report["version"], &report["summary"]["unproven"]), (&json!(1), &json!(1)));
    assert_eq!(report["tasks"][0]["findings"][0]["check"], "solution");
}

#[test]
fn a_slip_in_the_command_is_not_called_an_unsound_task() {
    let workspace = Workspace::new();
    validate(&workspace, &[]).exits(2).logs("tasks.jsonl");
    workspace.add_row(json!({"id": "a", "task_prompt": "Go."}));
    validate(&workspace, &[]).exits(2).logs("--website-dir websites is not a folder");
    validate(&workspace, &["--task-id", "b"]).exits(2).logs("unknown --task-id \"b\"");
}
