//! The kind of failure of each wrong attempt.

use serde_json::{Value, json};

use super::runs::RunFolder;
use super::{assert_line, figures, report};
use crate::support::Workspace;

/// A turn for each letter, which is the text of its page. The action is always the same.
fn write_trace(workspace: &Workspace, id: &str, pages: &str) {
    let turn = |(page, turn): (char, u32)| {
        let event = |mut keys: Value| {
            (keys["turn"], keys["start_ms"], keys["duration_ms"]) =
                (turn.into(), (1000 * turn).into(), 250.into());
            format!("{keys}\n")
        };
        event(json!({
            "type": "observation", "url": "http://shop/", "title": "", "text": page, "screenshot": null,
            "area": {"width": 1, "height": 1},
        })) + &event(json!({
            "type": "action", "action": {"action": "click_element", "index": 1}, "element": "[1]<a>Next", "ok": true,
            "result": "Clicked.",
        }))
    };
    workspace.write(
        &format!("output/{id}/trace/trace.jsonl"),
        String::from_iter(pages.chars().zip(1..).map(turn)),
    );
}

pub fn failed_run() -> Workspace {
    let workspace = Workspace::new();
    let mut run = RunFolder::new(&workspace, "output", "m");
    let cut_short = |reason: &str| json!({"answer": "", "finish_reason": reason});
    for (id, letter, keys) in [
        ("right", "c", json!({})),
        ("gave_up", "w", json!({"success": false, "answer": "I found nothing."})),
        ("claimed_success", "w", json!({})),
        ("near_miss", "w", json!({"answer": "It is Pariz."})),
        ("loop", "s", json!({})),
        ("step_limit", "s", json!({})),
        ("timeout", "u", cut_short("timeout")),
        ("overflow", "u", cut_short("context_overflow")),
        ("other", "u", cut_short("content_filter")),
    ] {
        run.task_with(id, json!({"level": 1}), letter, keys);
    }
    run.save();
    write_trace(&workspace, "loop", "abcbcbc");
    write_trace(&workspace, "step_limit", "aaabcde");
    workspace
}

#[test]
fn each_wrong_attempt_has_one_kind_in_the_table_the_csv_and_by() {
    let workspace = failed_run();
    let tables = report(&workspace, &["--by", "failure"]).exits(0).stdout;
    assert_line(&tables, "Run gave_up claimed_success near_miss loop step_limit timeout overflow other");
    assert_line(&tables, "m 1 1 1 1 1 1 1 1");
    assert_line(&tables, "m near_miss 0.0 (0/1)");

    workspace.run(&["judge", "--save-csv", "all.csv"]).exits(0);
    let mut reader = csv::Reader::from_path(workspace.path("all.csv")).unwrap();
    assert_eq!(&reader.headers().unwrap()[13], "failure");
    let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 9);
    rows.iter().for_each(|row| assert_eq!(&row[13], row[0].replace("right", "")));
}

#[test]
fn an_agent_that_never_claims_success_gives_up_only_by_not_answering() {
    let workspace = Workspace::new();
    let mut run =
        RunFolder::new(&workspace, "output", "m").settings(json!({"agent": {"type": "webvoyager"}}));
    run.task_with("answered", json!({}), "ww", json!({"success": false}));
    run.task_with("silent", json!({}), "w", json!({"success": false, "answer": ""}));
    run.save();
    assert_eq!(figures(&workspace, &[])["runs"][0]["failures"], json!({"gave_up": 1, "claimed_success": 2}));
}
