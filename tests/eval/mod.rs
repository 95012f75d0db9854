//! `webforge eval`: what it stores, and how a run meets faults, limits and other commands.

mod budgets;
mod checks;
mod dry_run;
mod faults;
mod format;
mod measurement;
mod output;
mod pilot;
#[cfg(target_os = "linux")]
mod processes;
mod resume;
mod sharing;
mod streaks;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{FakeModel, PATIENCE, Reply, Request, Workspace, terminate};

/// Tasks whose answer is their id.
fn workspace_with(model: &FakeModel, ids: &[&str]) -> Workspace {
    let workspace = Workspace::with_model(model);
    for id in ids {
        workspace.add_task(id, id, "<button onclick=\"this.textContent += '!'\">Press</button>");
    }
    workspace
}

fn task_of(request: &Request) -> String {
    let text = request.text();
    let (_, rest) = text.split_once("Do task <").expect("a task's prompt");
    rest.split_once('>').unwrap().0.into()
}

fn solve(request: &Request) -> Reply {
    terminate(&task_of(request))
}

/// The task of each request so far.
fn asked(model: &FakeModel) -> Vec<String> {
    model.requests().iter().map(task_of).collect()
}

/// Something that a test turns on, for its model to see.
#[derive(Clone, Default)]
struct Switch(Arc<AtomicBool>);

impl Switch {
    fn turn_on(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    fn is_on(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

/// A model that is `faulty` until the switch is turned on, and from then on solves every task.
fn fixable(faulty: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> (FakeModel, Switch) {
    let fixed = Switch::default();
    let seen = fixed.clone();
    (FakeModel::start(move |request| if seen.is_on() { solve(request) } else { faulty(request) }), fixed)
}

#[track_caller]
fn wait_for(what: &str, has_happened: impl Fn() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Every file under `output`, hidden ones too, by its path there.
fn stored(workspace: &Workspace) -> Vec<String> {
    let root = workspace.path("output");
    let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| !entry.file_type().is_dir());
    files.map(|file| file.path().strip_prefix(&root).unwrap().display().to_string()).collect()
}

/// The folders that hold a file of this name.
fn having(workspace: &Workspace, name: &str) -> Vec<String> {
    stored(workspace)
        .iter()
        .filter_map(|path| Some(path.strip_suffix(name)?.strip_suffix('/')?.into()))
        .collect()
}

/// Oldest first.
fn invocations(workspace: &Workspace) -> Vec<Value> {
    let files = stored(workspace).into_iter().filter(|path| path.starts_with("_invocations/"));
    let records = files.filter(|path| path.ends_with(".json"));
    let mut records: Vec<_> = records.map(|path| workspace.json(&format!("output/{path}"))).collect();
    records.sort_by_key(|record| record["started"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap());
    records
}

#[track_caller]
fn assert_nothing_stale(workspace: &Workspace) {
    let hidden: Vec<_> = stored(workspace).into_iter().filter(|path| path.contains("/.")).collect();
    assert_eq!(hidden, NONE);
}

const NONE: [&str; 0] = [];
