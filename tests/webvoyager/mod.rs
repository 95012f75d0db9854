//! The `webvoyager` agent.

mod dates;
mod pdf;
pub mod player;
mod protocol;
mod scroll;

use serde_json::json;

use crate::support::{FakeModel, Reply, Workspace};

/// A reply in the agent's protocol.
pub fn say(action: &str) -> Reply {
    Reply::text(&format!("Thought: This comes next.\nAction: {action}"))
}

fn workspace(model: &FakeModel) -> Workspace {
    let workspace = Workspace::with_model(model);
    workspace.configure(json!({"agent": {"type": "webvoyager"}}));
    workspace
}
