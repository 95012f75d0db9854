//! A data set that was forged in format version 1. The fixture never changes.

use serde_json::json;

use crate::support::{FakeModel, Reply, Workspace};

const SAME_ORDER: [&str; 7] = ["forge", "--domain", "Info Retrieval", "--level", "1", "--out", "fresh"];
const RECORD: &str = "fresh/_forge/db8af463f65405c7/candidate.json";

#[test]
fn version_1_continues_from_its_saved_steps_and_runs() {
    let model = FakeModel::start(|_| Reply::error(401, "invalid_api_key", "Nothing is left to ask."));
    let workspace = Workspace::with_model(&model);
    workspace.copy_in("tests/fixtures/forged-1", "fresh");
    workspace.run(&SAME_ORDER).exits(0).prints("accepted (8,585 tokens)");

    let data_set = ["--task-file", "fresh/tasks.jsonl", "--website-dir", "fresh/websites"];
    workspace.run(&[&["eval", "--agent", "oracle"], &data_set[..]].concat()).exits(0);
    workspace.run(&["judge"]).exits(0).prints("100.0%");

    // As if it had been interrupted just before the task was added.
    let (row, mut record) = (workspace.json("fresh/tasks.jsonl"), workspace.json(RECORD));
    record["outcome"] = json!(null);
    workspace.write(RECORD, record.to_string());
    workspace.write("fresh/tasks.jsonl", "");
    workspace.run(&SAME_ORDER).exits(0);
    assert_eq!(workspace.json("fresh/tasks.jsonl"), row);
}

#[test]
fn a_newer_version_is_refused() {
    let workspace = Workspace::new();
    workspace.write("fresh/forge.json", r#"{"format_version": 2, "seed": ""}"#);
    workspace.run(&SAME_ORDER).exits(2).logs("a newer webforge wrote it");
}
