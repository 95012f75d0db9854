use std::fs;

use super::Study;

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
