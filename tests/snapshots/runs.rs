//! The folders of runs in which no model takes part.

use serde_json::json;

use super::agents::add_shop;
use super::picture::Pages;
use super::{assert_snapshots, folder};
use crate::support::Workspace;

#[test]
fn the_oracle_on_the_bundled_tasks() {
    let workspace = Workspace::new();
    workspace.copy_in("benchmark_data/demo", ".");
    workspace.eval(&["--agent", "oracle", "--workers", "2"]).exits(0);
    workspace.run(&["judge"]).exits(0).prints("(9/9)");
    assert_snapshots(&[("oracle.output", folder::render(&workspace, "output", Pages::Styled))]);
}

fn run_command(script: &str, flags: &[&str], exit_code: i32) -> String {
    let workspace = Workspace::new();
    add_shop(&workspace);
    workspace.write("agent.sh", script);
    workspace.configure(json!({"agent": {"type": "command", "command": ["sh", "agent.sh"]}}));
    workspace.eval(flags).exits(exit_code);
    workspace.run(&["judge"]).exits(exit_code);
    folder::render(&workspace, "output", Pages::Plain)
}

#[test]
fn a_command_that_answers() {
    let script = r#"echo "$WEBFORGE_TASK_PROMPT" > "$WEBFORGE_ARTIFACT_DIR/prompt.txt"
        echo '{"answer": "K-7", "steps": 3, "usage": {"input_tokens": 90, "output_tokens": 10}}'"#;
    assert_snapshots(&[("command.output", run_command(script, &[], 0))]);
}

#[test]
fn a_command_that_fails() {
    assert_snapshots(&[("command-error.output", run_command("echo 'no such module' >&2; exit 7", &[], 3))]);
}

#[test]
fn a_command_that_runs_out_of_time() {
    let limit = ["--set", "agent.task_timeout_seconds=3"];
    assert_snapshots(&[("command-timeout.output", run_command("exec sleep 600", &limit, 0))]);
}
