//! Page time: the virtual clock, and the real one while a model call is put off.

mod faults;
mod latency;
mod requests;
mod runs;
mod sources;

use serde_json::{Value, json};

use crate::support::{FakeModel, Reply, Request, Workspace, act, terminate};

/// A multiple of a frame's 16 ms since 1970.
const START: &str = "2031-03-09T12:00:00Z";

fn virtual_clock() -> Value {
    json!({"browser": {"clock": "virtual", "start_time": START}})
}

/// The reply for a turn in which the model clicks these labels one after another, waits where one is a number of
/// seconds, types where one has an `=`, and then ends.
fn follow(steps: &[&str], turn: usize, request: &Request) -> Reply {
    let Some(step) = steps.get(turn) else { return terminate("done") };
    act(match (step.parse::<u32>(), step.split_once('=')) {
        (Ok(seconds), _) => json!({"action": "wait", "seconds": seconds}),
        (_, Some((label, text))) => {
            json!({"action": "input_text", "index": request.index(label), "text": text})
        }
        _ => json!({"action": "click_element", "index": request.index(step)}),
    })
}

fn follower(steps: &'static [&'static str]) -> FakeModel {
    FakeModel::start(|request| follow(steps, request.turn(), request))
}

fn virtual_workspace(model: &FakeModel) -> Workspace {
    let workspace = Workspace::with_model(model);
    workspace.configure(virtual_clock());
    workspace
}

#[track_caller]
fn assert_last_page_has(model: &FakeModel, text: &str) {
    let page = model.requests().last().unwrap().page();
    assert!(page.contains(text), "{text:?} is not in:\n{page}");
}
