//! The figures of one run.

use serde_json::json;

use super::runs::RunFolder;
use super::{assert_line, figures, report};
use crate::support::{FakeModel, Reply, Workspace};

#[test]
fn the_papers_counts_give_its_first_row() {
    let workspace = Workspace::new();
    let mut run = RunFolder::new(&workspace, "output", "ours");
    for (level, correct, total) in [(1, 260, 301), (2, 279, 340), (3, 170, 293)] {
        for n in 0..total {
            let metadata = json!({"level": level, "domain": format!("domain_{}", n % 7 + 1)});
            run.task(&format!("t{level}-{n}"), metadata, if n < correct { "c" } else { "w" });
        }
    }
    run.save();

    let done = report(&workspace, &["output", "--published"]).exits(0);
    assert_line(&done.stdout, "ours 86.4 82.1 58.0 75.9");
    assert_line(&done.stdout, "260/301 279/340 170/293 709/934");
    assert_line(&done.stdout, "[82.0, 89.8] [77.6, 85.8] [52.3, 63.5] [73.1, 78.5]");
    assert_line(&done.stdout, "Gemini-3-Pro (screenshot+dom) † 86.4 82.1 58.0 75.9");
    assert_line(&done.stdout, "Gemini-3-Flash (dom) † 54.8 45.6 52.7 43.8 55.0 51.8");
    let done = done.prints("arXiv 2604.10988").prints("another harness").prints("D6 Tool Usage");
    assert!(!done.stdout.contains("Warning"), "{}", done.stdout);

    report(&workspace, &["output", "--published", "--filter", "level=3", "--limit", "10"])
        .exits(0)
        .prints("a subset, 10 of the run's 934 tasks")
        .prints("not the full 934 tasks");
}

#[test]
fn a_warning_is_given_once_and_logged_where_the_output_is_for_a_program() {
    let workspace = Workspace::new();
    RunFolder::new(&workspace, "output", "m").with_tasks("c u");
    let done = report(&workspace, &[]).exits(0);
    assert_eq!((done.stdout + &done.stderr).matches("accuracy is a range").count(), 1);
    report(&workspace, &["--format", "csv"]).exits(0).logs("accuracy is a range");
}

#[test]
fn unresolved_attempts_are_a_range_that_the_interval_spans() {
    let workspace = Workspace::new();
    RunFolder::new(&workspace, "output", "m").with_tasks("c c c c c w s e u m");

    let done = report(&workspace, &[]).exits(0).prints("1 error, 1 unjudged, 1 missing");
    // The low end is that of 5/10, and the high end that of 8/10.
    assert_line(&done.stdout, "50.0–80.0 (5–8/10) [23.7, 94.3]");
    let run = &figures(&workspace, &[])["runs"][0];
    assert_eq!(
        run["finish_reasons"],
        json!({"max_steps": 1, "missing": 1, "provider error": 1, "terminated": 7})
    );

    report(&workspace, &["--errors", "wrong"])
        .exits(0)
        .prints("50.0–70.0")
        .prints("1 error counted as wrong");
}

#[test]
fn none_and_all_correct_have_intervals() {
    let workspace = Workspace::new();
    RunFolder::new(&workspace, "none", "none").with_tasks(&"w ".repeat(10));
    RunFolder::new(&workspace, "all", "all").with_tasks(&"c ".repeat(10));
    let runs = &figures(&workspace, &["none", "all"])["runs"];
    assert_eq!(runs[0]["overall"]["accuracy"]["interval"], json!([0.0, 27.8]));
    assert_eq!(runs[1]["overall"]["accuracy"]["interval"], json!([72.2, 100.0]));
    assert_eq!(runs[0]["spending"]["cost_per_solved"], json!(null));
}

#[test]
fn repeats_are_clustered_and_pass_at_k_leaves_unresolved_tasks_out() {
    let workspace = Workspace::new();
    let resolved = "ccc cwc www wwc ccc ccc www wcc";
    RunFolder::new(&workspace, "whole", "m").with_tasks(resolved);
    RunFolder::new(&workspace, "open", "m").with_tasks(&format!("{resolved} cce"));

    report(&workspace, &["whole"]).exits(0).prints("58.3 (14/24) [30.6, 81.6]").prints("clustered by task");
    let repeats = &figures(&workspace, &["open"])["runs"][0]["repeats"];
    assert_eq!(["1", "2", "3"].map(|k| repeats["pass_at"][k]["percent"].clone()), [58.3, 70.8, 75.0]);
    assert_eq!(repeats["solved_every_time"]["percent"], 37.5);
    assert_eq!([&repeats["resolved_tasks"], &repeats["left_out_tasks"]], [8, 1]);
}

#[test]
fn with_uneven_repeats_every_task_weighs_the_same() {
    let workspace = Workspace::new();
    RunFolder::new(&workspace, "whole", "whole").with_tasks("ccc w");
    RunFolder::new(&workspace, "open", "open").with_tasks("ccee w");

    let all = figures(&workspace, &["whole", "whole", "--by", "level"]);
    let run = &all["runs"][0];
    // The interval is that of 1/2.
    let half = json!({
        "percent": 50.0, "percent_high": 50.0, "correct": null, "unresolved": 0, "total": 2, "interval": [9.5, 90.5],
    });
    for group in [&run["overall"], &run["levels"]["1"], &run["by"]["level"]["1"]] {
        assert_eq!(group["accuracy"], half);
    }
    assert_eq!(all["comparisons"][0]["paired"]["first_percent"], 50.0);
    report(&workspace, &["open", "--format", "markdown"]).exits(0).prints("25.0–50.0 (n=2)");
}

#[test]
fn effort_dimensions_and_any_key_are_broken_down() {
    let workspace = Workspace::new();
    let mut run = RunFolder::new(&workspace, "output", "m");
    let long = json!({
        "llm_turns": 9, "elapsed_time_seconds": 40.0,
        "usage": {"prompt_tokens": 12_000, "completion_tokens": 500, "cost": 2.0},
    });
    run.task("a", json!({"level": 1, "Jump Depth": "1", "tags": ["x", "y"], "site": {"lang": "de"}}), "c");
    run.task_with("b", json!({"level": 1, "dimensions": {"jump_depth": 3}, "tags": ["y"]}), "w", long);
    run.task("c", json!({"level": 2, "jump_depth": 3}), "c");
    run.task("d", json!({"level": 2}), "e");
    run.save();

    let by = ["--by", "tags", "--by", "site.lang", "--by", "finish_reason", "--format", "markdown"];
    let out = report(&workspace, &by).exits(0).stdout.replace(['|', '\\'], "");
    assert_line(&out, "m 6.5 4.0 5.7 3.0 3.0 3.0 7,000 2,000 5,333 300 100 233");
    assert_line(&out, "m 100.0 (1/1) [20.7, 100.0] – 50.0 (1/2) [9.5, 90.5]");
    assert_line(&out, "m 20.0 s 10.0 s 60.0 s $1.00 $3.00 $1.50 $9.00");
    for row in ["m y 50.0 (1/2)", "m de 100.0 (1/1)", "m (none) 50.0–100.0", "m terminated 66.7 (2/3)"] {
        assert_line(&out, row);
    }
    report(&workspace, &["--by", "levle"]).exits(2).logs("the nearest is `level`");
}

#[test]
fn a_cost_that_is_partly_unknown_is_not_given() {
    let workspace = Workspace::new();
    let mut run = RunFolder::new(&workspace, "output", "m");
    run.task("a", json!({}), "c");
    run.task_with("b", json!({}), "c", json!({"usage": {"prompt_tokens": 5}}));
    run.save();
    assert_eq!(figures(&workspace, &[])["runs"][0]["spending"]["total_cost"], json!(null));
    report(&workspace, &[]).exits(0).prints("llm.price");
}

#[test]
fn usage_is_added_up_by_role_and_by_model() {
    let workspace = Workspace::new();
    let used = |role: &str, model: &str, tokens: u32| {
        let usage = json!({"prompt_tokens": tokens, "completion_tokens": 10, "cost": 0.25});
        json!({"role": role, "model": model, "calls": 2, "seconds": 3.0, "usage": usage})
    };
    let mut run = RunFolder::new(&workspace, "output", "m");
    let both = [used("plan", "large", 100), used("act", "large", 200), used("check", "small", 50)];
    run.task_with("a", json!({}), "c", json!({"usage_by_role": both}));
    run.task_with("b", json!({}), "c", json!({"usage_by_role": [used("plan", "large", 300)]}));
    run.save();
    let out = report(&workspace, &[]).exits(0).stdout;
    assert_line(&out, "m plan large 2.0 200 0 10 3.0 s $0.2500");
    assert_line(&out, "m check small 1.0 25 0 5 1.5 s $0.1250");
    assert_line(&out, "m large 3.0 300 0 15 4.5 s $0.3750");
}

#[test]
fn the_latest_verdict_counts_unless_a_method_is_named() {
    let model = FakeModel::start(|request| {
        Reply::text(&json!({"correct": !request.text().contains("<b>"), "reason": "Compared."}).to_string())
    });
    let workspace = Workspace::new();
    workspace.configure(json!({"judge_llm": model.section()}));
    let mut run = RunFolder::new(&workspace, "output", "m");
    for id in ["a", "b", "c", "d"] {
        run.task_with(id, json!({}), "u", json!({"answer": "Paris"}));
    }
    run.save();
    workspace.run(&["judge", "--method", "rules"]).exits(0);
    workspace.run(&["judge", "--method", "model"]).exits(0);
    let stored = workspace.read("output/b/result.json");

    let latest = report(&workspace, &[]).exits(0).prints("m    75.0 (3/4)");
    assert_line(&latest.stdout, "rules 75.0 (3/4) [30.1, 95.4] 0.00 0 1");
    report(&workspace, &["--method", "rules"]).exits(0).prints("100.0 (4/4)");
    report(&workspace, &["--method", "webjudge"])
        .exits(0)
        .prints("0.0–100.0")
        .prints("no verdict by `webjudge`");
    assert_eq!(workspace.read("output/b/result.json"), stored);
}

#[test]
fn the_python_harness_gets_its_levels_and_missing_tasks_from_the_task_file() {
    let workspace = Workspace::new();
    workspace.add_task("a", "Paris", "");
    workspace.add_task("b", "Paris", "");
    let result = json!({
        "task_prompt": "Do task <a>.", "ground_truth": "Paris", "answer": "Paris", "judge_correct": true,
        "llm_turns": 2, "stats": {"total_actions": 1, "token_usage": {"prompt_tokens": 10_114}},
    });
    workspace.write("theirs/a/result.json", result.to_string());

    let run = &figures(&workspace, &["theirs", "--task-file", "tasks.jsonl"])["runs"][0];
    assert_eq!([&run["counts"]["correct"], &run["counts"]["missing"]], [1, 1]);
    assert_eq!(run["levels"]["1"]["mean"]["prompt_tokens"], 10_114.0);
    report(&workspace, &["theirs", "--by", "level"]).exits(2).logs("--task-file");
}

#[test]
fn every_folder_that_is_no_run_is_named() {
    let workspace = Workspace::new();
    workspace.write("notes/todo.txt", "");
    report(&workspace, &["absent", "notes"]).exits(2).logs("no folder absent").logs("notes holds no run");
}

#[test]
fn solved_of_evaluated_stands_beside_its_coverage_and_the_range() {
    let workspace = Workspace::new();
    let mut run = RunFolder::new(&workspace, "output", "m");
    for (n, (level, attempt)) in
        [("easy", "c"), ("easy", "c"), ("easy", "w"), ("easy", "e"), ("hard", "u")].into_iter().enumerate()
    {
        run.task(&format!("t{n}"), json!({"level": level}), attempt);
    }
    run.save();
    let printed = report(&workspace, &[]).exits(0).stdout;
    assert_line(&printed, "easy 66.7 (2/3)");
    assert_line(&printed, "3/4 75.0");
    assert_line(&report(&workspace, &["--errors", "wrong"]).stdout, "3/4 75.0");
    let figures = figures(&workspace, &[]);
    let (hard, all) = (&figures["runs"][0]["levels"]["hard"]["evaluated"], &figures["runs"][0]["overall"]);
    assert_eq!(*hard, json!({"attempts": 0, "of": 1, "coverage": 0.0, "solved": null}));
    assert_eq!(
        [&all["evaluated"]["coverage"], &all["accuracy"]["percent"], &all["accuracy"]["percent_high"]],
        [60.0, 40.0, 80.0]
    );
}
