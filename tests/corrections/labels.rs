use serde_json::json;

use super::Study;
use crate::support::{FakeModel, Reply, Workspace};

#[test]
fn a_label_outranks_rules_survives_judging_and_enters_the_agreement() {
    let study = Study::judged();
    let labelled = study.label("task_id,correct,note\na,false,A guess.\nb,true,\nc,true,\nd,,\n").exits(0);
    labelled.prints("Accuracy: 50.0% (2/4)").prints(
        "3 attempts were labelled after the run, which changed 2 to correct (b, c) and 1 to wrong (a).",
    );
    study.judge(&["--force", "--method", "rules"]).exits(0).prints("Verdicts: 1 by rules, 3 by label.");
    let mirrored = study.workspace.result("a");
    assert_eq!((&mirrored["judge_correct"], &mirrored["judge_reason"]), (&json!(false), &json!("A guess.")));
    let agreement = &study.figures()["agreement"][0];
    assert_eq!((&agreement["first"], &agreement["second"]), (&json!("label"), &json!("rules")));
    assert_eq!((&agreement["only_first_passed"], &agreement["only_second_passed"]), (&json!(2), &json!(1)));

    study.label("task_id,correct\na,true\n").exits(0).prints("Accuracy: 75.0% (3/4)");
    let verdicts = study.workspace.read("output/a/verdicts.json");
    assert_eq!(verdicts.matches("\"label\"").count(), 2, "the earlier label stays on record");
    study.label("task_id,correct\na,true\n").exits(0);
    assert_eq!(study.workspace.read("output/a/verdicts.json").matches("\"label\"").count(), 2);
}

#[test]
fn labels_read_the_same_however_they_were_saved() {
    let study = Study::judged();
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for table in [
        b"task_id,correct\na,false\nb,true\n".to_vec(),
        "\u{feff}task_id;correct;note\r\na;FALSE;\r\nb;TRUE;\r\n;;\r\n".into(),
        b"Task ID, Correct ,Attempt\n a ,No,1\nb, yes ,\n".to_vec(),
        b",task_id,attempt,correct\n0,a,1.0,0.0\n1,b,1.0,1.0\n".to_vec(),
        utf16("\u{feff}correct\ttask_id\r\nFALSCH\ta\r\nWAHR\tb\r\n"),
    ] {
        study.label("task_id,correct\na,true\nb,false\n").exits(0).prints("which changed no verdict");
        study.label(table).exits(0).prints("which changed 1 to correct (b) and 1 to wrong (a).");
    }
}

#[test]
fn a_bad_row_is_named_and_nothing_is_stored() {
    let study = Study::new(&["a", "b", "c"], &[]);
    study.eval(&["--task-id", "a", "--repeats", "2"]).exits(0);
    study.eval(&["--task-id", "b"]).exits(0);
    for (rows, cause) in [
        ("bb,true,", "line 3: the run has no task \"bb\"; the nearest is \"b\""),
        ("c,true,", "line 3: the run has no task \"c\""),
        ("a,true,", "line 3: task \"a\" has 2 attempts; say which"),
        ("a,true,3", "line 3: task \"a\" has no result of attempt 3"),
        ("a,maybe,1", "line 3: `correct` is \"maybe\""),
        ("a,true,first", "line 3: `attempt` is \"first\""),
        ("b,false,1", "line 3: line 2 gives the same attempt the opposite label"),
    ] {
        study.workspace.write("labels.csv", format!("task_id,correct,attempt\nb,true,\n{rows}\n"));
        study.judge(&["--labels", "labels.csv", "--exclude", "a", "--reason", "Broken"]).exits(2).logs(cause);
    }
    study.label("id,verdict\nb,true\n").exits(2).logs("must name the columns task_id and correct");
    study.label("task_id,correct\nb,\n").exits(2).logs("no row has a value");
    assert!(!study.workspace.exists("output/b/verdicts.json"));
    assert_eq!(study.figures()["corrections"]["sentences"], json!([]));
}

#[test]
fn a_labelled_attempt_costs_the_judge_one_call_and_needs_none() {
    let judge = FakeModel::start(|_| Reply::text(r#"{"correct": false, "reason": "Compared."}"#));
    let workspace = Workspace::new();
    let result =
        json!({"task_prompt": "Where?", "ground_truth": "Paris", "answer": "The capital", "llm_turns": 1});
    workspace.write("output/=a/result.json", result.to_string());
    workspace.write("labels.csv", "task_id,correct,note\n'=a,true,'+1 from me\n");
    workspace.run(&["judge", "--labels", "labels.csv"]).exits(0).prints("Accuracy: 100.0% (1/1)");
    assert_eq!(workspace.result("=a")["judge_reason"], "+1 from me");

    workspace.configure(json!({"judge_llm": judge.section()}));
    for _ in 0..2 {
        workspace.run(&["judge"]).exits(0).prints("Accuracy: 100.0% (1/1)");
    }
    assert_eq!(judge.requests().len(), 1);
    let report = workspace.run(&["report", "--no-html"]).exits(0).prints("Agreement between judges");
    assert!(!report.stdout.contains("different ways"), "{}", report.stdout);
}

#[test]
fn a_label_outlives_its_verdict_file() {
    let study = Study::judged();
    study.label("task_id,correct\nb,true\nc,true\n").exits(0);
    std::fs::remove_file(study.workspace.path("output/b/verdicts.json")).unwrap();
    study.workspace.write("output/c/verdicts.json", "{");
    for _ in 0..2 {
        study.judge(&[]).exits(0).prints("Accuracy: 75.0% (3/4)");
    }
}
