//! What a paper or a pipeline takes from a report: names, one table, the methods, flat files and gates.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::runs::RunFolder;
use super::{figures, report};
use crate::support::{FakeModel, Reply, Running, Workspace, act, terminate};

#[test]
fn the_runs_of_a_sweep_are_named_by_the_settings_that_differ() {
    let workspace = Workspace::new();
    for (dir, model, temperature, steps) in [
        ("a", "m", 0.0, 30),
        ("b", "m", 0.7, 30),
        ("c", "m", 0.7, 50),
        ("d", "n", 0.0, 50),
        ("e", "m", 0.0, 30),
    ] {
        let settings =
            json!({"llm": {"model": model, "temperature": temperature}, "agent": {"max_steps": steps}});
        RunFolder::new(&workspace, dir, model).settings(settings).with_tasks("c");
    }
    let names = |dirs: &[&str]| -> Vec<Value> {
        figures(&workspace, dirs)["runs"].as_array().unwrap().iter().map(|run| run["name"].clone()).collect()
    };
    assert_eq!(names(&["a", "d"]), ["m", "n"]);
    assert_eq!(names(&["a", "b"]), ["m (llm.temperature=0.0)", "m (llm.temperature=0.7)"]);
    assert_eq!(names(&["a", "c"])[1], "m (agent.max_steps=50, llm.temperature=0.7)");
    assert_eq!(names(&["a", "e"]), ["m (a)", "m (e)"]);
    assert_eq!(names(&["a", "e", "b"])[1..], ["m (llm.temperature=0.0, e)", "m (llm.temperature=0.7)"]);
}

#[test]
fn a_gate_passes_only_what_is_shown_to_pass() {
    let workspace = Workspace::new();
    for (dir, words) in [
        ("good", "c c c c c c c w"),
        ("near", "c c c c c c w w"),
        ("bad", "w w w w w w w w"),
        ("few", "w"),
        ("open", "c c c c c c e w"),
    ] {
        RunFolder::new(&workspace, dir, dir).with_tasks(words);
    }
    for (args, code, cause) in [
        ("good --min-accuracy 87.5", 0, ""),
        ("good --min-accuracy 87.51%", 4, "--min-accuracy is 87.51%, but good has 87.50%"),
        ("good near --min-accuracy 80", 4, "near has 75.00%"),
        ("open --min-accuracy 75", 0, ""),
        ("open --min-accuracy 80", 4, "75.00% to 87.50%, with 1 attempt unresolved"),
        ("good --min-accuracy 0.9", 2, "it is a percentage; write 90"),
        ("good --min-accuracy NaN", 2, "from 0 to 100"),
        ("good near --fail-if-worse", 0, ""),
        ("bad good --fail-if-worse", 0, ""),
        ("near good bad --fail-if-worse", 0, ""),
        ("good bad --fail-if-worse", 4, "good is 87.5 points ahead of bad"),
        ("good open --fail-if-worse", 4, "unresolved attempts on 1 shared task"),
        ("good open --fail-if-worse --errors wrong", 0, ""),
        ("good few --fail-if-worse", 4, "few lacks tasks of the first run: t1, t2"),
        ("good --fail-if-worse", 2, "Name the baseline"),
    ] {
        let done = report(&workspace, &Vec::from_iter(args.split(' '))).exits(code).logs(cause);
        assert_eq!(done.stdout.contains("Accuracy (%)"), code != 2, "{args}");
    }
}

#[test]
fn one_table_is_picked_by_name() {
    let workspace = Workspace::new();
    RunFolder::new(&workspace, "output", "m").with_tasks("c w");
    let latex =
        report(&workspace, &["--table", "by_level", "--by", "level", "--format", "latex"]).exits(0).stdout;
    assert_eq!(
        (latex.matches("\\begin{table}").count(), latex.matches("\\label{tab:by_level}").count()),
        (1, 1)
    );
    report(&workspace, &["--table", "repeats"])
        .exits(2)
        .logs("no table \"repeats\"; its tables are accuracy, effort");
    report(&workspace, &["--table", "accuracy", "--format", "json"]).exits(2);
    report(&workspace, &["--methods", "--format", "csv"]).exits(2);
    report(&workspace, &["--methods", "--limit", "1"]).exits(0).prints("from the run's 2 by --limit 1.");
    report(&workspace, &["--export", "csv", "--out", "flat"]).exits(0).logs("have no trace: t0, t1");
}

/// One attempt, which clicks twice in its first turn and answers in its second.
fn real_run() -> Workspace {
    let click = || ("browser_use", json!({"action": "click_element", "index": 1}));
    let model = FakeModel::start(move |request| match request.turn() {
        0 => Reply::calls(&[click(), click()]),
        _ => terminate("=Paris"),
    });
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({
        "llm": {"temperature": 0.5, "price": {"input": 1000, "output": 0}},
        "agent": {"max_steps": 7, "task_timeout_seconds": 200},
    }));
    workspace.add_row(json!({
        "id": "a", "task_prompt": "Go.", "ground_truth": "=Paris", "cost": "high", "dimensions": {"jump_depth": 2},
    }));
    workspace.add_page("a", "index.html", "<button>Press</button>");
    workspace.eval(&[]).exits(0);
    workspace.run(&["judge"]).exits(0);
    workspace
}

#[test]
fn the_methods_and_the_flat_files_tell_what_was_run() {
    let workspace = real_run();
    let methods = report(&workspace, &["--methods"]).exits(0).stdout;
    for words in [
        "We evaluated fake (temperature 0.5",
        "with the simple agent on 1 task, with one attempt at each. An attempt had at most 7 steps, a time limit of 200 s",
        concat!("webforge ", env!("CARGO_PKG_VERSION"), " and "),
        "and dates from 2",
        "Verdicts were given 1 by rules. Accuracy was 100.0% (95% Wilson interval 20.7 to 100.0).",
        "The run records no label, exclusion, rerun or other correction.",
    ] {
        assert!(methods.contains(words) && methods.lines().count() == 1, "{words:?} is not in:\n{methods}");
    }

    let export = || report(&workspace, &["--export", "csv", "--out", "flat"]);
    export().exits(0);
    export().exits(0).prints("Exported 1 attempt");
    let rows = |file: &str, columns: &str| -> Vec<String> {
        let mut reader = csv::Reader::from_path(workspace.path(file)).unwrap();
        let pick =
            |row: HashMap<String, String>| Vec::from_iter(columns.split(' ').map(|it| &*row[it])).join("|");
        reader.deserialize().map(|row| pick(row.unwrap())).collect()
    };
    assert_eq!(
        rows(
            "flat/attempts.csv",
            "run task_id attempt verdict correct answer turns prompt_tokens cost row.cost dimensions.jump_depth"
        ),
        ["fake|a|1|correct|1|'=Paris|2|200|0.2|high|2"]
    );
    assert_eq!(
        rows("flat/steps.csv", "task_id verdict turn action ok prompt_tokens cost dimensions.jump_depth"),
        [
            "a|correct|1|click_element|True|100|0.1|2",
            "a|correct|1|click_element|True|||2",
            "a|correct|2|||100|0.1|2"
        ]
    );
    let places = rows("flat/steps.csv", "url outcome");
    assert!(places[0].contains("/index.html|Clicked") && places[2].ends_with("|terminated"), "{places:?}");

    workspace.write("flat/steps.csv", "My own notes");
    export().exits(2).logs("steps.csv would be replaced");
}

#[test]
fn a_run_is_said_to_be_running_only_while_its_command_lives() {
    let model = FakeModel::start(|request| match request.turn() {
        0 => act(json!({"action": "scroll_down"})),
        _ => Reply::hang(),
    });
    let workspace = Workspace::with_model(&model);
    workspace.add_task("a", "Paris", "");
    let running = Running::start(workspace.eval_command(&[]));
    model.wait_until(|seen| seen.len() == 2);
    report(&workspace, &[]).exits(0).prints("`webforge eval` is still running");
    assert_eq!(figures(&workspace, &[])["runs"][0]["running"], true);
    drop(running);
    assert_eq!(figures(&workspace, &[])["runs"][0]["running"], false);
}
