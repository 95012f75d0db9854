//! For tests of whose fault it is: a model that clicks once, and what is stored of an attempt that failed.

use serde_json::json;

use crate::support::{Reply, Request, Workspace, act, terminate};

/// Clicks the first element, then answers with all that it was shown.
pub fn click_and_tell(request: &Request) -> Reply {
    match request.turn() {
        0 => act(json!({"action": "click_element", "index": 1})),
        _ => terminate(&(request.results().concat() + &request.page())),
    }
}

#[track_caller]
pub fn assert_answer(workspace: &Workspace, id: &str, words: &str) {
    let answer = workspace.result(id)["answer"].to_string();
    assert!(answer.contains(words), "{id}: {answer}");
}

#[track_caller]
pub fn assert_error(workspace: &Workspace, id: &str, cause: &str, words: &[&str]) {
    assert!(!workspace.exists(&format!("output/{id}/result.json")), "{id}: {}", workspace.result(id));
    let error = workspace.json(&format!("output/{id}/error.json"));
    assert_eq!(error["cause"], cause, "{error}");
    assert!(words.iter().all(|it| error["message"].as_str().unwrap().contains(it)), "{error}");
}
