//! The player, and the reviewer's verdict on a task that it misses.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::json;

use super::smith::{self, CHOSEN_SEAT, Stage, requests_of, stage};
use super::{forge, rejections};
use crate::support::{FakeModel, Reply, Request, Workspace};

const TASK: &str = "Book a Balcony seat. Answer with the ticket code.";

/// Plans, builds and approves the ticket shop, and repairs nothing.
fn shop(request: &Request) -> Reply {
    match stage(request) {
        Stage::Sketch | Stage::Plan => smith::plan(&smith::blueprint(TASK)),
        Stage::Build => smith::build("", CHOSEN_SEAT),
        Stage::Repair => Reply::calls(&[smith::finish()]),
        Stage::Review => smith::opinion(true),
        other => panic!("this model has no part in {other:?}"),
    }
}

#[test]
fn each_role_has_its_own_model_and_neither_an_outage_nor_a_budget_makes_a_task_hard() {
    let (builder, reviewer) = (FakeModel::start(shop), FakeModel::start(shop));
    let calls = AtomicUsize::new(0);
    let player = FakeModel::start(move |request| match calls.fetch_add(1, SeqCst) {
        0 => Reply::error(503, "server_error", "Overloaded."),
        _ => smith::book(request, "Balcony"),
    });
    let workspace = Workspace::with_model(&builder);
    let mut section = player.section();
    section["model"] = json!("novice");
    workspace.configure(json!({
        "forge_review_llm": reviewer.section(), "forge_player_llm": section,
        "agent": {"llm_retry_count": 0}, "browser": {"clock": "virtual"},
    }));
    forge(&workspace, &[]).exits(3).prints("Postponed").prints("Overloaded.");

    // Four replies of 120 tokens were paid for, so there is room for one more.
    forge(&workspace, &["--set", "pipeline.max_total_tokens=600"])
        .exits(3)
        .prints("max_total_tokens (600) is reached")
        .prints("player    1 call, 120 tokens");
    assert_eq!(player.requests().len(), 2);
    assert!(!workspace.exists("fresh/tasks.jsonl") && !workspace.exists("fresh/rejected"));

    forge(&workspace, &[])
        .exits(0)
        .prints("builder   3 calls, 360 tokens")
        .prints("reviewer  1 call, 120 tokens");
    let (row, plays) = (workspace.json("fresh/tasks.jsonl"), player.requests());
    assert_eq!(row["blind_play"], json!({"model": "novice", "outcome": "solved", "steps": plays.len() - 2}));
    let record = workspace.json(&format!("fresh/_forge/{}/candidate.json", row["id"].as_str().unwrap()));
    assert_eq!(record["by_role"]["player"]["calls"], plays.len() - 1);
    assert_eq!(reviewer.requests().iter().map(stage).collect::<Vec<_>>(), [Stage::Review]);
    let first = plays[0].text();
    assert!(first.contains(TASK) && !first.contains("TIX") && plays[0].tool_names().contains(&"record_step"));

    let data_set =
        ["eval", "--agent", "oracle", "--task-file", "fresh/tasks.jsonl", "--website-dir", "fresh/websites"];
    workspace
        .run(&[&data_set[..], &["--filter", "blind_play.outcome=solved", "--dry-run"]].concat())
        .exits(0);
}

#[test]
fn a_miss_goes_to_the_reviewer_whose_unreadable_verdict_is_no_consent() {
    let disputes = AtomicUsize::new(0);
    let model = FakeModel::start(move |request| match stage(request) {
        Stage::Play => smith::book(request, "Stalls"),
        Stage::Dispute => match disputes.fetch_add(1, SeqCst) {
            0 => Reply::error(401, "invalid_api_key", "The key was revoked."),
            1 => smith::verdict("ambiguous"),
            _ => smith::verdict("hard, or else ambiguous"),
        },
        Stage::Sketch if disputes.load(SeqCst) > 0 => Reply::error(401, "invalid_api_key", "Enough."),
        _ => shop(request),
    });
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({"image": {"use_image": false}, "browser": {"clock": "virtual"}}));
    forge(&workspace, &[]).exits(1).logs("The key was revoked.");
    forge(&workspace, &[]).exits(1).logs("Enough.");

    let plays = requests_of(&model, Stage::Play);
    assert_eq!(plays.iter().filter(|play| play.turn() == 0).count(), 2, "a finished attempt is kept");
    assert!(!plays[0].tool_names().contains(&"record_step"));
    let dispute = requests_of(&model, Stage::Dispute)[0].text();
    assert!(dispute.contains(TASK) && dispute.contains(r#""text":"Stalls""#), "{dispute}");
    let [ambiguous] = requests_of(&model, Stage::Repair).try_into().unwrap();
    assert!(ambiguous.page().contains("the task ambiguous: There are two balconies."));
    assert_eq!(rejections(&workspace), ["the reviewer gave no verdict that can be read\n"]);
}
