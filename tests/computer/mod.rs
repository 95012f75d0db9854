//! The `computer` agent, in each of its dialects.

mod conversation;
mod coordinates;
mod eyes;
mod official;
mod replies;
mod targets;
mod verbs;

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::{Value, json};

use crate::support::{FakeModel, Reply, Request, Workspace};

/// One of the fake model's turns.
struct Turn<'a> {
    /// From 0.
    number: usize,
    request: &'a Request,
}

fn model(answer: impl Fn(&Turn<'_>) -> Reply + Send + Sync + 'static) -> FakeModel {
    let counts = Mutex::new(HashMap::new());
    FakeModel::start(move |request| {
        let body = request.body.to_string();
        let task = body.split_once("Do task <").unwrap().1.split_once('>').unwrap().0.to_owned();
        let number = *counts.lock().unwrap().entry(task).and_modify(|count| *count += 1).or_insert(0);
        answer(&Turn { number, request })
    })
}

/// `agent` holds the dialect, and any other settings of that section. Its model is reached by the dialect's API.
fn workspace(model: &FakeModel, agent: Value) -> Workspace {
    let workspace = Workspace::with_model(model);
    let llm = match agent["dialect"].as_str() {
        Some("anthropic") => json!({"api_type": "anthropic", "base_url": model.url.replace("/v1", "")}),
        Some("openai") => json!({"api_type": "responses"}),
        _ => json!({}),
    };
    workspace.configure(json!({"agent": agent, "llm": llm}));
    workspace.configure(json!({"agent": {"type": "computer"}}));
    workspace
}

/// At this size no dialect resizes a screenshot, so its pixels are the page's. Each side is a multiple of 28.
/// On the virtual clock, waiting takes no time.
fn small_and_quick() -> Value {
    json!({"browser": {"viewport": {"width": 840, "height": 560}, "clock": "virtual"}})
}

/// The task's actions, as its trace has them.
fn actions(workspace: &Workspace, task: &str) -> Vec<Value> {
    let events = workspace.trace(task).into_iter().filter(|event| event["type"] == "action");
    events.map(|event| event["action"].clone()).collect()
}

/// Plays one task on this page with the reply for each turn, which must end in the answer `done`.
fn play(
    agent: Value,
    page: &str,
    reply: impl Fn(usize) -> Reply + Send + Sync + 'static,
) -> (Workspace, Vec<Request>) {
    let model = model(move |turn| reply(turn.number));
    let workspace = workspace(&model, agent);
    workspace.configure(small_and_quick());
    workspace.add_task("one", "done", page);
    workspace.eval(&[]).exits(0);
    assert_eq!(workspace.result("one")["answer"], "done");
    (workspace, model.requests())
}
