//! Live sites, played by servers on loopback: walls, what pages see of the browser, signing in, and others' browsers.

mod remote;
mod sign_in;
mod user_agent;
mod walls;

use serde_json::{Value, json};

use crate::safety::files_with;
use crate::support::{FakeModel, Reply, Request, Workspace, act, full_chromium, terminate};

/// The fake model's server serves pages as well, and keeps each request with its headers.
fn site(respond: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> FakeModel {
    FakeModel::start(respond)
}

pub fn html(status: u16, body: &str) -> Reply {
    Reply::raw(status, "text/html; charset=utf-8", body.to_owned())
}

fn header(request: &Request, name: &str) -> String {
    request.headers.get(name).map(|value| value.to_str().unwrap().to_owned()).unwrap_or_default()
}

fn click(request: &Request, label: &str) -> Reply {
    act(json!({"action": "click_element", "index": request.index(label)}))
}

/// A model that clicks these in turn, and answers with all that it was told.
fn clicking(labels: &'static [&str]) -> FakeModel {
    FakeModel::start(|request| match labels.get(request.turn()) {
        Some(label) => click(request, label),
        None => terminate(&request.text()),
    })
}

fn add_task(workspace: &Workspace, id: &str, url: &str) {
    workspace.add_row(json!({"id": id, "task_prompt": format!("Do task <{id}>."), "url": url}));
}

/// With the task `a`.
fn visiting(model: &FakeModel, url: &str, browser: Value) -> Workspace {
    let workspace = Workspace::with_model(model);
    workspace.configure(json!({"browser": browser}));
    add_task(&workspace, "a", url);
    workspace
}

#[track_caller]
fn assert_told(workspace: &Workspace, id: &str, texts: &[&str]) {
    let told = workspace.result(id)["answer"].take();
    assert!(texts.iter().all(|text| told.as_str().unwrap().contains(text)), "{texts:?} in {told}");
}

#[track_caller]
fn assert_not_stored(workspace: &Workspace, secret: &str) {
    assert_eq!(files_with(workspace, "output", secret), [""; 0]);
}
