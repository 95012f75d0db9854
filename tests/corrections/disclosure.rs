use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::Study;
use crate::support::{FakeModel, Reply};

#[test]
fn every_format_discloses_every_correction_after_judge_eval_and_a_move() {
    let study = Study::judged();
    study.label("task_id,correct,note\nc,true,Seen in the trace.\n").exits(0);
    study.judge(&["--exclude", "d", "--reason", "Its site is down"]).exits(0);
    study.learns("b");
    study.eval(&["--rerun", "wrong"]).exits(0);
    study.eval(&[]).exits(0);
    study.judge(&["--force"]).exits(0);
    let workspace = &study.workspace;
    fs::rename(workspace.path("output"), workspace.path("moved")).unwrap();

    let report = |flags: &str| {
        let done =
            workspace.run(&Vec::from_iter(["report", "moved"].into_iter().chain(flags.split(' ')))).exits(0);
        if flags.contains("--export") { done.stderr } else { done.stdout }
    };
    let mut shown = Vec::from(
        [
            "--format table",
            "--format markdown",
            "--format csv",
            "--format json",
            "--format latex",
            "--table effort --format latex",
            "--methods",
            "--export csv --out flat",
            "--export online-mind2web --out theirs",
        ]
        .map(report),
    );
    shown.push(workspace.read("moved/report.html"));
    for text in shown {
        for words in [
            "Its site is down",
            "d (wrong)",
            "1 to correct (c)",
            "was rerun (b)",
            "best of two would give 100.0",
        ] {
            assert!(text.contains(words), "{words:?} is not in:\n{text}");
        }
    }
    let table = report("--table accuracy --format markdown");
    assert!(
        table.contains("| Overall | Best of two |")
            && table.contains("| 66.7 (2/3) [20.8, 93.9] | 100.0 (3/3)"),
        "{table}"
    );
    assert_eq!(
        workspace.read("flat/corrections.csv"),
        "run,task_id,attempt,correction,detail\nfake,d,,excluded,Its site is down\nfake,c,1,label,Seen in the trace.\nfake,b,1,rerun,wrong\n"
    );
}

#[test]
fn a_verdict_that_changes_when_its_judge_is_asked_again_is_disclosed() {
    let asked = AtomicUsize::new(0);
    let judge = FakeModel::start(move |_| {
        Reply::text(
            &json!({"correct": asked.fetch_add(1, Ordering::SeqCst) > 1, "reason": "Compared."}).to_string(),
        )
    });
    let study = Study::new(&[], &[]);
    study.workspace.add_task("a", "Paris", "No rule decides this task.");
    study.workspace.configure(json!({"judge_llm": judge.section()}));
    study.eval(&[]).exits(0);
    study.judge(&[]).exits(0);
    study.judge(&["--force"]).exits(0);
    assert_eq!(study.figures()["corrections"]["sentences"], json!([]));
    for flags in [&["--force"][..], &[]] {
        study.judge(flags).exits(0).prints("100.0% (1/1)").prints("asked again, and changed its verdict: a.");
    }
}
