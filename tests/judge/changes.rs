//! What happens to verdicts when answers, truths and judges change.

use super::*;

#[test]
fn judging_again_costs_nothing_unless_something_changed() {
    let model = FakeModel::start(|_| verdict(true));
    let workspace = open_answers(&model, 1);
    let calls_after = |flags: &[&str]| {
        judge(&workspace, flags).exits(0);
        model.requests().len()
    };
    assert_eq!([calls_after(&[]), calls_after(&[]), calls_after(&["--force"])], [1, 1, 2]);
    finish(&workspace, "t0", "Paris, France");
    assert_eq!(calls_after(&[]), 3);
    assert_eq!([calls_after(&["--set", "judge_llm.model=other"]), calls_after(&[])], [4, 4]);
    workspace.add_task("t0", "Lutetia", "");
    assert_eq!(calls_after(&["--task-file", "tasks.jsonl"]), 5);
    assert!(model.requests()[4].text().contains("Lutetia"));
}

#[test]
fn a_corrected_truth_is_kept_with_the_run_and_adds_no_task() {
    let workspace = Workspace::new();
    invoke(&workspace, "first", 1, &[task("a", "ORD-0000", "operation_code")]);
    finish(&workspace, "a", CODE);
    judge(&workspace, &[]).exits(0).prints("(0/1)");
    workspace.add_task("a", CODE, "");
    workspace.add_task("never-selected", CODE, "");
    judge(&workspace, &["--task-file", "tasks.jsonl"]).exits(0).prints("(1/1)");
    judge(&workspace, &[]).exits(0).prints("(1/1)").prints("Ground truths given after the run");
    workspace
        .run(&["judge", "--task-file", "tasks.jsonl", "--save-csv", "./tasks.jsonl"])
        .exits(2)
        .logs("tasks.jsonl would be replaced");
}

#[test]
fn a_stale_verdict_counts_nowhere() {
    let workspace = Workspace::new();
    invoke(&workspace, "first", 1, &[task("a", "Paris", "direct_answer")]);
    finish(&workspace, "a", "Paris");
    judge(&workspace, &[]).exits(0);
    let mut result = workspace.result("a");
    result["answer"] = "Rome".into();
    workspace.write("output/a/result.json", result.to_string());
    judge(&workspace, &[]).exits(3);
    assert_eq!(workspace.result("a").get("judge_correct"), None);
}

#[test]
fn a_truth_that_is_edited_in_the_result_counts_and_is_named() {
    let workspace = Workspace::new();
    invoke(&workspace, "first", 1, &[task("a", CODE, "operation_code")]);
    finish(&workspace, "a", CODE);
    judge(&workspace, &[]).exits(0).prints("(1/1)");
    let mut result = workspace.result("a");
    result["ground_truth"] = "ORD-0000".into();
    workspace.write("output/a/result.json", result.to_string());
    judge(&workspace, &[]).exits(0).prints("(0/1)").logs("was changed after the run");
}

#[test]
fn going_back_to_an_earlier_truth_costs_nothing_and_leaves_no_correction() {
    let model = FakeModel::start(|request| verdict(!request.text().contains("Rome")));
    let workspace = open_answers(&model, 1);
    judge(&workspace, &[]).exits(0);
    for (truth, score, is_corrected) in [("Rome", "(0/1)", true), ("Paris", "(1/1)", false)] {
        workspace.write("tasks.jsonl", "");
        workspace.add_task("t0", truth, "");
        let judged = judge(&workspace, &["--task-file", "tasks.jsonl"]).exits(0).prints(score);
        assert_eq!(judged.stdout.contains("given after the run"), is_corrected);
    }
    assert_eq!(model.requests().len(), 2);
}

#[test]
fn our_own_mirror_is_never_taken_for_a_verdict() {
    let model = FakeModel::start(|_| verdict(true));
    let workspace = open_answers(&model, 1);
    judge(&workspace, &[]).exits(0);
    std::fs::remove_file(workspace.path("output/t0/verdicts.json")).unwrap();
    std::fs::remove_dir_all(workspace.path("output/_history")).unwrap();
    judge(&workspace, &[]).exits(0).prints("1 model call");
    workspace.write("output/t0/verdicts.json", "{");
    judge(&workspace, &[]).exits(0).prints("1 model call").logs("verdicts.json is damaged");
}

#[test]
fn the_python_harness_s_verdict_stands_only_until_one_of_ours_replaces_it() {
    let model = FakeModel::start(|_| verdict(false));
    let workspace = judged_by(&model);
    python_result(&workspace, "a", "In Paris", json!({"judge_correct": true, "judge_reason": "Same city."}));
    judge(&workspace, &[]).exits(0).prints("(1/1)");
    judge(&workspace, &["--force"]).exits(0).prints("(0/1)");
    judge(&workspace, &["--set", "judge_llm.model=other"]).exits(0).prints("(0/1)").prints("1 model call");
}

#[test]
fn another_judge_s_verdict_in_our_result_counts_until_there_are_verdicts_of_ours() {
    let model = FakeModel::start(|_| verdict(false));
    let workspace = open_answers(&model, 1);
    let pass_it = || {
        let mut result = workspace.result("t0");
        result["judge_correct"] = true.into();
        workspace.write("output/t0/result.json", result.to_string());
    };
    pass_it();
    judge(&workspace, &[]).exits(0).prints("(1/1)");
    judge(&workspace, &["--force"]).exits(0).prints("(0/1)");
    pass_it();
    judge(&workspace, &[]).exits(0).prints("(0/1)").logs("result.json does not count");
}

#[test]
fn the_report_that_judge_names_counts_what_judge_did() {
    let model = FakeModel::start(|request| verdict(is_about(request, "t0")));
    let workspace = open_answers(&model, 4);
    let judged = judge(&workspace, &["--method", "model", "--limit", "3"]).exits(0).prints("33.3%");
    let (_, command) = judged.stdout.rsplit_once("webforge ").unwrap();
    workspace.run(&command.split_whitespace().collect::<Vec<_>>()).exits(0).prints("33.3");
}

#[test]
fn a_task_file_with_another_prompt_is_refused_and_changes_nothing() {
    let workspace = Workspace::new();
    invoke(&workspace, "first", 1, &["a", "b"].map(|id| task(id, CODE, "operation_code")));
    ["a", "b"].iter().for_each(|id| finish(&workspace, id, CODE));
    workspace.add_row(json!({"id": "a", "task_prompt": "Find a recipe.", "ground_truth": "ZZZ-0000"}));
    workspace.add_row(json!({"id": "b", "task_prompt": " Do  task\n<b>.", "ground_truth": "ZZZ-0000"}));
    for command in ["judge", "report"] {
        let refused = workspace.run(&[command, "--task-file", "tasks.jsonl"]).exits(2);
        refused.logs("another prompt than the agent was given for a.");
    }
    for file in ["_ground_truths.json", "a/verdicts.json", "b/verdicts.json", "report.html"] {
        assert!(!workspace.exists(&format!("output/{file}")), "{file}");
    }
    judge(&workspace, &[]).exits(0).prints("(2/2)");
}

#[test]
fn the_report_that_judge_names_has_its_comparisons() {
    let workspace = Workspace::new();
    invoke(&workspace, "first", 1, &[task("a", CODE, "operation_code")]);
    finish(&workspace, "a", CODE);
    judge(&workspace, &["--filter", "level<2"]).exits(0).prints("webforge report output --filter 'level<2'");
}
