//! `webforge judge` on folders that the tests write, so that each state of a run is exact.

mod after_eval;
mod changes;
mod export;
mod faults;
mod folders;
mod rules;
mod scoring;
mod screenshots;
mod settings;

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::support::{FakeModel, Finished, Reply, Request, Workspace};

const CODE: &str = "ORD-7K2Q";

/// A task as an invocation records it.
fn task(id: &str, truth: impl Into<Value>, answer_type: &str) -> Value {
    json!({
        "id": id, "prompt": format!("Do task <{id}>."), "url": "/index.html", "ground_truth": truth.into(),
        "metadata": {"answer_type": answer_type, "level": 1, "domain": "domain_1"}, "row_hash": "",
    })
}

/// Records an `eval` command that selected these tasks.
fn invoke(workspace: &Workspace, name: &str, repeats: u32, tasks: &[Value]) {
    workspace
        .write("output/run.json", json!({"format_version": 1, "settings": {}, "prompts": {}}).to_string());
    let invocation = json!({
        "started": "2026-01-01T00:00:00Z", "webforge_version": "0.1.0", "repeats": repeats, "spending": {},
        "adaptations": [], "tasks": tasks,
    });
    workspace.write(&format!("output/_invocations/{name}.json"), invocation.to_string());
}

fn finish(workspace: &Workspace, folder: &str, answer: &str) {
    let result = json!({"answer": answer, "success": true, "finish_reason": "terminated"});
    workspace.write(&format!("output/{folder}/result.json"), result.to_string());
}

/// A run of tasks `t0`, `t1`, … whose answers no rule can decide, with `model` as its judge.
fn open_answers(model: &FakeModel, count: usize) -> Workspace {
    let workspace = judged_by(model);
    let tasks: Vec<Value> = (0..count).map(|n| task(&format!("t{n}"), "Paris", "direct_answer")).collect();
    invoke(&workspace, "first", 1, &tasks);
    (0..count).for_each(|n| finish(&workspace, &format!("t{n}"), "It is Paris."));
    workspace
}

fn judged_by(model: &FakeModel) -> Workspace {
    let workspace = Workspace::new();
    let agent = json!({"llm_retry_count": 0, "llm_retry_wait_seconds": 0.01});
    workspace.configure(json!({"judge_llm": model.section(), "agent": agent}));
    workspace
}

fn verdict(correct: bool) -> Reply {
    Reply::text(&json!({"correct": correct, "reason": "Compared."}).to_string())
}

fn is_about(request: &Request, id: &str) -> bool {
    request.text().contains(&format!("<{id}>"))
}

fn judge(workspace: &Workspace, flags: &[&str]) -> Finished {
    workspace.run(&[&["judge", "--save-csv", "verdicts.csv"], flags].concat())
}

/// A column of the last CSV.
fn column(workspace: &Workspace, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_path(workspace.path("verdicts.csv")).unwrap();
    reader.deserialize().map(|row: Result<HashMap<String, String>, _>| row.unwrap()[name].clone()).collect()
}

/// A result as the Python harness writes it, with `extra` keys.
fn python_result(workspace: &Workspace, id: &str, answer: impl Into<Value>, extra: Value) {
    let mut result = json!({
        "task_prompt": format!("Do task <{id}>."), "ground_truth": "Paris", "success": true,
        "answer": answer.into(), "steps": [{"step": 1, "action": {"action": "wait"}}], "llm_turns": 2,
    });
    result.as_object_mut().unwrap().extend(extra.as_object().unwrap().clone());
    workspace.write(&format!("output/{id}/result.json"), format!("{result:#}"));
}

const ANSWER: &str = "f[x] = [1, 2]\nand [3] too";

/// A PNG whose width tells which screenshot it is.
fn screenshot(number: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, number, 1).write_header().unwrap();
    writer.write_image_data(&vec![0; number as usize]).unwrap();
    writer.finish().unwrap();
    bytes
}

/// Our own run of one Online-Mind2Web task, with a screenshot and a click in each turn.
fn traced_run(model: &FakeModel, turns: u32) -> Workspace {
    let workspace = judged_by(model);
    let mut row = task("a", Value::Null, "");
    row["benchmark"] = "online-mind2web".into();
    invoke(&workspace, "first", 1, &[row]);
    finish(&workspace, "a", ANSWER);
    let mut trace = String::new();
    for turn in 1..=turns {
        workspace.write(&format!("output/a/trace/{turn}.png"), screenshot(turn));
        let seen = json!({
            "type": "observation", "turn": turn, "start_ms": turn, "duration_ms": 0, "url": "", "title": "",
            "text": "", "screenshot": format!("{turn}.png"), "area": {"width": turn, "height": 1},
        });
        let acted = json!({
            "type": "action", "turn": turn, "start_ms": turn, "duration_ms": 0, "ok": true, "result": "",
            "action": {"action": "click_element", "index": turn}, "element": format!("[{turn}]<a>Page {turn}"),
        });
        trace += &format!("{seen}\n{acted}\n");
    }
    workspace.write("output/a/trace/trace.jsonl", trace);
    workspace
}
