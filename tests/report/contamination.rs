//! The published seed against fresh ones, on runs of a model that has learnt the published answer or has not.

use serde_json::{Value, json};

use super::runs::RunFolder;
use super::{assert_line, figures, report};
use crate::support::{FakeModel, Workspace, terminate};

/// Seeds 0 and 2 share their answer.
const INSTANCE: &str = "const price = [12.5, 40, 12.5][seed];";

#[test]
fn a_model_that_recites_is_told_from_one_that_reads() {
    let model = FakeModel::start(|request| match request.text().contains("Price: 40") {
        true if request.body["model"] == "reader" => terminate("40"),
        true => terminate("12.50"),
        false => terminate("12.5"),
    });
    let workspace = Workspace::with_model(&model);
    workspace.add_row(json!({
        "id": "a",
        "setup": {"page": format!("{INSTANCE} document.body.append(`Price: ${{price}}`); return 'Name the price.'")},
        "check": {"page": format!("{INSTANCE} return Number(answer) === price")},
    }));
    workspace.add_page("a", "index.html", "");
    workspace.eval(&["--output-dir", "reciter", "--repeats", "3"]).exits(0);
    for seed in ["0", "1"] {
        let first_seed = format!("pipeline.seed={seed}");
        workspace.eval(&["--output-dir", seed, "--set", "llm.model=reader", "--set", &first_seed]).exits(0);
    }

    let done = report(&workspace, &["reciter", "--table", "contamination", "--format", "markdown"])
        .exits(0)
        .prints("Accuracy is 50.0 points lower on fresh seeds, which could be noise.")
        .prints("1 attempt gave the published answer on another seed, in a.");
    assert_line(&done.stdout, "| 1 | 100.0 | 50.0 | -50.0");

    let both = &figures(&workspace, &["reciter", "0", "1"])["contamination"];
    let counts = |agent: &Value| {
        json!([agent["paired"]["difference"], agent["recited_attempts"], agent["fresh_attempts"]])
    };
    assert_eq!([counts(&both[0]), counts(&both[1])], [json!([-50.0, 1, 2]), json!([0.0, 0, 1])]);
    assert_eq!(both[1]["runs"].as_array().unwrap().len(), 2);

    report(&workspace, &["reciter", "--published-seed", "1"])
        .exits(0)
        .prints("Accuracy is 100.0 points higher on fresh seeds")
        .prints("The published answer is unknown for 1 task.");
    assert_eq!(figures(&workspace, &["0"]).get("contamination"), None);
}

#[test]
fn only_a_wrong_answer_that_the_task_asked_for_is_a_recital() {
    let workspace = Workspace::new();
    // Each attempt has its answer and whether it passed, on seeds 0 and 1.
    let tasks = [
        ("spaced", "answer === f(seed)", None, [("Oak desk", true), (" oak  DESK", false)]),
        ("truth", "answer === f(seed)", Some("7"), [("6", false), ("7.0", false)]),
        ("empty", "answer === f(seed)", None, [("", true), ("", false)]),
        ("state", "saved === f(seed)", None, [("Done", true), ("Done", false)]),
        ("unseeded", "answer === 'x'", None, [("x", true), ("x", false)]),
    ];
    RunFolder::new(&workspace, "output", "m");
    let rows = tasks.map(|(id, check, truth, attempts)| {
        for (seed, (answer, correct)) in attempts.into_iter().enumerate() {
            let dir = if seed == 0 { id.into() } else { format!("{id}/attempt-2") };
            let check = json!({"reward": u8::from(correct), "correct": correct, "reason": ""});
            let result = json!({
                "answer": answer, "seed": seed, "attempt": seed + 1, "finish_reason": "terminated",
                "reward": check["reward"], "check": check,
            });
            workspace.write(&format!("output/{dir}/result.json"), result.to_string());
        }
        json!({
            "id": id, "prompt": "Do it.", "url": "/index.html", "ground_truth": truth, "metadata": {}, "row_hash": "",
            "code": {"check": {"page": format!("return {check}")}},
        })
    });
    let invocation = json!({
        "started": "2026-01-01T00:00:00Z", "webforge_version": "0.1.0", "repeats": 2, "spending": {},
        "adaptations": [], "tasks": rows,
    });
    workspace.write("output/_invocations/0.json", invocation.to_string());

    let agent = &figures(&workspace, &[])["contamination"][0];
    assert_eq!(agent["recited_tasks"], json!(["spaced", "truth"]));
    assert_eq!([&agent["tasks"], &agent["unknown_answer_tasks"]], [4, 2]);
    assert_eq!(agent["paired"]["test"], "exact McNemar");
    assert!((agent["paired"]["p_value"].as_f64().unwrap() - 0.25).abs() < 1e-12);
}

#[test]
fn a_published_seed_that_nothing_can_be_held_against_gets_a_warning() {
    let workspace = Workspace::new();
    RunFolder::new(&workspace, "output", "m").with_tasks("cw cc");
    let done =
        report(&workspace, &["--published-seed", "0"]).exits(0).prints("--published-seed has no effect");
    assert!(!done.stdout.contains("Contamination"), "{}", done.stdout);
}
