//! Signals, and the death of webforge or its browser.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use super::{
    NONE, Switch, asked, assert_nothing_stale, fixable, having, invocations, solve, stored, task_of,
    wait_for, workspace_with,
};
use crate::support::{FakeModel, Reply, Request, Running, act};

const PROMISED: Duration = Duration::from_secs(5);

/// The parent of a process that has not ended.
fn parent(pid: Pid) -> Option<Pid> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    fields.next().filter(|state| *state != "Z")?;
    Some(Pid::from_raw(fields.next()?.parse().ok()?))
}

fn descendants(root: Pid) -> Vec<Pid> {
    let entries = std::fs::read_dir("/proc").unwrap().flatten();
    let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).map(Pid::from_raw);
    pids.filter(|&pid| std::iter::successors(parent(pid), |&pid| parent(pid)).any(|above| above == root))
        .collect()
}

/// Signals those of the run's processes whose command line holds `argument`.
fn signal_below(running: &Running, argument: &str, signal: Signal) -> Vec<Pid> {
    let command = |pid: &Pid| std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let mut victims = descendants(running.pid());
    victims.retain(|pid| String::from_utf8_lossy(&command(pid)).contains(argument));
    assert!(!victims.is_empty(), "no process has {argument}");
    for &pid in &victims {
        let _ = kill(pid, signal);
    }
    victims
}

/// A model whose first requests each wait for their mishap, and then need the browser.
fn awaiting(mishaps: &[Switch]) -> FakeModel {
    let (mishaps, requests) = (mishaps.to_vec(), AtomicUsize::new(0));
    FakeModel::start(move |request| match mishaps.get(requests.fetch_add(1, Ordering::SeqCst)) {
        Some(mishap) => {
            wait_for("the mishap", || mishap.is_on());
            press(request)
        }
        None => solve(request),
    })
}

fn press(request: &Request) -> Reply {
    act(json!({"action": "click_element", "index": request.index("Press")}))
}

/// Solves `a`, and hangs in the second turn of any other task.
fn stalls(request: &Request) -> Reply {
    match (task_of(request).as_str(), request.turn()) {
        ("a", _) => solve(request),
        (_, 0) => press(request),
        _ => Reply::hang(),
    }
}

/// Sends the signal once the model has been asked `requests` times, and gives the exit code.
fn stop(running: Running, model: &FakeModel, requests: usize, signal: Signal) -> Option<i32> {
    model.wait_until(|seen| seen.len() == requests);
    let (browser, sent) = (descendants(running.pid()), Instant::now());
    assert!(!browser.is_empty());
    running.signal(signal);
    let code = running.finish().code;
    wait_for("the browser to end", || browser.iter().all(|&pid| parent(pid).is_none()));
    assert!(sent.elapsed() < PROMISED, "{signal} took {:?}", sent.elapsed());
    code
}

#[test]
fn a_signal_keeps_finished_attempts_and_scores_no_other() {
    let (model, fixed) = fixable(stalls);
    let workspace = workspace_with(&model, &["a", "b"]);
    for (signal, requests, code) in [(Signal::SIGINT, 3, 130), (Signal::SIGTERM, 5, 143)] {
        assert_eq!(stop(Running::start(workspace.eval_command(&[])), &model, requests, signal), Some(code));
        assert_eq!(having(&workspace, "result.json"), ["a"]);
        assert_eq!(having(&workspace, "error.json"), NONE);
    }
    fixed.turn_on();
    workspace.eval(&[]).exits(0).logs("1 of 2 attempts are done");
    assert_eq!(asked(&model).concat(), "abbbbb");
}

#[test]
fn kill_9_leaves_no_browser_and_the_next_run_clears_up_and_counts_what_was_spent() {
    let (model, fixed) = fixable(stalls);
    let workspace = workspace_with(&model, &["a", "b"]);
    let running = Running::start(workspace.eval_command(&[]));
    wait_for("the second screenshot", || workspace.exists("output/b/trace/002.jpg"));
    assert_eq!(stop(running, &model, 3, Signal::SIGKILL), None);
    assert!(!workspace.exists("output/b/trace/trace.jsonl"), "half a trace must not pass for a whole one");
    for stale in ["b/.partial-result", "_invocations/.partial-record", "_invocations/.orphan.ledger"] {
        workspace.write(&format!("output/{stale}"), "{\"half");
    }

    fixed.turn_on();
    workspace.eval(&["--set", "pipeline.max_total_tokens=240"]).exits(3).prints("240 spent");
    assert_eq!(invocations(&workspace)[0]["spending"]["prompt_tokens"], 200);
    workspace.eval(&[]).exits(0);
    let of_b: Vec<_> = stored(&workspace).into_iter().filter(|name| name.starts_with("b/")).collect();
    let of_killed_try = ["b/earlier/1/trace/001.jpg", "b/earlier/1/trace/002.jpg"];
    assert_eq!(
        of_b,
        [
            &of_killed_try[..],
            &[
                "b/result.json",
                "b/trace/001.jpg",
                "b/trace/002.jpg",
                "b/trace/requests.jsonl",
                "b/trace/trace.jsonl"
            ]
        ]
        .concat()
    );
    assert_nothing_stale(&workspace);
}

#[test]
fn a_crash_of_the_browser_or_a_tab_is_retried_once_and_other_attempts_go_on() {
    let crashes = [Switch::default(), Switch::default(), Switch::default()];
    let model = awaiting(&crashes);
    let workspace = workspace_with(&model, &["twice", "once", "never"]);
    let running = Running::start(workspace.eval_command(&[]));
    let victims = ["--user-data-dir", "--type=renderer", "--user-data-dir"];
    for (number, (crash, victim)) in crashes.iter().zip(victims).enumerate() {
        model.wait_until(|seen| seen.len() > number);
        let killed = signal_below(&running, victim, Signal::SIGKILL);
        wait_for("the crash", || killed.iter().all(|&pid| parent(pid).is_none()));
        crash.turn_on();
    }
    running.finish().exits(3).prints("1 browser").prints("1 restarted");

    assert_eq!(asked(&model), ["twice", "twice", "once", "once", "never"]);
    let error = workspace.json("output/twice/error.json");
    assert_eq!((&error["cause"], &error["failures"]), (&json!("browser"), &json!(2)));
    assert_eq!(
        (&workspace.result("once")["restarts"], &workspace.result("never")["restarts"]),
        (&json!(1), &json!(0))
    );
}

#[test]
fn an_attempt_whose_page_hangs_restarts() {
    let hang = [Switch::default()];
    let model = awaiting(&hang);
    let workspace = workspace_with(&model, &["a"]);
    let running = Running::start(workspace.eval_command(&[]));
    model.wait_until(|seen| seen.len() == 1);
    // As an endless script would, but without taking a core from the other tests.
    signal_below(&running, "--type=renderer", Signal::SIGSTOP);
    hang[0].turn_on();
    running.finish().exits(0).logs("the attempt restarts");
    assert_eq!(workspace.result("a")["restarts"], 1);
}
