use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::support::Running;

fn shown(request: &Request) -> Vec<u32> {
    request.images().iter().map(|png| u32::from_be_bytes(png[16..20].try_into().unwrap())).collect()
}

fn webvoyager_result(workspace: &Workspace, id: &str, last_action: &str, screenshots: u32) {
    let opening = format!(
        "Now given a task: Do task <{id}>.  Please interact with http://shop.test/ and get the answer."
    );
    let messages = json!([
        {"role": "system", "content": "Browse."},
        {"role": "user", "content": [{"type": "text", "text": opening}, {"type": "image_url"}]},
        {"role": "assistant", "content": "Thought: Look.\nAction: Click [7]"},
        {"role": "user", "content": "Observation: a page."},
        {"role": "assistant", "content": format!("Thought: Seen.\nAction: {last_action}")},
    ]);
    workspace.write(&format!("output/task{id}/interact_messages.json"), messages.to_string());
    (1..=screenshots)
        .for_each(|n| workspace.write(&format!("output/task{id}/screenshot{n}.png"), screenshot(n)));
}

/// Screenshot n scores n, up to 5.
fn webjudge(request: &Request) -> Reply {
    match shown(request).as_slice() {
        _ if request.text().contains("Status: success") => Reply::text("All met.\nStatus: success"),
        [] => Reply::text("1. Sort by price"),
        [number, ..] => Reply::text(&format!("Seen.\nScore: {}", number.min(&5))),
    }
}

#[test]
fn webvoyager_s_folders_are_judged_as_they_are_by_its_own_method() {
    let model = FakeModel::start(|_| Reply::text("It matches.\nVerdict: SUCCESS"));
    let workspace = judged_by(&model);
    webvoyager_result(&workspace, "Big Shop--1", &format!("ANSWER; {ANSWER}"), 17);
    webvoyager_result(&workspace, "Big Shop--2", "Scroll [WINDOW]; down", 2);
    webvoyager_result(&workspace, "Big Shop--3", "ANSWER; unseen", 0);
    for flags in [&[][..], &["--method", "screenshots"]] {
        judge(&workspace, flags).exits(3).prints("no screenshots");
        assert_eq!(column(&workspace, "status"), ["correct", "wrong", "unjudged"]);
    }
    let [request] = &model.requests()[..] else { panic!("one call was due") };
    assert_eq!(shown(request), Vec::from_iter(3..=17));
    assert!(request.text().contains(ANSWER) && request.text().contains("Do task <Big Shop--1>.\n"));
    assert_eq!(column(&workspace, "task_id")[0], "Big Shop--1");
    assert!(!workspace.exists("output/taskBig Shop--1/result.json"));

    judge(&workspace, &["--screenshots", "2"]).exits(3);
    assert_eq!(shown(&model.requests()[1]), [16, 17]);
}

#[test]
fn only_a_plain_verdict_of_success_passes() {
    let replies = ["UNSUCCESSFUL", "No success is visible.", "It claims success.\nNOT SUCCESS", "SUCCESS"];
    let model = FakeModel::start(move |request| Reply::text(replies[shown(request).len() - 1]));
    let workspace = judged_by(&model);
    (1..=4).for_each(|n| webvoyager_result(&workspace, &format!("Shop--{n}"), "ANSWER; done", n));
    judge(&workspace, &["--method", "screenshots"]).exits(3);
    assert_eq!(column(&workspace, "status"), ["wrong", "unjudged", "wrong", "correct"]);
}

#[test]
fn attached_answers_are_ground_truths_and_a_possible_one_rejects_nothing() {
    let workspace = Workspace::new();
    webvoyager_result(&workspace, "Shop--0", "ANSWER; [42]", 1);
    webvoyager_result(&workspace, "Shop--1", "ANSWER; Pears", 1);
    let answers =
        json!([{"id": 0, "type": "golden", "ans": "42"}, {"id": 1, "type": "possible", "ans": "Apples"}]);
    workspace.write("answers.json", json!({"Shop": {"answers": answers}}).to_string());
    judge(&workspace, &["--answers", "answers.json"]).exits(3);
    assert_eq!(column(&workspace, "status"), ["correct", "unjudged"]);

    let model = FakeModel::start(|request| verdict(request.text().contains("only an example")));
    workspace.configure(json!({"judge_llm": model.section()}));
    judge(&workspace, &[]).exits(0).prints("(2/2)");
}

#[test]
fn webjudge_sees_the_actions_and_the_telling_screenshots_but_never_the_answer() {
    let model = FakeModel::start(webjudge);
    let workspace = traced_run(&model, 54);
    judge(&workspace, &[]).exits(0).prints("1 by webjudge (fake)").prints("56 model calls");
    let requests = model.requests();
    let last = requests.last().unwrap();
    assert_eq!(shown(last), Vec::from_iter(5..=54));
    assert!(last.text().contains("[1]<a>Page 1") && last.text().contains("1. Sort by price"));
    assert!(!requests.iter().any(|request| request.text().contains("f[x]")));
}

#[test]
fn no_paid_call_of_webjudge_is_repeated_after_an_outage() {
    let is_down = Arc::new(AtomicBool::new(true));
    let down = Arc::clone(&is_down);
    let model = FakeModel::start(move |request| match down.load(Ordering::SeqCst) && shown(request) == [3] {
        true => Reply::error(503, "overloaded", "try later"),
        false => webjudge(request),
    });
    let workspace = traced_run(&model, 4);
    judge(&workspace, &["--max-concurrent", "1"]).exits(3).prints("3 model calls");
    is_down.store(false, Ordering::SeqCst);
    let before = model.requests().len();
    judge(&workspace, &["--max-concurrent", "1"]).exits(0);
    assert_eq!(
        model.requests()[before..].iter().map(shown).collect::<Vec<_>>(),
        [vec![3], vec![4], vec![3, 4]]
    );
    judge(&workspace, &["--force"]).exits(0).prints("6 model calls");
}

#[test]
fn verdicts_of_different_methods_stand_side_by_side() {
    let model = FakeModel::start(|request| match request.text().contains(ANSWER) {
        true => Reply::text("Verdict: NOT SUCCESS"),
        false => webjudge(request),
    });
    let workspace = traced_run(&model, 1);
    for _ in 0..2 {
        for (method, correct) in [("webjudge", true), ("screenshots", false)] {
            judge(&workspace, &["--method", method]).exits(0);
            assert_eq!(workspace.result("a")["judge_correct"], correct);
        }
    }
    assert_eq!(model.requests().len(), 4);
    judge(&workspace, &["--method", "model"]).exits(3).prints("no ground truth");
}

#[test]
fn a_webvoyager_attempt_whose_last_call_failed_is_an_error() {
    let workspace = Workspace::new();
    webvoyager_result(&workspace, "Shop--0", "Wait", 1);
    let file = "output/taskShop--0/interact_messages.json";
    let mut messages = workspace.json(file);
    messages.as_array_mut().unwrap().pop();
    workspace.write(file, messages.to_string());
    judge(&workspace, &[]).exits(3);
    assert_eq!(column(&workspace, "status"), ["error"]);
}

#[test]
fn no_paid_call_of_webjudge_is_repeated_after_a_kill() {
    let has_hung = AtomicBool::new(false);
    let model = FakeModel::start(move |request| {
        if shown(request) == [3] && !has_hung.swap(true, Ordering::SeqCst) {
            Reply::hang()
        } else {
            webjudge(request)
        }
    });
    let workspace = traced_run(&model, 3);
    let running = Running::start(workspace.command(&["judge", "--max-concurrent", "1"]));
    model.wait_until(|requests| requests.len() == 4);
    running.signal(nix::sys::signal::Signal::SIGKILL);
    running.finish();
    judge(&workspace, &[]).exits(0).prints("2 model calls");
}

#[test]
fn only_webjudge_judges_an_attempt_that_ran_out_of_steps() {
    let model = FakeModel::start(webjudge);
    let workspace = traced_run(&model, 3);
    let mut result = workspace.result("a");
    (result["answer"], result["finish_reason"]) = ("".into(), "max_steps".into());
    workspace.write("output/a/result.json", result.to_string());
    judge(&workspace, &["--method", "screenshots"]).exits(0).prints("(0/1)");
    assert!(model.requests().is_empty());
    judge(&workspace, &[]).exits(0).prints("(1/1)");
    assert!(model.requests().last().unwrap().text().contains("No filter is needed"));
    workspace.run(&["report"]).exits(0).prints("100.0");
}
