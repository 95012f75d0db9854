//! Rewards that need a judge, and those that cannot be given.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::clients::{Server, assert_says};
use super::{CODE, statuses, workspace};
use crate::support::{FakeModel, Host, Reply, Workspace, reply};

#[test]
fn what_cannot_be_scored_is_never_paid_zero() {
    let workspace = workspace();
    workspace.add_task("prose", "Paris", "The capital");
    workspace
        .add_row(json!({"id": "broken", "task_prompt": "Go.", "check": {"page": "throw 'HIDDEN-TRUTH'"}}));
    workspace.add_page("broken", "index.html", "Here");
    let server = Server::start(&workspace, &[]);
    let mut trainer = server.trainer();

    trainer.reset("shop");
    let refused = trainer.reset("prose");
    assert_eq!(refused["code"], "VALIDATION_ERROR");
    assert_says(&refused["message"], "judge_llm");
    let in_doubt = trainer.answer(&format!("{CODE} or ORD-2222-3333"));
    assert_says(&in_doubt["message"], "has no reward");

    trainer.reset("broken");
    let failed = trainer.answer("");
    assert_eq!(failed["code"], "EXECUTION_ERROR");
    assert!(!failed.to_string().contains("HIDDEN-TRUTH"));

    // An agent is told no score, so it needs no judge.
    let episode = &server.tool(&[], "reset", json!({"task_id": "prose"}))["structuredContent"]["episode"];
    server.tool(&[], "terminate", json!({"episode": episode, "answer": "Paris"}));
    server.stop().logs("HIDDEN-TRUTH");
    assert_eq!(statuses(&workspace), "shop 1 unjudged, switch 1 missing, prose 1 correct, broken 1 error");
}

#[test]
fn the_configured_judge_gives_the_reward_and_is_not_paid_again() {
    let is_down = Arc::new(AtomicBool::new(true));
    let down = Arc::clone(&is_down);
    let judge = FakeModel::start(move |request| match down.load(Ordering::SeqCst) {
        true => Reply::error(500, "server_error", "down"),
        false => Reply::text(
            &json!({"correct": request.text().contains("city of"), "reason": "It is Paris."}).to_string(),
        ),
    });
    let workspace = Workspace::new();
    workspace.add_task("prose", "Paris", "The capital");
    workspace.configure(json!({"judge_llm": judge.section(), "agent": {"llm_retry_count": 0}}));
    let server = Server::start(&workspace, &[]);
    let mut trainer = server.trainer();
    let mut play = |answer| {
        trainer.reset("prose");
        trainer.answer(answer)
    };
    assert_says(&play("Rome")["message"], "the judge gave no verdict");
    is_down.store(false, Ordering::SeqCst);
    assert_eq!(play("The city of light")["reward"], 1.0);
    let wrong = play("Lyon");
    assert_eq!(wrong["reward"], 0.0);
    assert!(!wrong["observation"]["result"].to_string().contains("Paris"));
    server.stop();

    let asked = judge.requests().len();
    assert_eq!(statuses(&workspace), "prose 1 wrong, prose 2 correct, prose 3 wrong");
    assert_eq!(judge.requests().len(), asked + 1);
}

#[test]
fn a_judge_of_screenshots_gets_them_even_where_nothing_is_stored() {
    let site = Host::start(|_, _| reply(200, "Content-Type: text/html", "<h1>Lamps</h1>"));
    let judge = FakeModel::start(|_| Reply::text("It matches.\nVerdict: SUCCESS"));
    let workspace = Workspace::new();
    workspace.add_row(json!({"id": "live", "web_name": "Shop", "ques": "Find lamps.", "web": site.url()}));
    workspace.configure(json!({"judge_llm": judge.section()}));
    workspace.write("websites/.keep", "");
    let server = Server::start(&workspace, &["--no-store"]);
    let mut trainer = server.trainer();
    trainer.reset("live");
    assert_eq!(trainer.answer("Found")["reward"], 1.0);
    assert!(!judge.requests()[0].images().is_empty());
    server.stop();
    assert!(!workspace.exists("output"));
}
