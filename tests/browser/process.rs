//! The browser process: crashes, and what is left when the program is killed.

use std::fs;
use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use super::outcome::{assert_answer, click_and_tell};
use crate::support::{FakeModel, Host, PATIENCE, Reply, Running, Workspace, act, reply, terminate};

/// The live processes that were given `folder` for their temporary files, with their command lines.
fn browsers_in(folder: &Path) -> Vec<(Pid, String)> {
    let listing =
        std::process::Command::new("ps").args(["-axww", "-o", "pid=,pgid=,args="]).output().unwrap();
    let listing = String::from_utf8_lossy(&listing.stdout);
    let rows: Vec<Vec<_>> = listing.lines().map(|row| row.split_whitespace().collect()).collect();
    let profile = format!("--user-data-dir={}", folder.display());
    let groups: Vec<_> =
        rows.iter().filter(|row| row.iter().any(|it| it.starts_with(&profile))).map(|row| row[1]).collect();
    let members = rows.iter().filter(|row| groups.contains(&row[1]));
    members.map(|row| (Pid::from_raw(row[0].parse().unwrap()), row[2..].join(" "))).collect()
}

fn eval_in(workspace: &Workspace, folder: &Path) -> Running {
    let mut command = workspace.eval_command(&[]);
    command.env("TMPDIR", folder);
    Running::start(command)
}

/// Signals the processes whose command line holds `victim` during the first turn.
fn survives(signal: Signal, victim: &'static str) {
    let folder = tempfile::tempdir().unwrap();
    let to_kill = Mutex::new(Some(folder.path().to_owned()));
    let model = FakeModel::start(move |request| {
        let victims = to_kill.lock().unwrap().take().map(|folder| browsers_in(&folder)).unwrap_or_default();
        for (pid, _) in victims.iter().filter(|(_, command)| command.contains(victim)) {
            let _ = kill(*pid, signal);
        }
        match request.turn() {
            0 => act(json!({"action": "click_element", "index": 1})),
            _ => terminate(request.page().lines().last().unwrap()),
        }
    });
    let workspace = Workspace::with_model(&model);
    workspace.add_task("a", "done", "<button onclick=\"document.body.append('done')\">Go</button>");
    eval_in(&workspace, folder.path()).finish().exits(0);
    assert_eq!(workspace.result("a")["answer"], "done");
    assert_eq!(model.requests().iter().filter(|request| request.turn() == 0).count(), 2, "it began again");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0, "no profile is left");
}

#[test]
fn a_crashed_tab_costs_one_more_try() {
    survives(Signal::SIGKILL, "--type=renderer");
}

#[test]
fn a_page_that_hangs_costs_one_more_try() {
    survives(Signal::SIGSTOP, "--type=renderer");
}

#[test]
fn a_dead_network_process_costs_one_more_try() {
    survives(Signal::SIGKILL, "NetworkService");
}

#[test]
fn a_suspension_uses_up_no_deadline() {
    let (reached, was_reached) = mpsc::channel();
    let host = Host::start(move |_, _| {
        let _ = reached.send(());
        reply(404, "content-type: image/png", "")
    });
    let model = FakeModel::start(click_and_tell);
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({"browser": {"proxy": host.url(), "settle_max_ms": 5000}}));
    // Each request waits for webforge, so the chain cannot end while that is stopped.
    let script = "async function go() {
        new Image().src = 'http://cdn.example/begun.png';
        await new Promise((done) => setTimeout(done, 1000));
        await fetch('index.html?1');
        await new Promise((done) => setTimeout(done, 300));
        location = 'next.html';
    }";
    workspace.add_task("a", "x", &format!("<button onclick=go()>Go</button><script>{script}</script>"));
    workspace.add_page("a", "next.html", "Arrived");
    let run = Running::start(workspace.eval_command(&[]));
    was_reached.recv_timeout(PATIENCE).unwrap();
    run.signal(Signal::SIGSTOP);
    std::thread::sleep(Duration::from_secs(7));
    run.signal(Signal::SIGCONT);
    run.finish().exits(0);
    assert_answer(&workspace, "a", "Arrived");
}

#[test]
fn a_crashed_browser_is_started_anew() {
    survives(Signal::SIGKILL, "");
}

#[test]
fn the_browser_ends_with_a_killed_run_and_the_next_clears_its_profile() {
    let folder = tempfile::tempdir().unwrap();
    let is_first = Mutex::new(true);
    let model = FakeModel::start(move |_| {
        if std::mem::take(&mut *is_first.lock().unwrap()) { Reply::hang() } else { terminate("x") }
    });
    let workspace = Workspace::with_model(&model);
    workspace.add_task("a", "x", "Page");
    let run = eval_in(&workspace, folder.path());
    model.wait_until(|requests| !requests.is_empty());
    assert!(!browsers_in(folder.path()).is_empty());
    run.signal(Signal::SIGKILL);
    run.finish();
    let deadline = Instant::now() + PATIENCE;
    while !browsers_in(folder.path()).is_empty() {
        assert!(Instant::now() < deadline, "still running: {:?}", browsers_in(folder.path()));
        std::thread::sleep(Duration::from_millis(50));
    }
    assert_ne!(fs::read_dir(folder.path()).unwrap().count(), 0);
    eval_in(&workspace, folder.path()).finish().exits(0);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
