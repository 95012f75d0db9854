use super::Study;

#[test]
fn an_excluded_task_leaves_every_figure_and_later_evals_until_it_is_taken_back() {
    let study = Study::judged();
    study
        .judge(&[
            "--exclude",
            "b",
            "--exclude",
            "c",
            "--reason",
            "The site is broken.",
            "--save-csv",
            "all.csv",
        ])
        .exits(0)
        .prints("Accuracy: 50.0% (1/2)")
        .prints("2 tasks were excluded from every figure: b (wrong), c (wrong). Reason: The site is broken.");
    assert_eq!(study.workspace.read("all.csv").lines().count(), 3);
    assert_eq!(study.figures()["finish_reasons"]["terminated"], 2);
    study.judge(&["--task-id", "b"]).exits(2).logs("task \"b\" is excluded (The site is broken.)");

    study.workspace.add_page("b", "index.html", "A changed site stops no resume.");
    assert_eq!(study.eval(&["--list"]).exits(0).stdout, "a\nd\n");
    study.eval(&["--repeats", "2"]).exits(0).logs("Excluded, and so not run: b, c");
    study.eval(&["--task-id", "b"]).exits(2).logs("every selected task is excluded");
    assert_eq!(study.calls(), 6);

    let back = study.judge(&["--include", "b", "--include", "c"]).exits(0).prints("Accuracy: 25.0%");
    assert!(!back.stdout.contains("excluded"), "{}", back.stdout);
    assert_eq!(study.workspace.json("output/_exclusions.json")["changes"].as_array().unwrap().len(), 4);
}

#[test]
fn an_exclusion_needs_a_known_task_and_a_reason() {
    let study = Study::new(&["alpha"], &[]);
    study.eval(&[]).exits(0);
    for (flags, cause) in [
        (&["--exclude", "alpha"][..], "--reason"),
        (&["--exclude", "alpha", "--reason", " "], "--reason is empty"),
        (&["--exclude", "alpha", "--reason", "Broken"], "would leave the run with no task"),
        (&["--exclude", "alfa", "--reason", "Broken"], "no task \"alfa\"; the nearest is \"alpha\""),
        (&["--include", "alfa"], "--include: the run has no task"),
    ] {
        study.judge(flags).exits(2).logs(cause);
    }
    assert!(!study.workspace.exists("output/_exclusions.json"));

    study.workspace.write("output/_exclusions.json", "{");
    study.judge(&[]).exits(2).logs("cannot tell which tasks are excluded");
    study.eval(&[]).exits(2).logs("cannot tell which tasks are excluded");
}

#[test]
fn a_subset_is_the_same_for_eval_and_judge_after_a_pilot_and_an_exclusion() {
    let study = Study::new(&["a", "b", "c", "d"], &[]);
    study.eval(&["--task-id", "d"]).exits(0);
    study.eval(&[]).exits(0);
    let judged = |flags: &[&str]| -> String {
        study.judge(&[flags, &["--save-csv", "some.csv"]].concat()).exits(0);
        study.workspace.read("some.csv").lines().skip(1).map(|row| format!("{row:.1}\n")).collect()
    };
    assert_eq!(judged(&["--limit", "2"]), "a\nb\n");
    let sampled = study.eval(&["--sample", "2", "--list"]).stdout;
    study.judge(&["--exclude", &sampled[..1], "--reason", "Broken"]).exits(0);
    assert_eq!(judged(&["--sample", "2"]), sampled[2..]);
}
