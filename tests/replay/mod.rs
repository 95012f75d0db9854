//! `webforge replay`.

mod agents;
mod audit;
mod changes;
mod inputs;
mod ports;

use serde_json::{Value, json};

use crate::support::{FakeModel, Finished, Reply, Request, Workspace, act, terminate};

const TRUST: &str = "--trust-task-code";
const REVEAL: &str =
    "<p>Welcome</p><button onclick=\"out.textContent = 'Code: K-1'\">Reveal</button><p id=out></p>";
const IS_REVEALED: &str = "return out.textContent == 'Code: K-1'";

fn click(request: &Request, label: &str) -> Reply {
    act(json!({"action": "click_element", "index": request.index(label)}))
}

/// Clicks Reveal, and answers K-1.
fn revealer() -> FakeModel {
    FakeModel::start(|request| if request.turn() == 0 { click(request, "Reveal") } else { terminate("K-1") })
}

/// With a small viewport, whose screenshots are quickly taken.
fn workspace(model: &FakeModel, clock: &str) -> Workspace {
    let workspace = Workspace::with_model(model);
    workspace.configure(json!({"browser": {"clock": clock, "viewport": {"width": 480, "height": 400}}}));
    workspace
}

/// Adds a task on this page, whose row has these further keys.
fn add_task(workspace: &Workspace, id: &str, body: &str, keys: Value) {
    let mut row = json!({"id": id, "task_prompt": format!("Do task <{id}>.")});
    row.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    workspace.add_row(row);
    workspace.add_page(id, "index.html", body);
}

fn replay(workspace: &Workspace, flags: &[&str]) -> Finished {
    workspace.run(&[&["replay", "output", "--website-dir", "websites"], flags].concat())
}

fn edit_json(workspace: &Workspace, name: &str, edit: impl FnOnce(&mut Value)) {
    let mut value = workspace.json(name);
    edit(&mut value);
    workspace.write(name, value.to_string());
}

/// Makes the stored result that of an attempt whose check passed.
fn pass_the_check(workspace: &Workspace, id: &str) {
    edit_json(workspace, &format!("output/{id}/result.json"), |result| {
        result["check"] = json!({"correct": true, "reward": 1.0, "reason": "The check passed."});
        result["reward"] = 1.0.into();
    });
}

#[track_caller]
fn replace_in(workspace: &Workspace, name: &str, old: &str, new: &str) {
    let text = workspace.read(name);
    assert!(text.contains(old), "{old:?} is not in {text}");
    workspace.write(name, text.replace(old, new));
}
