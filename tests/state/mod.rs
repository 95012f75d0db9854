//! Tasks that are scored by state: the row's `setup`, `check`, `done` and `server`.

mod commands;
mod importers;
mod scripts;
mod servers;
mod settings;
mod start_time;
mod validate;

use serde_json::{Value, json};

use crate::support::{FakeModel, Finished, Reply, Request, Running, Workspace, act, terminate};

const TRUST: &str = "--trust-task-code";
const COUNTER: &str = "<script>window.count = 0</script><button onclick='count++'>Add</button>";

/// Adds a task on the `COUNTER` page, with these further keys.
fn add_task(workspace: &Workspace, id: &str, keys: Value) {
    let mut row = json!({"id": id, "task_prompt": format!("Do task <{id}>.")});
    row.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    workspace.add_row(row);
    workspace.add_page(id, "index.html", COUNTER);
}

fn page(script: &str) -> Value {
    json!({"page": script})
}

fn click(request: &Request, label: &str) -> Reply {
    act(json!({"action": "click_element", "index": request.index(label)}))
}

/// Clicks the element so often, and then ends with no answer.
fn clicker(label: &'static str, times: usize) -> FakeModel {
    FakeModel::start(
        move |request| if request.turn() < times { click(request, label) } else { terminate("") },
    )
}

fn check_of(workspace: &Workspace, attempt: &str) -> (bool, f64, String) {
    let result = workspace.result(attempt);
    let reason = result["check"]["reason"].as_str().unwrap().into();
    (result["check"]["correct"].as_bool().unwrap(), result["reward"].as_f64().unwrap(), reason)
}

#[track_caller]
fn assert_error(workspace: &Workspace, id: &str, cause: &str, words: &str) {
    assert!(!workspace.exists(&format!("output/{id}/result.json")), "{id} has a result");
    let error = workspace.json(&format!("output/{id}/error.json"));
    assert!(error["cause"] == cause && error["message"].as_str().unwrap().contains(words), "{error}");
}

fn reported(workspace: &Workspace) -> Value {
    let done = workspace.run(&["report", "--format", "json", "--no-html"]).exits(0);
    serde_json::from_str::<Value>(&done.stdout).unwrap()["runs"][0].clone()
}
