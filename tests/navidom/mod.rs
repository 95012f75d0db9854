//! The `navidom` agent.

mod comparison;
mod faults;
mod filter;
mod original;
mod overlap;
mod roles;

use serde_json::{Value, json};

use crate::support::{FakeModel, Reply, Request, Workspace};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    Planning,
    Filter,
    Act,
    Observation,
    Extraction,
    Feedback,
    Refinement,
    Answer,
}

/// Two groups of elements, far apart.
const PAGE: &str = "<nav><a href=#>Imprint</a></nav><p style='height: 600px'></p>
    <main><button onclick=\"out.textContent = 'Code: K-1'\">Reveal</button><p id=out></p></main>";

/// Enough progress to make Refinement due.
const SIX_NOTES: &str = "\n- one\n- two\n- three\n- four\n- five\n- six";

pub fn role(request: &Request) -> Role {
    match request.text().split_whitespace().nth(3).unwrap() {
        "planner" => Role::Planning,
        "filter" => Role::Filter,
        "operator" => Role::Act,
        "observer" => Role::Observation,
        "reader" => Role::Extraction,
        "checker" => Role::Feedback,
        "editor" => Role::Refinement,
        "writer" => Role::Answer,
        other => panic!("no role is called {other}"),
    }
}

/// The text under one heading of a prompt.
fn section(request: &Request, heading: &str) -> String {
    let text = request.text();
    let after = text.split_once(&format!("\n## {heading}\n")).map_or("", |(_, after)| after);
    after.split("\n## ").next().unwrap().trim().into()
}

fn asked(model: &FakeModel, wanted: Role) -> Vec<Request> {
    model.requests().into_iter().filter(|request| role(request) == wanted).collect()
}

pub fn plan(progress: &str, data: &str, status: &str, goal: &str) -> String {
    format!("Progress: {progress}\nData: {data}\nStatus: {status}\nGoal: {goal}")
}

fn click(index: u32) -> String {
    json!({"action": "click_element", "index": index}).to_string()
}

/// The filter's reply that keeps only the group with `label`.
pub fn keep_only(request: &Request, label: &str) -> String {
    let word =
        |number| if section(request, &format!("Group {number}")).contains(label) { "keep" } else { "drop" };
    (1..=5).map(|number| format!("{number}: {}\n", word(number))).collect()
}

/// What each role says to solve [`PAGE`] in two cycles, in which all of them have a part.
fn usual(request: &Request) -> String {
    match role(request) {
        Role::Planning if section(request, "Last step").is_empty() => {
            plan(SIX_NOTES, "no", "ongoing", "Show it.")
        }
        Role::Planning => plan("none", "yes, the code", "finished", "It looks like K-l."),
        Role::Filter => "1: keep".into(),
        Role::Act => click(request.index("Reveal")),
        Role::Observation => "Change: A code appeared.\nReached: yes".into(),
        Role::Extraction => {
            request.text().lines().find(|line| line.starts_with("Code:")).unwrap_or("none").into()
        }
        Role::Feedback => "- [x] Find the code".into(),
        Role::Refinement => "- one to six".into(),
        Role::Answer => match section(request, "Notes").split_once("Code: ") {
            Some((_, code)) => code.into(),
            None => section(request, "Conclusion"),
        },
    }
}

/// With one model for all four sections.
fn workspace(model: &FakeModel) -> Workspace {
    let workspace = Workspace::with_model(model);
    workspace.configure(json!({"agent": {"type": "navidom"}}));
    workspace
}

/// Gives a section a model of its own, which is named after it.
fn name_models(workspace: &Workspace, model: &FakeModel, sections: &[&str]) {
    for name in sections {
        workspace.configure(json!({*name: model.section()}));
        workspace.configure(json!({*name: {"model": name}}));
    }
}

fn model_calls(trace: &[Value]) -> impl Iterator<Item = &Value> {
    trace.iter().filter(|event| event["type"] == "model_call")
}
