use std::io::{BufRead, BufReader};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use nix::sys::signal::Signal;

use super::*;
use crate::support::Running;

const ONE_BY_ONE: [&str; 2] = ["--max-concurrent", "1"];

#[test]
fn an_outage_or_an_unclear_reply_is_unjudged_and_asked_again() {
    let is_down = Arc::new(AtomicBool::new(true));
    let down = Arc::clone(&is_down);
    let model = FakeModel::start(move |request| match down.load(Ordering::SeqCst) {
        true if is_about(request, "t0") => Reply::error(503, "overloaded", "try later"),
        true if is_about(request, "t1") => Reply::text("It may be correct."),
        true if is_about(request, "t2") => {
            Reply::message(json!({"role": "assistant", "content": r#"{"correct": true} But"#}), "length")
        }
        _ => verdict(true),
    });
    let workspace = open_answers(&model, 4);
    judge(&workspace, &["--errors", "wrong"]).exits(3).prints("try later").prints("judge_llm.max_tokens");
    assert_eq!(column(&workspace, "status"), ["unjudged", "unjudged", "unjudged", "correct"]);
    is_down.store(false, Ordering::SeqCst);
    judge(&workspace, &[]).exits(0).prints("3 model calls");
}

#[test]
fn a_refused_key_stops_at_once_and_keeps_the_verdicts_so_far() {
    let model = FakeModel::start(|request| match is_about(request, "t0") {
        true => verdict(true),
        false => Reply::error(401, "invalid_api_key", "Incorrect API key: sk-test-0123456789abcdef"),
    });
    let workspace = open_answers(&model, 5);
    let judged = judge(&workspace, &ONE_BY_ONE).exits(1).logs("Incorrect API key");
    assert!(!format!("{judged:?}{}", workspace.read("verdicts.csv")).contains("0123456789abcdef"));
    assert_eq!(model.requests().len(), 2);
    assert_eq!(workspace.result("t0")["judge_correct"], true);
    assert_eq!(workspace.result("t1").get("judge_correct"), None);
}

#[test]
fn after_many_outages_in_a_row_no_more_calls_are_made() {
    let model = FakeModel::start(|_| Reply::error(500, "server_error", "down"));
    let workspace = open_answers(&model, 30);
    judge(&workspace, &ONE_BY_ONE).exits(3).logs("many times in a row").prints("with 30 unresolved");
    assert_eq!(model.requests().len(), 8);
}

#[test]
fn a_signal_keeps_the_verdicts_so_far() {
    for (signal, code) in [(Signal::SIGINT, 130), (Signal::SIGTERM, 143)] {
        let model =
            FakeModel::start(|request| if is_about(request, "t0") { verdict(true) } else { Reply::hang() });
        let workspace = open_answers(&model, 3);
        let running = Running::start(workspace.command(&["judge", "--max-concurrent", "1"]));
        model.wait_until(|requests| requests.len() == 2);
        running.signal(signal);
        running.finish().exits(code);
        assert_eq!(workspace.result("t0")["judge_correct"], true);
        assert!(!workspace.exists("output/t1/verdicts.json"));
    }
}

#[test]
fn calls_run_side_by_side() {
    let all_here = std::sync::Barrier::new(3);
    let model = FakeModel::start(move |_| {
        all_here.wait();
        verdict(true)
    });
    judge(&open_answers(&model, 6), &["--max-concurrent", "3"]).exits(0).logs("6/6");
}

#[test]
fn a_second_judge_waits_for_the_first_and_pays_for_nothing() {
    let gate = Arc::new(std::sync::Barrier::new(2));
    let held = Arc::clone(&gate);
    let model = FakeModel::start(move |request| {
        if is_about(request, "t0") {
            held.wait();
        }
        verdict(true)
    });
    let workspace = open_answers(&model, 3);
    let first = Running::start(workspace.command(&["judge"]));
    model.wait_until(|requests| !requests.is_empty());
    let mut second = Running::start(workspace.command(&["judge"]));
    let mut said = String::new();
    BufReader::new(second.child().stderr.as_mut().unwrap()).read_line(&mut said).unwrap();
    assert!(said.contains("another judge"), "{said}");
    gate.wait();
    for running in [first, second] {
        running.finish().exits(0).prints("(3/3)");
    }
    assert_eq!(model.requests().len(), 3);
    assert!(!workspace.exists("output/.judge.lock"));
}
