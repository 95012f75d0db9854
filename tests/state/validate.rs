//! `validate`, and the oracle, on tasks that have code.

use super::*;

fn validated(workspace: &Workspace) -> Value {
    let flags = ["--task-file", "tasks.jsonl", "--website-dir", "websites", "--format", "json", TRUST];
    let report: Value =
        serde_json::from_str(&workspace.run(&[&["validate"], &flags[..]].concat()).stdout).unwrap();
    let tasks = report["tasks"].as_array().unwrap().iter();
    let findings = |task: &Value| {
        Vec::from_iter(task["findings"].as_array().unwrap().iter().map(|it| it["message"].clone()))
    };
    tasks.map(|task| (task["id"].as_str().unwrap(), json!([task["standing"], findings(task)]))).collect()
}

fn add_solved(workspace: &Workspace, id: &str, keys: Value) {
    add_task(workspace, id, keys);
    let steps = json!([{"do": "click", "label": "Add", "decisive": true}, {"do": "click", "label": "Add"}]);
    workspace.write(&format!("solutions/{id}.json"), json!({"version": 1, "steps": steps}).to_string());
}

#[test]
fn a_check_must_fail_doing_nothing_and_pass_the_solution() {
    let workspace = Workspace::new();
    let twice = page("return count === 2");
    let server = json!({"command": ["python3", "-m", "http.server", "--bind", "127.0.0.1", "{port}"]});
    add_solved(&workspace, "sound", json!({"check": twice, "done": twice}));
    add_solved(&workspace, "served", json!({"check": twice, "server": server, "url": "/websites/served/"}));
    add_task(&workspace, "unsolved", json!({"check": twice}));
    add_task(&workspace, "free", json!({"check": page("return count < 5")}));
    add_task(&workspace, "over", json!({"check": twice, "done": page("return true")}));
    add_task(&workspace, "throws", json!({"check": page("return missing")}));
    add_solved(
        &workspace,
        "short",
        json!({"check": page("return {correct: count === 3, reason: 'Too few.'}")}),
    );
    add_solved(&workspace, "lenient", json!({"check": page("return count > 0")}));

    let found = validated(&workspace);
    assert_eq!([&found["sound"], &found["served"]], [&json!(["sound", []]); 2]);
    assert_eq!(found["unsolved"][0], "unproven");
    for (id, words) in [
        ("free", "it passes when nothing is done"),
        ("over", "true before anything is done"),
        ("throws", "check threw ReferenceError"),
        ("short", "does not pass the check: Too few."),
        ("lenient", "marked as decisive"),
    ] {
        assert!(
            found[id][0] == "unsound" && found[id][1][0].as_str().unwrap().contains(words),
            "{id}: {}",
            found[id]
        );
    }

    workspace
        .eval(&["--agent", "oracle", "--task-id", "sound", "--task-id", "served", TRUST])
        .exits(0)
        .prints("1 done");
    assert_eq!(reported(&workspace)["counts"]["correct"], 2);
}
