//! Bad input, bad models, faults and budgets.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use serde_json::json;

use super::smith::{self, Stage, stage};
use super::{forge, rejections};
use crate::support::{FakeModel, Reply, Workspace};

#[test]
fn all_problems_are_named_and_nothing_is_written() {
    let workspace = Workspace::new();
    workspace.write("fresh/tasks.jsonl", "mine");
    forge(&workspace, &["--dimension", "risk_factor=3", "--data", "nowhere", "--like", "absent.jsonl"])
        .exits(2)
        .logs("no task of level 1 has those dimensions")
        .logs("--data nowhere")
        .logs("absent.jsonl")
        .logs("was not forged")
        .logs("llm");
    assert_eq!(std::fs::read_dir(workspace.path("fresh")).unwrap().count(), 1);
    forge(&workspace, &["--dimension", "depth=2"]).exits(2).logs("jump_depth");
}

#[test]
fn a_model_that_only_chats_gets_three_tries_a_task() {
    let model = FakeModel::start(|_| Reply::text("What a lovely idea!"));
    let workspace = Workspace::with_model(&model);
    forge(&workspace, &["--count", "2", "--workers", "2"])
        .exits(3)
        .prints("0 of 6 candidates")
        .prints("No more");
    let reasons = rejections(&workspace);
    assert!(reasons.len() == 6 && reasons.iter().all(|reason| reason.contains("no usable blueprint")));
    let calls = model.requests().len();
    forge(&workspace, &["--count", "2"]).exits(3);
    assert_eq!(model.requests().len(), calls);
    assert!(!workspace.exists("fresh/tasks.jsonl"));
}

#[test]
fn a_task_may_not_repeat_an_example() {
    let model =
        FakeModel::start(|_| smith::plan(&smith::blueprint("Book a balcony seat for the late show!")));
    let workspace = Workspace::with_model(&model);
    workspace.add_row(
        json!({"id": "a", "task_prompt": "Book a Balcony seat for the late show.", "ground_truth": "SECRET"}),
    );
    forge(&workspace, &["--like", "tasks.jsonl"]).exits(3);
    assert!(rejections(&workspace).iter().all(|reason| reason.contains("too like one that exists")));
    let sketch = model.requests()[0].text();
    assert!(sketch.contains("the late show.") && !sketch.contains("SECRET"));
}

#[test]
fn tools_stay_inside_the_site_and_its_limits() {
    let model = FakeModel::start(|request| match (stage(request), request.turn()) {
        (Stage::Sketch | Stage::Plan, _) => smith::plan(&smith::blueprint("Book.")),
        (_, 0) => Reply::calls(&[
            smith::write("../../../../escaped.html", "x"),
            smith::write("shared/noise.js", "x"),
            smith::write("big.js", &"x".repeat(600_000)),
            ("read_file", json!({"path": "../../../../../config.yaml"})),
            ("read_data", json!({"name": "../config.yaml"})),
            ("read_data", json!({"name": ".hidden"})),
            ("run", json!({"command": "true"})),
            ("copy_data", json!({"name": "seats.csv", "path": "data/seats.csv"})),
            smith::write("index.html", "<title>Shop</title><button>Pay</button><script>missing()</script>"),
            ("edit_file", json!({"path": "index.html", "old": "Pay", "new": "Book"})),
            ("read_file", json!({"path": "data/seats.csv"})),
            ("view_page", json!({"path": "index.html"})),
        ]),
        _ => Reply::error(401, "invalid_api_key", "The key was revoked."),
    });
    let workspace = Workspace::with_model(&model);
    workspace.write("data/seats.csv", "Balcony,14");
    workspace.write("data/.hidden", "PRIVATE");
    forge(&workspace, &["--data", "data"]).exits(1).logs("The key was revoked.");

    let requests = model.requests();
    assert!(requests[0].text().contains("Balcony,14"));
    let last = requests.last().unwrap();
    let results = last.results();
    assert!(results[..7].iter().all(|result| result.starts_with("Error: ")), "{results:#?}");
    assert_eq!(results[7..11], ["Done.", "Done.", "Done.", "Balcony,14"]);
    assert!(results[11].contains("<button>Book") && results[11].contains("missing is not defined"));
    assert_eq!(last.images().len(), 1);
    assert!(!last.text().contains("PRIVATE") && !workspace.exists("fresh/escaped.html"));
    assert!(!workspace.exists("fresh/rejected"), "a fault rejects nothing");
}

#[test]
fn an_outage_and_a_budget_postpone_a_candidate_without_rejecting_it() {
    static IS_DOWN: AtomicBool = AtomicBool::new(true);
    let model = FakeModel::start(|request| match stage(request) {
        Stage::Plan if IS_DOWN.load(SeqCst) => Reply::error(503, "server_error", "Overloaded."),
        _ => Reply::text("Hmm."),
    });
    let workspace = Workspace::with_model(&model);
    forge(&workspace, &[]).exits(3).prints("Postponed").prints("Overloaded.");
    IS_DOWN.store(false, SeqCst);
    let before = model.requests().len();

    // The first command's 120 tokens count, so there is room for one more reply.
    forge(&workspace, &["--set", "pipeline.max_total_tokens=240"])
        .exits(3)
        .prints("max_total_tokens (240) is reached");
    assert_eq!(model.requests()[before..].iter().map(stage).collect::<Vec<_>>(), [Stage::Plan]);
    assert!(!workspace.exists("fresh/rejected"));
}
