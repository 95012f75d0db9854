//! With default settings nothing leaks and nothing is lost. The browser's own guards are tested in `browser`.

mod answers;
mod files;
mod keys;
mod records;
mod terminal;

use serde_json::json;

use crate::support::{FakeModel, Finished, Running, Workspace, terminate};

const CODE: &str = "ORD-7K2Q9X";
const MINE: &str = "Written by the user.";

/// With the task `a`, and a model that answers it rightly.
fn project() -> (Workspace, FakeModel) {
    let model = FakeModel::start(|_| terminate(CODE));
    let workspace = Workspace::with_model(&model);
    workspace.add_task("a", CODE, "Hello");
    (workspace, model)
}

fn judged_run() -> (Workspace, FakeModel) {
    let (workspace, model) = project();
    workspace.eval(&[]).exits(0);
    workspace.run(&["judge"]).exits(0).prints("100.0%");
    (workspace, model)
}

/// With the task `a`, and this shell script as the agent.
fn command_project(script: &str, arguments: &[&str]) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("agent.sh", script);
    workspace.configure(
        json!({"agent": {"type": "command", "command": ([&["sh", "agent.sh"], arguments].concat())}}),
    );
    workspace.add_task("a", CODE, "Hello");
    workspace
}

fn eval_with(workspace: &Workspace, flags: &[&str], variables: &[(&str, &str)]) -> Finished {
    let mut command = workspace.eval_command(flags);
    command.envs(variables.iter().copied());
    Running::start(command).finish()
}

/// The files below `folder` that hold `text`.
pub fn files_with(workspace: &Workspace, folder: &str, text: &str) -> Vec<String> {
    let entries =
        walkdir::WalkDir::new(workspace.path(folder)).sort_by_file_name().into_iter().map(Result::unwrap);
    let holds = |path: &std::path::Path| {
        std::fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    };
    let found = entries.filter(|entry| holds(entry.path()));
    found
        .map(|entry| entry.path().strip_prefix(workspace.path(folder)).unwrap().display().to_string())
        .collect()
}
