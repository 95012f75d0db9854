//! A check that is a program, and the consent that programs need.

use super::*;

fn shell(script: &str) -> Value {
    json!({"check": {"command": ["sh", "-c", script]}})
}

#[test]
fn nothing_runs_without_consent_and_the_refusal_shows_the_commands() {
    let model = clicker("Add", 0);
    let workspace = Workspace::with_model(&model);
    add_task(&workspace, "a", json!({"check": {"command": ["touch", "it ran\u{1b}[2J"]}}));
    add_task(&workspace, "b", json!({"server": {"command": ["no-such-program", 5]}}));
    add_task(&workspace, "c", json!({"check": page("return false")}));
    for command in ["eval", "validate"] {
        let refused =
            workspace.run(&[command, "--task-file", "tasks.jsonl", "--website-dir", "websites"]).exits(2);
        refused.logs("touch 'it ran [2J'").logs("no-such-program 5").logs(TRUST);
    }
    workspace.eval(&[TRUST]).exits(2).logs("needs \"no-such-program\"");
    assert!(
        !workspace.exists("output") && !workspace.exists("it ran\u{1b}[2J") && model.requests().is_empty()
    );
    workspace.eval(&["--task-id", "c"]).exits(0);
}

#[test]
fn the_exit_code_is_the_verdict_and_the_last_line_its_reason() {
    let model = clicker("Add", 0);
    let workspace = Workspace::with_model(&model);
    let verdicts = [
        ("echo looking; printf 'All there.\\r\\n\\n'", true, 1.0, "All there."),
        ("sleep 600 & exit 0", true, 1.0, "The check passed."),
        ("echo 'Two are missing.' >&2; exit 1", false, 0.0, "Two are missing."),
        (r#"echo '{"reward": 0.25, "reason": "A quarter."}'"#, false, 0.25, "A quarter."),
        (r#"echo '{"reason": "None."}'; exit 1"#, false, 0.0, "None."),
        (r#"printf '{\n  "correct": false,\n  "reason": "Indented."\n}'"#, false, 0.0, "Indented."),
        (r#"echo '{"cart": []}'; exit 1"#, false, 0.0, r#"{"cart": []}"#),
    ];
    let errors = [
        ("echo 'No database.' >&2; exit 2", "exit status: 2. No database."),
        ("kill -9 $$", "signal: 9"),
        ("python3 -c 'import no_such_module'", "ModuleNotFoundError"),
        ("python3 -m no_such_module", "No module named"),
        ("echo False", "no valid verdict"),
        (r#"echo "{'correct': False}""#, "no valid verdict"),
        (r#"echo '{"correct": true}'; exit 1"#, "no valid verdict"),
        (r#"echo '{"reward": NaN}'"#, "no valid verdict"),
    ];
    let scripts = verdicts.iter().map(|it| it.0).chain(errors.iter().map(|it| it.0));
    scripts
        .enumerate()
        .for_each(|(number, script)| add_task(&workspace, &format!("t{number}"), shell(script)));
    workspace.eval(&[TRUST, "--workers", "2"]).exits(3);
    for (number, (_, correct, reward, reason)) in verdicts.into_iter().enumerate() {
        assert_eq!(check_of(&workspace, &format!("t{number}")), (correct, reward, reason.into()));
    }
    for (number, (_, words)) in (verdicts.len()..).zip(errors) {
        assert_error(&workspace, &format!("t{number}"), "check", words);
    }

    add_task(&workspace, "hangs", shell("sleep 600"));
    workspace
        .eval(&[TRUST, "--task-id", "hangs", "--set", "pipeline.task_code_timeout_seconds=0.2"])
        .exits(3);
    assert_error(&workspace, "hangs", "check", "did not end in 0.2 s");
}

#[test]
fn a_check_runs_beside_the_task_file_with_the_answer_as_text_and_no_key() {
    const ANSWER: &str = "$(touch run); {seed} 'é\"";
    let model = FakeModel::start(|_| terminate(&format!("{ANSWER}\0")));
    let workspace = Workspace::with_model(&model);
    workspace.write("set/check.sh", "printf '%s\\n' \"$@\" > arguments; env > variables");
    let command = ["sh", "check.sh", "--answer={answer}", "{seed}", "{url}/state", "{port}", "{other}"];
    workspace.write(
        "set/tasks.jsonl",
        json!({"id": "a", "task_prompt": "Go.", "check": {"command": command}}).to_string(),
    );
    workspace.add_page("a", "index.html", "");
    let mut eval =
        workspace.command(&["eval", "--task-file", "set/tasks.jsonl", "--website-dir", "websites", TRUST]);
    eval.env("HOUSE_NUMBER", "a key that nothing marks");
    Running::start(eval).finish().exits(0);
    let arguments = workspace.read("set/arguments");
    let port = arguments.lines().nth(3).unwrap();
    assert_eq!(
        arguments,
        format!("--answer={ANSWER}\u{fffd}\n0\nhttp://a.localhost:{port}/state\n{port}\n{{other}}\n")
    );
    let variables = workspace.read("set/variables");
    assert!(variables.contains("PATH=") && !variables.contains("HOUSE_NUMBER"), "{variables}");
}

#[test]
fn a_site_does_not_serve_a_file_that_a_command_names() {
    let model = clicker("Add", 0);
    let workspace = Workspace::with_model(&model);
    add_task(&workspace, "a", json!({"check": {"command": ["sh", "websites/a/check.sh"]}}));
    workspace.write("websites/a/check.sh", "exit 1");
    workspace.write("websites/a/other.sh", "exit 1");
    let statuses = "Promise.all(['check.sh', 'other.sh'].map(async (it) => (await fetch(it)).status))";
    workspace.add_page(
        "a",
        "index.html",
        &format!("<script>{statuses}.then((all) => document.body.append(all))</script>"),
    );
    workspace.eval(&[TRUST]).exits(0);
    assert!(model.requests()[0].page().contains("404,200"), "{}", model.requests()[0].page());
}

#[test]
fn a_run_does_not_resume_once_a_check_s_script_has_changed() {
    let model = clicker("Add", 0);
    let workspace = Workspace::with_model(&model);
    add_task(&workspace, "a", json!({"check": {"command": ["sh", "check.sh", "--log=checks.txt"]}}));
    workspace.write("check.sh", "echo ran >> checks.txt; exit 1");
    workspace.eval(&[TRUST]).exits(0);
    workspace.eval(&[TRUST, "--repeats", "2"]).exits(0);
    workspace.write("check.sh", "exit 0");
    workspace.eval(&[TRUST, "--repeats", "3"]).exits(2).logs("a script of the server or check of task \"a\"");
}
