//! The run's recorded scoring settings: what sets them, and what must leave the score alone.

use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::support::Running;

const STRICT: [&str; 2] = ["--set", "judge_llm.model=strict"];
const DOWN: [&str; 2] = ["--set", "judge_llm.model=down"];

/// `strict` fails every answer, `down` never answers, `flaky` fails to answer about t0, and any other passes all.
fn judges() -> FakeModel {
    FakeModel::start(|request| match request.body["model"].as_str().unwrap() {
        "down" => Reply::error(500, "server_error", "The judge is down."),
        "flaky" if is_about(request, "t0") => Reply::text("Who knows."),
        model => verdict(model != "strict" && model != "flaky"),
    })
}

fn judged_run(model: &FakeModel) -> Workspace {
    let workspace = open_answers(model, 4);
    judge(&workspace, &[]).exits(0).prints("(4/4)");
    workspace
}

fn report(workspace: &Workspace, arguments: &[&str]) -> Value {
    let done = workspace.run(&[&["report", "--format", "json", "--no-html"], arguments].concat()).exits(0);
    serde_json::from_str(&done.stdout).unwrap()
}

/// The attempts that `report` counts as correct, wrong and unjudged.
fn reported(workspace: &Workspace) -> Value {
    let counts = &report(workspace, &[])["runs"][0]["counts"];
    json!([counts["correct"], counts["wrong"], counts["unjudged"]])
}

fn copy_run(workspace: &Workspace) {
    workspace.copy_in(workspace.path("output").to_str().unwrap(), "copy");
}

fn run_line(workspace: &Workspace, line: &str) {
    for command in line.split("; ") {
        let words = shlex::split(command).unwrap();
        workspace.run(&Vec::from_iter(words[1..].iter().map(String::as_str))).exits(0);
    }
}

/// Runs the commands that the report gives for scoring `output` and `copy` alike, and checks that they do.
fn score_alike(workspace: &Workspace) -> String {
    let figures = report(workspace, &["output", "copy"]);
    let comparison = &figures["comparisons"][0];
    assert_eq!((&comparison["paired"], &comparison["better_in_first"]), (&Value::Null, &json!([])));
    let line = comparison["differing_scoring"]["command"].as_str().unwrap();
    let table = workspace.run(&["report", "output", "copy", "--no-html"]).exits(0).prints(line);
    assert!(!table.stdout.contains("No recorded setting differs"), "{}", table.stdout);
    run_line(workspace, line);
    assert_eq!(report(workspace, &["output", "copy"])["comparisons"][0]["paired"]["difference"], 0.0);
    line.into()
}

#[test]
fn a_judge_of_the_whole_run_sets_the_score_and_going_back_costs_nothing() {
    let model = judges();
    let workspace = judged_run(&model);
    let recorded = workspace.json("output/scoring.json");
    assert_eq!((&recorded["method"], &recorded["model"]), (&json!("auto"), &model.section()["model"]));

    judge(&workspace, &STRICT)
        .exits(0)
        .prints("(0/4)")
        .prints("This is now the run's score. It was 100.0%, with 4 by model");
    assert_eq!(workspace.json("output/scoring.json")["model"], "strict");
    assert_eq!(
        (reported(&workspace), &workspace.result("t0")["judge_correct"]),
        (json!([0, 4, 0]), &json!(false))
    );

    judge(&workspace, &[]).exits(0).prints("(4/4)");
    assert_eq!((workspace.json("output/scoring.json"), model.requests().len()), (recorded, 8));
    assert_eq!(workspace.result("t0")["judge_correct"], true);
}

#[test]
fn a_spot_check_is_a_trial_that_changes_no_score() {
    let model = judges();
    let workspace = judged_run(&model);
    for subset in [["--limit", "2"], ["--task-id", "t0"]] {
        judge(&workspace, &[&STRICT[..], &subset].concat())
            .exits(0)
            .prints("Accuracy: 0.0%")
            .prints("This was a trial. The run's own scoring gives 100.0% on these tasks.");
        assert_eq!(column(&workspace, "judge_model")[0], "strict");
        assert_eq!(
            (reported(&workspace), &workspace.result("t0")["judge_correct"]),
            (json!([4, 0, 0]), &json!(true))
        );
    }
    let figures = report(&workspace, &["--method", "model"]);
    assert_eq!(figures["runs"][0]["counts"]["correct"], 4);
    assert_eq!(figures["runs"][0]["agreement"][0]["only_first_passed"], 2);
}

#[test]
fn a_judge_that_leaves_verdicts_open_changes_no_score_and_shows_the_run_s() {
    let model = judges();
    let workspace = judged_run(&model);
    let flaky = ["--set", "judge_llm.model=flaky"];
    for (flags, cause) in [(DOWN, "The judge is down."), (flaky, "Who knows.")] {
        judge(&workspace, &flags).exits(3).prints("Accuracy: 100.0% (4/4)").prints(cause);
        assert_eq!(column(&workspace, "status"), ["correct"; 4]);
        assert_eq!(
            (reported(&workspace), &workspace.result("t1")["judge_correct"]),
            (json!([4, 0, 0]), &json!(true))
        );
    }
}

#[test]
fn a_judge_that_is_down_brings_back_no_verdict_of_the_python_harness() {
    let model = judges();
    let workspace = judged_by(&model);
    python_result(&workspace, "a", "In Paris", json!({"judge_correct": false, "judge_reason": "Too long."}));
    judge(&workspace, &["--force"]).exits(0).prints("(1/1)");
    let down = judge(&workspace, &[&DOWN[..], &["--method", "model"]].concat()).exits(3).prints("(1/1)");
    assert!(down.stdout.ends_with("webforge report output\n"), "{}", down.stdout);
    assert_eq!(reported(&workspace), json!([1, 0, 0]));
}

#[test]
fn a_method_that_cannot_judge_the_run_changes_no_score() {
    let model = judges();
    let workspace = judged_run(&model);
    for method in ["rules", "screenshots"] {
        judge(&workspace, &["--method", method]).exits(3).prints("This was a trial");
        assert_eq!(reported(&workspace), json!([4, 0, 0]));
    }
}

#[test]
fn with_no_judge_model_the_recorded_one_s_verdicts_count() {
    let model = judges();
    let workspace = judged_run(&model);
    judge(&workspace, &[&STRICT[..], &["--limit", "2"]].concat()).exits(0);
    let recorded = workspace.json("output/scoring.json");
    workspace.write("config.yaml", "{}");
    judge(&workspace, &[]).exits(0).prints("(4/4)");
    assert_eq!(workspace.json("output/scoring.json"), recorded);
}

#[test]
fn until_the_run_is_judged_whole_each_attempt_s_latest_verdict_counts() {
    let model = judges();
    let workspace = open_answers(&model, 4);
    judge(&workspace, &DOWN).exits(3);
    judge(&workspace, &["--limit", "3"]).exits(0).prints("(3/3)");
    judge(&workspace, &[&STRICT[..], &["--limit", "1"]].concat()).exits(0).prints("(0/1)");
    assert!(!workspace.exists("output/scoring.json"));
    assert_eq!(reported(&workspace), json!([2, 1, 1]));
    workspace.run(&["report", "--no-html"]).exits(0).prints("its attempts were scored in different ways");
    judge(&workspace, &DOWN).exits(3).prints("(2/4, with 1 unresolved)");
}

#[test]
fn the_python_harness_s_verdicts_count_until_the_whole_run_is_judged_afresh() {
    let model = FakeModel::start(|_| verdict(false));
    let workspace = judged_by(&model);
    for id in ["a", "b"] {
        python_result(
            &workspace,
            id,
            "In Paris",
            json!({"judge_correct": true, "judge_reason": "Same city."}),
        );
    }
    judge(&workspace, &[]).exits(0).prints("(2/2)");
    judge(&workspace, &["--force", "--limit", "1"]).exits(0).prints("(0/1)");
    assert_eq!(reported(&workspace), json!([2, 0, 0]));
    judge(&workspace, &[]).exits(0).prints("(2/2)");

    workspace.write(
        "a.jsonl",
        json!({"id": "a", "url": "/a/", "task_prompt": workspace.result("a")["task_prompt"]}).to_string(),
    );
    judge(&workspace, &["--force", "--task-file", "a.jsonl"]).exits(0).prints("This was a trial");
    assert_eq!(reported(&workspace), json!([2, 0, 0]));

    for flags in [&["--force"][..], &[]] {
        judge(&workspace, flags).exits(0).prints("(0/2)");
    }
}

#[test]
fn one_unclear_reply_does_not_leave_the_score_open_to_a_spot_check() {
    let model = judges();
    let workspace = open_answers(&model, 4);
    judge(&workspace, &["--set", "judge_llm.model=flaky"]).exits(3);
    judge(&workspace, &["--limit", "2"]).exits(0).prints("This was a trial");
    assert_eq!(reported(&workspace), json!([0, 3, 1]));
}

#[test]
fn a_judge_that_is_down_records_nothing_even_where_no_verdict_is_at_stake() {
    let model = judges();
    let workspace = judged_run(&model);
    let recorded = workspace.json("output/scoring.json");
    finish(&workspace, "t0", "Paris");
    ["t1", "t2", "t3"].iter().for_each(|id| finish(&workspace, id, "Near Paris"));
    judge(&workspace, &DOWN).exits(3);
    assert_eq!(workspace.json("output/scoring.json"), recorded);
}

#[test]
fn the_commands_for_three_runs_do_not_undo_each_other() {
    let model = judges();
    let workspace = judged_run(&model);
    for (folder, name) in [("b", "judge_llm.model=strict"), ("c", "judge_llm.model=third")] {
        workspace.copy_in(workspace.path("output").to_str().unwrap(), folder);
        judge(&workspace, &["--output-dir", folder, "--set", name]).exits(0);
    }
    let comparisons = || report(&workspace, &["output", "b", "c"])["comparisons"].as_array().unwrap().clone();
    for comparison in comparisons() {
        run_line(&workspace, comparison["differing_scoring"]["command"].as_str().unwrap());
    }
    assert_eq!(Vec::from_iter(comparisons().iter().map(|it| it["paired"]["difference"].clone())), [0.0; 3]);
}

#[test]
fn a_run_that_rules_had_scored_takes_a_judge_s_verdicts_as_they_come() {
    let model = judges();
    let workspace = open_answers(&model, 3);
    ["t0", "t1", "t2"].iter().for_each(|id| finish(&workspace, id, "Paris"));
    judge(&workspace, &[]).exits(0);
    ["t0", "t1"].iter().for_each(|id| finish(&workspace, id, "In Paris"));
    judge(&workspace, &["--task-id", "t1"]).exits(0);
    assert_eq!(reported(&workspace), json!([2, 0, 1]));
    judge(&workspace, &["--set", "judge_llm.model=flaky"]).exits(3).prints("(1/3, with 1 unresolved)");
    assert_eq!(reported(&workspace), json!([1, 1, 1]));
}

#[test]
fn settings_that_cannot_be_read_are_refused_and_kept() {
    let model = judges();
    let workspace = judged_run(&model);
    for text in ["{", r#"{"method": "oracle", "prompts": {}}"#] {
        workspace.write("output/scoring.json", text);
        for command in ["judge", "report"] {
            workspace.run(&[command]).exits(2).logs("scoring.json").logs("delete it and judge the run again");
        }
        assert_eq!(workspace.read("output/scoring.json"), text);
    }
}

#[test]
fn runs_by_different_judges_get_a_command_in_place_of_a_difference() {
    for has_settings in [true, false] {
        let model = judges();
        let workspace = judged_run(&model);
        copy_run(&workspace);
        judge(&workspace, &[&STRICT[..], &["--output-dir", "copy"]].concat()).exits(0);
        for folder in ["output", "copy"].iter().filter(|_| !has_settings) {
            std::fs::remove_file(workspace.path(&format!("{folder}/scoring.json"))).unwrap();
        }
        assert!(score_alike(&workspace).contains("webforge judge --output-dir copy --set"));
        assert_eq!(model.requests().len(), 8, "every verdict was stored already");
    }
}

#[test]
fn another_method_or_prompt_is_another_way_of_scoring() {
    let other_prompt = ["--set", "agent.prompt_dir=prompts"];
    for (flags, commands) in [(["--method", "model"], 1), (other_prompt, 2)] {
        let model = judges();
        let workspace = judged_run(&model);
        finish(&workspace, "t0", "Paris");
        copy_run(&workspace);
        workspace.write("prompts/judge_answer.md", "Is {{ answer }} right?");
        judge(&workspace, &[&flags[..], &["--output-dir", "copy"]].concat()).exits(0);
        assert_eq!(score_alike(&workspace).matches("webforge judge").count(), commands);
    }
}

#[test]
fn the_python_harness_s_judge_is_not_ours() {
    let model = judges();
    let workspace = judged_by(&model);
    python_result(&workspace, "a", "In Paris", json!({"judge_correct": false, "judge_reason": "Too long."}));
    copy_run(&workspace);
    assert_eq!(report(&workspace, &["output", "copy"])["comparisons"][0]["paired"]["difference"], 0.0);
    judge(&workspace, &["--force", "--output-dir", "copy"]).exits(0);
    let command = score_alike(&workspace);
    assert!(command.starts_with("webforge judge --output-dir output") && command.ends_with("--force"));
}

#[test]
fn a_judge_that_neither_run_needed_is_no_difference() {
    let model = judges();
    let workspace = open_answers(&model, 1);
    finish(&workspace, "t0", "Paris");
    copy_run(&workspace);
    judge(&workspace, &[]).exits(0);
    judge(&workspace, &[&STRICT[..], &["--output-dir", "copy"]].concat()).exits(0);
    assert_eq!(report(&workspace, &["output", "copy"])["comparisons"][0]["paired"]["difference"], 0.0);
}

#[test]
fn a_judged_folder_that_is_read_only_is_scored_without_its_settings() {
    let model = judges();
    let workspace = judged_run(&model);
    std::fs::remove_file(workspace.path("output/scoring.json")).unwrap();
    let set_mode = |mode| std::fs::set_permissions(workspace.path("output"), PermissionsExt::from_mode(mode));
    set_mode(0o555).unwrap();
    let judged = Running::start(workspace.command_bound_by_modes(&["judge"])).finish();
    set_mode(0o755).unwrap();
    judged.exits(0).prints("(4/4)").logs("the scoring settings were not recorded");
}
