//! `--dry-run`, and the Slurm script that relies on it.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::json;

use super::{asked, solve, stored, workspace_with};
use crate::support::{FakeModel, Finished, Running, Workspace};

#[test]
fn a_dry_run_counts_what_is_due_and_leaves_no_trace() {
    let model = FakeModel::start(solve);
    let workspace = workspace_with(&model, &["a", "b"]);
    workspace.eval(&["--dry-run"]).exits(0).prints("2 of 2 attempts would run");
    assert!(!workspace.exists("output"));

    workspace.eval(&["--task-id", "a"]).exits(0);
    let before = stored(&workspace);
    workspace.eval(&["--dry-run", "--repeats", "2"]).exits(0).prints("3 of 4 attempts would run");
    workspace.eval(&["--dry-run", "--set", "agent.max_steps=3"]).exits(2).logs("agent.max_steps was 50");
    assert_eq!((stored(&workspace), asked(&model)), (before, vec!["a".into()]));
}

#[test]
fn a_dry_run_without_the_browser_makes_every_other_check() {
    let model = FakeModel::start(solve);
    let workspace = workspace_with(&model, &["a"]);
    workspace.configure(json!({"browser": {"executable": "no-such-browser"}}));
    workspace.eval(&["--dry-run"]).exits(1).logs("no-such-browser");
    let check = |flags: &[&str]| workspace.eval(&[&["--dry-run", "--no-browser"], flags].concat());
    check(&[]).exits(0).prints("without the browser");
    check(&["--set", "llm.api_key=your-api-key-here"]).exits(2).logs("placeholder");
    check(&["--set", "judge_llm.model=gpt", "--set", "judge_llm.api_key=${NO_SUCH_KEY}"])
        .exits(2)
        .logs("NO_SUCH_KEY");
    check(&["--output-dir", "tasks.jsonl/run"]).exits(2).logs("cannot write to the output folder");
    fs::remove_dir_all(workspace.path("websites/a")).unwrap();
    check(&[]).exits(2).logs("websites");
}

/// With a stand-in for `sbatch`, which leaves the file `queued`.
fn submit(workspace: &Workspace, variables: &[(&str, &str)], flags: &[&str]) -> Finished {
    workspace.write("bin/sbatch", "#!/bin/sh\necho \"$@\" >> queued; echo 1\n");
    fs::set_permissions(workspace.path("bin/sbatch"), Permissions::from_mode(0o755)).unwrap();
    let mut command = Command::new("bash");
    command
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/slurm/submit.sh"))
        .args(["4", "output", "--task-file", "tasks.jsonl", "--website-dir", "websites"])
        .args(flags)
        .current_dir(workspace.root())
        .env("PATH", format!("{}:{}", workspace.path("bin").display(), std::env::var("PATH").unwrap()))
        .env("WEBFORGE", env!("CARGO_BIN_EXE_webforge"))
        .envs(variables.iter().copied());
    Running::start(command).finish()
}

#[test]
fn the_slurm_script_queues_nothing_that_cannot_start() {
    let model = FakeModel::start(solve);
    let workspace = workspace_with(&model, &["a"]);
    let no_browser = ["--set", "browser.executable=no-such-browser"];
    submit(&workspace, &[], &["--config", "absent.yaml"]).exits(2).logs("absent.yaml");
    submit(&workspace, &[], &["--shard=0/2"]).exits(2).logs("gives --shard itself");
    submit(&workspace, &[("ONLY", "1,3-4")], &[]).exits(2).logs("from 0 to 3");
    submit(&workspace, &[("ONLY", "9-1")], &[]).exits(2).logs("from 0 to 3");
    submit(&workspace, &[], &["--help"]).exits(2);
    submit(&workspace, &[("NO_BROWSER", "0")], &no_browser).exits(2).logs("NO_BROWSER=1");
    assert!(!workspace.exists("queued"));

    submit(&workspace, &[("NO_BROWSER", "1"), ("ONLY", "0,2-3%9")], &no_browser).exits(0);
    assert!(workspace.read("queued").contains("--array=0,2-3%9"));
    assert!(model.requests().is_empty() && !workspace.exists("output"));
}
