//! What was edited in a run after it ended.

use super::*;

#[test]
fn an_edited_answer_check_or_verdict_shows_and_a_label_does_not() {
    let model = revealer();
    let workspace = workspace(&model, "real");
    let code = json!({"ground_truth": "ORD-4711", "answer_type": "operation_code"});
    for id in ["answer", "verdict", "copy", "labelled", "untraced"] {
        add_task(&workspace, id, REVEAL, code.clone());
    }
    add_task(&workspace, "check", REVEAL, json!({"check": {"page": "return false"}}));
    workspace.eval(&["--workers", "2"]).exits(0);
    workspace.write("labels.csv", "task_id,correct\nlabelled,true\n");
    workspace.run(&["judge", "--labels", "labels.csv"]).exits(0);
    assert_eq!(workspace.result("labelled")["judge_correct"], true);

    edit_json(&workspace, "output/answer/result.json", |it| it["answer"] = "ORD-4711".into());
    edit_json(&workspace, "output/verdict/verdicts.json", |it| it["verdicts"][0]["correct"] = true.into());
    for id in ["copy", "untraced"] {
        edit_json(&workspace, &format!("output/{id}/result.json"), |it| it["judge_correct"] = true.into());
    }
    std::fs::remove_dir_all(workspace.path("output/untraced/trace")).unwrap();
    edit_json(&workspace, "output/check/result.json", |it| it["check"]["correct"] = true.into());
    let verdict = "attempt 1\n  at the end: the verdict differs\n    - correct, says";
    replay(&workspace, &[])
        .exits(1)
        .prints("the answer in result.json is not the one in the trace\n    - K-1\n    + ORD-4711")
        .prints(&format!("verdict, {verdict} verdicts.json\n    + wrong"))
        .prints(&format!("copy, {verdict} result.json"))
        .prints(&format!("untraced, {verdict} result.json"))
        .prints("check, attempt 1\n  at the end: the check's result differs\n    - correct")
        .prints("6 attempts: 1 identical, 5 different");
}

#[test]
fn a_judge_models_verdict_is_not_redone_but_its_answer_is_held_to_the_trace() {
    let (model, judge) =
        (revealer(), FakeModel::start(|_| Reply::text(r#"{"correct": true, "reason": "Compared."}"#)));
    let workspace = workspace(&model, "real");
    workspace.configure(json!({"judge_llm": judge.section()}));
    workspace.add_task("a", "The code is K-1.", REVEAL);
    workspace.eval(&[]).exits(0);
    workspace.run(&["judge"]).exits(0);
    replay(&workspace, &[])
        .exits(0)
        .prints("A judge model gave the verdict on 1 attempt, which cannot be redone.");
    assert_eq!((model.requests().len(), judge.requests().len()), (2, 1));

    edit_json(&workspace, "output/a/result.json", |it| it["answer"] = "K-2".into());
    replay(&workspace, &[]).exits(1).prints("- K-1\n    + K-2").prints("no verdict holds for this answer");
}
