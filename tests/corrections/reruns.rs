use std::fs;

use serde_json::json;

use super::{Study, code};
use crate::support::{FakeModel, Reply};

const WRONG: [&str; 2] = ["--rerun", "wrong"];

fn delete(study: &Study, name: &str) {
    let path = study.workspace.path(&format!("output/{name}"));
    if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }.unwrap();
}

#[test]
fn rerunning_the_wrong_attempts_keeps_them_and_the_headline() {
    let study = Study::judged();
    let kept = ["result.json", "verdicts.json", "trace/trace.jsonl"];
    let first = kept.map(|name| study.workspace.read(&format!("output/b/{name}")));
    study.learns("b");
    study.workspace.add_task("new", "Paris", "A task that the run does not have.");
    study.eval(&WRONG).exits(0).prints("Finished 3 of 3 attempts");
    let stored = |name: &str| study.workspace.read(&format!("output/_history/b~1~0/{name}"));
    assert_eq!(kept.map(|name| stored(&name.replace("result", "kept"))), first);
    let latest = study.workspace.result("b");
    assert_eq!(
        (&latest["answer"], &latest["rerun"]),
        (&json!(code("b")), &json!({"number": 1, "reason": "wrong"}))
    );

    study
        .judge(&[])
        .exits(0)
        .prints("Accuracy: 25.0% (1/4)")
        .prints("3 wrong attempts were rerun (b, c, d). The score counts the first results.")
        .prints("The best of two would give 50.0%.");
    assert_eq!(study.accuracies(), (25.0, Some(50.0)));
    study.eval(&WRONG).exits(0).prints("No attempt is left to rerun");
    assert_eq!(study.calls(), 7);

    study.label("task_id,rerun,correct\nc,1,true\nd,,true\n").exits(0);
    assert_eq!(study.accuracies(), (50.0, Some(100.0)));
}

#[test]
fn a_rerun_that_fails_is_finished_later_and_changes_no_headline_meanwhile() {
    let study = Study::new(&["a"], &[]);
    study.eval(&["--repeats", "2"]).exits(0);
    let down = FakeModel::start(|_| Reply::error(500, "server_error", "Down."));
    study.eval(&[&WRONG[..], &["--set", &format!("llm.base_url={}", down.url)]].concat()).exits(3);
    study.judge(&[]).exits(0).prints("Accuracy: 0.0% (0/2)").prints("would give 0.0% to 100.0%");
    study.learns("a");
    study.eval(&WRONG).exits(0);
    study.judge(&[]).exits(0);
    assert_eq!((study.accuracies(), study.calls()), ((0.0, Some(100.0)), 4));
}

#[test]
fn deleting_a_result_or_its_folder_is_a_rerun() {
    let study = Study::judged();
    study.label("task_id,correct\na,false\nd,true\n").exits(0);
    let first_trace = study.workspace.read("output/b/trace/trace.jsonl");
    ["a", "b/result.json", "c"].iter().for_each(|name| delete(&study, name));
    study.judge(&[]).exits(0).prints("Accuracy: 25.0% (1/4)").prints("3 results were deleted");

    ["b", "c"].iter().for_each(|id| study.learns(id));
    study.eval(&[]).exits(0);
    assert_eq!(study.workspace.result("c")["answer"], code("c"));
    assert_eq!(study.workspace.read("output/_history/b~1~0/trace/trace.jsonl"), first_trace);
    study.judge(&[]).exits(0).prints("which is a rerun (a, b, c). The score counts the first results.");
    assert_eq!(study.accuracies(), (25.0, Some(100.0)));

    delete(&study, "b");
    study.eval(&[]).exits(0);
    study.judge(&[]).exits(0).prints("Accuracy: 25.0% (1/4)").prints("The best of 3 would give 100.0%.");

    delete(&study, "_history");
    study
        .judge(&[])
        .exits(3)
        .prints("Accuracy: 25.0% to 100.0%")
        .prints("the result that counts was deleted");
}

#[test]
fn a_deleted_result_of_which_there_is_no_copy_counts_by_its_verdict() {
    let study = Study::judged();
    ["_history", "b/result.json"].iter().for_each(|name| delete(&study, name));
    study.learns("b");
    study.eval(&[]).exits(0);
    study.judge(&[]).exits(0).prints("1 result was deleted");
    assert_eq!(study.accuracies(), (25.0, Some(50.0)));
}

#[test]
fn a_result_that_came_without_a_copy_gets_one_from_judge_or_eval() {
    let study = Study::new(&["a", "Map--3"], &[]);
    let theirs = json!({"task_prompt": "Do task <Map--3>.", "ground_truth": code("Map--3"), "answer": "", "steps": [{}]});
    study.workspace.write("output/Map--3/result.json", theirs.to_string());
    study.judge(&[]).exits(0).prints("Accuracy: 0.0% (0/1)");
    delete(&study, "Map--3");
    study.learns("Map--3");
    study.eval(&[]).exits(0);
    study.judge(&[]).exits(0);
    assert_eq!(study.accuracies(), (0.0, Some(50.0)));

    let study = Study::judged();
    delete(&study, "_history");
    study.eval(&[]).exits(0);
    delete(&study, "b");
    study.judge(&[]).exits(0).prints("Accuracy: 25.0% (1/4)").prints("1 result was deleted");
}

#[test]
fn deleted_results_still_bind_the_run_and_deleted_tasks_are_noticed() {
    let study = Study::new(&["a", "b"], &["a"]);
    study.eval(&["--task-id", "b"]).exits(0);
    delete(&study, "b");
    study.eval(&["--set", "llm.model=better"]).exits(2).logs("llm.model was \"fake\"");
    delete(&study, "_invocations");
    study.eval(&["--task-id", "a"]).exits(0);
    study
        .judge(&[])
        .exits(0)
        .logs("_history holds results that are not counted, as files of the run were deleted: b~1~0");
}

#[test]
fn an_edited_answer_is_noticed() {
    let study = Study::judged();
    let edited = study.workspace.read("output/b/result.json").replace("No idea.", &code("b"));
    study.workspace.write("output/b/result.json", edited);
    study.judge(&[]).exits(0).prints("Results edited after the run: b.");
    assert_eq!(study.figures()["corrections"]["edited"], json!(["b"]));
}

#[test]
fn a_timeout_is_rerun_once_for_each_limit_and_its_new_result_counts() {
    let study = Study::new(&["a", "b"], &["a"]);
    let eval = |seconds: &str, flags: &[&str]| {
        study.eval(&[&["--set", &format!("agent.task_timeout_seconds={seconds}")], flags].concat())
    };
    let (rerun, no_time) = (["--rerun", "timeout"], "0.002");
    eval(no_time, &[]).exits(0).prints("2 timeout");
    eval("200", &[]).exits(2).logs("agent.task_timeout_seconds was");
    eval("200", &WRONG).exits(2).logs("agent.task_timeout_seconds was");
    eval("0.001", &rerun).exits(2).logs("agent.task_timeout_seconds was");
    eval(no_time, &rerun).exits(0).prints("2 timeout");
    eval(no_time, &rerun).exits(0).prints("No attempt is left to rerun");

    study.label("task_id,correct\na,false\n").exits(0);
    eval("200", &rerun).exits(0).prints("2 terminated");
    study.judge(&["--labels", "labels.csv"]).exits(2).logs("was rerun after it was labelled");
    study
        .judge(&[])
        .exits(0)
        .prints("2 attempts were rerun after a timeout (a, b). The score counts the new results.")
        .prints("The time limit was raised from 0.002 s to 200 s for 2 attempts.");
    assert_eq!(study.accuracies(), (50.0, None));
    eval("200", &[]).exits(0).prints("Finished 2 of 2");
    eval("300", &[]).exits(2);

    delete(&study, "b");
    eval("300", &rerun).exits(0).prints("No attempt is left to rerun");
    study.judge(&[]).exits(0).prints("to 200 s for 2 attempts.");
}

#[test]
fn only_a_judged_run_has_wrong_attempts_to_rerun() {
    let study = Study::new(&[], &[]);
    study.workspace.add_task("a", "Paris", "No rule decides this task.");
    study.eval(&WRONG).exits(2).logs("there is no folder output");
    study.eval(&[]).exits(0);
    study.eval(&WRONG).exits(2).logs("cannot tell whether 1 unjudged attempt is wrong");

    let judge = FakeModel::start(|_| Reply::text(r#"{"correct": false, "reason": "Compared."}"#));
    study.workspace.configure(json!({"judge_llm": judge.section()}));
    study.judge(&[]).exits(0);
    study.eval(&WRONG).exits(0);
    study.judge(&[]).exits(0).prints("The best of two would give 0.0%.");
    assert_eq!(judge.requests().len(), 2);
}
