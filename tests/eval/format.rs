//! Folders that earlier releases stored. A fixture is never made anew: a new format gets another.

use serde_json::json;

use super::invocations;
use crate::support::{FakeModel, Workspace, terminate};

fn format_1() -> Workspace {
    let workspace = Workspace::new();
    workspace.copy_in("tests/fixtures/format-1", ".");
    workspace
}

#[test]
fn a_folder_of_format_version_1_opens_whole() {
    let workspace = format_1();

    // The report first, which has only the stored verdicts to go by.
    let report = workspace.run(&["report", "output", "--bundle", "bundle"]).prints("50.0");
    let judged = workspace.run(&["judge", "--save-csv", "rows.csv"]).exits(3);
    for run in [report, judged] {
        assert!(!run.stderr.contains("damaged") && !run.stderr.contains("error:"), "{}", run.stderr);
    }

    let mut table = csv::Reader::from_path(workspace.path("rows.csv")).unwrap();
    let rows: Vec<_> = table
        .deserialize()
        .map(|row: csv::Result<std::collections::HashMap<String, String>>| {
            let row = row.unwrap();
            ["task_id", "attempt", "status", "finish_reason", "level"].map(|key| row[key].as_str()).join("|")
        })
        .collect();
    let expected = [
        "buy|1|correct|terminated|1",
        "buy|2|correct|terminated|1",
        "Browse 2|1|wrong|max_steps|2",
        "broken|1|error||3",
    ];
    assert_eq!(rows, expected);

    let entries = walkdir::WalkDir::new(workspace.path("bundle")).into_iter().flatten();
    let files: Vec<_> = entries.filter_map(|entry| std::fs::read(entry.path()).ok()).collect();
    assert!(files.contains(&std::fs::read(workspace.path("output/buy/trace/002.jpg")).unwrap()));
    let viewer = String::from_utf8_lossy(&files.concat()).into_owned();
    for traced in ["Order ORD-4711", "Let me think.", "the reply is empty", "The code comes after buying."] {
        assert!(viewer.contains(traced), "the viewer lacks {traced:?}");
    }
}

#[test]
fn a_run_resumes_that_recorded_the_prompts_of_an_earlier_release() {
    let model = FakeModel::start(|_| terminate("x"));
    let workspace = Workspace::with_model(&model);
    workspace.add_task("a", "x", "");
    workspace.configure(json!({"agent": {"max_steps": 1}}));
    for (agent, extra_actions, prompt, hash) in [
        ("full", false, "tools", "fc84fb96e47fcc7258843fa0052c9d2eac7a2c710535c6797b7d7e8ea280c27e"),
        ("full", true, "tools", "a54d8099943c98d7ec4c300810a884e0a80a66760721b054b5c6f0c9f42c6107"),
        ("simple", false, "tools", "5a4950971d26de0542479da37a8881fae2144b6bf279234360f0b99aa1dbab7d"),
        ("simple", false, "tools", "70ca2afebe8bc04de6fe37fb4ae4fb4878354cc761b18b81c492fc1b4aa4e4be"),
        ("simple", true, "tools", "da58bb0511270976f8f307d2beeab1b8ebb62986872695a9a9b3b351f254393b"),
        (
            "webvoyager",
            false,
            "webvoyager",
            "12da47e276c37d6163fb7ed1b4e81f2bbdc1f48f6c1374a89095bb0fad5ca28c",
        ),
        ("navidom", false, "navidom_act", "d2f3214bff4d65daae25d779cfd0c821a7ca2444ee683f7ad2dadc9e06ba6424"),
    ] {
        workspace.configure(json!({"agent": {"type": agent, "extra_actions": extra_actions}}));
        workspace.eval(&["--output-dir", hash]).exits(0);
        let name = format!("{hash}/run.json");
        let mut record = workspace.json(&name);
        record["prompts"][prompt] = hash.into();
        workspace.write(&name, record.to_string());
        workspace.eval(&["--output-dir", hash, "--dry-run", "--no-browser"]).exits(0);
    }
}

#[test]
fn a_folder_of_format_version_1_resumes() {
    let model = FakeModel::start(|_| terminate("Shop"));
    let workspace = format_1();
    let server = format!("llm.base_url={}", model.url);
    workspace.write("reworded/agent.md", "Do this: {{ task }}");
    let reworded = workspace.eval(&["--set", &server, "--set", "agent.prompt_dir=reworded"]).exits(2);
    assert!(!reworded.logs("the prompt `agent` has changed").stderr.contains("`tools`"));

    workspace.eval(&["--set", &server, "--set", "pipeline.max_total_tokens=1"]).exits(3).prints("1080 spent");
    workspace.eval(&["--set", &server]).exits(0).prints("Finished 3 of 3");
    let [request] = &model.requests()[..] else { panic!("only the failed attempt is due") };
    assert!(request.text().contains("Name the shop."));
    let sampling = json!([request.body["temperature"], request.body["max_tokens"]]);
    assert_eq!(sampling, json!([null, null]), "the run began without them");
    assert_eq!(workspace.result("broken")["webforge_version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(workspace.result("broken")["restarts"], 1);
    assert_eq!(invocations(&workspace).len(), 4);
    workspace.run(&["judge"]).exits(0).prints("66.7% (mean over 3 tasks)");
}
