//! `webforge demo`.

use serde_json::json;

use crate::support::{FakeModel, Workspace, terminate};

const COFFEE: &str = "1c7f4e9a2b6d8053";
const FERRIES: &str = "4d03c8a7915be26f";

#[test]
fn in_an_empty_folder_the_oracle_solves_all_nine() {
    let workspace = Workspace::new();
    // Only a file that --config names is read.
    workspace.write("config.yaml", "llm: [not valid");
    workspace.run(&["demo"]).exits(0).prints("Accuracy: 100.0% (9/9)").prints("No model took part");

    let result = workspace.json(&format!("demo-output/{FERRIES}/result.json"));
    assert_eq!((&result["answer"], &result["judge_correct"]), (&json!("16:50"), &json!(true)));
    let trace = workspace.read(&format!("demo-output/{COFFEE}/trace/trace.jsonl"));
    assert!(trace.contains(r#"click \"Sidama Bensa\""#), "the notes name what was clicked");

    let again = workspace.run(&["demo"]).exits(0).prints("Accuracy: 100.0% (9/9)");
    assert!(again.stdout.trim_end().ends_with("demo-output/report.html"), "{}", again.stdout);
    assert!(workspace.exists("demo-output/report.html"));
}

#[test]
fn with_a_config_the_model_runs_into_a_folder_of_its_own() {
    let model = FakeModel::start(|_| terminate("16:50"));
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({"llm": {"model": "acme/small:1.5"}}));
    let run =
        workspace.run(&["demo", "--config", "config.yaml", "--task-id", FERRIES]).exits(0).prints("(1/1)");

    assert!(!run.stdout.contains("No model took part"), "{}", run.stdout);
    assert!(model.requests()[0].page().contains("Three islands"));
    assert!(workspace.exists(&format!("demo-output-acme-small-1.5/{FERRIES}/result.json")));
    assert!(!workspace.exists("demo-output"));
}

#[test]
fn a_config_without_a_model_never_falls_back_to_the_oracle() {
    let workspace = Workspace::new();
    workspace.configure(json!({"agent": {"max_steps": 5}}));
    workspace.run(&["demo", "--config", "config.yaml"]).exits(2).logs("no model is set");
}
