//! `setup`, `done` and `check` in the page, and the scores that come of them.

use super::*;

#[test]
fn a_check_scores_an_attempt_with_no_answer_and_no_judge() {
    let model = clicker("Add", 2);
    let workspace = Workspace::with_model(&model);
    add_task(&workspace, "right", json!({"check": page("return count === 2"), "ground_truth": "Not said"}));
    add_task(&workspace, "wrong", json!({"check": page("return count === 3")}));
    add_task(
        &workspace,
        "half",
        json!({"check": page("return {reward: count / 4, reason: '<b>Two of four.'}")}),
    );
    add_task(&workspace, "out-of-steps", json!({"check": page("await 0; return count"), "max_steps": 1}));
    workspace.eval(&["--workers", "2"]).exits(0);

    assert_eq!(check_of(&workspace, "half"), (false, 0.5, "<b>Two of four.".into()));
    assert_eq!(workspace.result("out-of-steps")["finish_reason"], "max_steps");
    let before_judging = reported(&workspace);
    assert_eq!(before_judging["counts"]["correct"], 2);
    assert_eq!(before_judging["overall"]["reward"], json!({"mean": 0.625, "attempts": 4}));

    let calls = model.requests().len();
    workspace.run(&["judge"]).exits(0);
    workspace.configure(json!({"judge_llm": model.section()}));
    for flags in [["--save-csv", "scores.csv"], ["--method", "screenshots"]] {
        let judged = workspace.run(&[&["judge"], &flags[..]].concat()).exits(0);
        judged.prints("50.0% (2/4)").prints("Mean reward: 0.625").prints("4 by check");
        assert_eq!(reported(&workspace)["overall"], before_judging["overall"]);
    }
    assert_eq!(model.requests().len(), calls);
    assert!(
        workspace
            .read("scores.csv")
            .lines()
            .any(|row| row.starts_with("half,False") && row.ends_with(",0.5"))
    );

    workspace.run(&["report"]).exits(0).prints("Mean reward").prints("0.625");
    assert!(workspace.read("output/report.html").contains("mean reward"));
    let files = walkdir::WalkDir::new(workspace.path("output")).into_iter().map(|it| it.unwrap().into_path());
    let mut stories = files.filter(|path| path.extension().is_some_and(|ending| ending == "js"));
    let tells_all = |story: String| story.contains("Two of four.") && story.contains("reward 0.500");
    assert!(stories.any(|path| tells_all(std::fs::read_to_string(path).unwrap())));
}

#[test]
fn a_script_that_throws_hangs_or_returns_nonsense_is_an_error() {
    let model = clicker("Add", 1);
    let workspace = Workspace::with_model(&model);
    let faults = [
        ("check", "return missing.value", "check threw ReferenceError"),
        ("check", "return (", "check threw SyntaxError"),
        ("check", "count === 1", "check returned nothing"),
        ("check", "return 0 / 0", "check returned \"NaN\""),
        ("check", "return 'true'", "check returned \"true\""),
        ("check", "return window", "not JSON"),
        ("done", "return count", "done returned 1"),
    ];
    for (number, (key, script, _)) in faults.iter().enumerate() {
        add_task(&workspace, &format!("t{number}"), json!({*key: page(script)}));
    }
    add_task(&workspace, "setup", json!({"setup": page("throw new Error('No data')")}));
    workspace.eval(&["--workers", "2"]).exits(3);
    for (number, (.., words)) in faults.iter().enumerate() {
        assert_error(&workspace, &format!("t{number}"), "check", words);
    }
    assert_error(&workspace, "setup", "site", "setup threw Error: No data");

    for (id, script) in [("waits", "await new Promise(() => {})"), ("spins", "for (;;);")] {
        add_task(&workspace, id, json!({"check": page(script)}));
        workspace.eval(&["--task-id", id, "--set", "pipeline.task_code_timeout_seconds=0.2"]).exits(3);
        assert_error(&workspace, id, "check", "check did not return in 0.2 s");
    }
    workspace.run(&["judge"]).exits(3).prints("0.0% to 100.0%");
}

#[test]
fn done_ends_the_episode_at_the_action_that_makes_it_true() {
    let model = FakeModel::start(|request| {
        let add = ("browser_use", json!({"action": "click_element", "index": request.index("Add")}));
        Reply::calls(&[add.clone(), add])
    });
    let workspace = Workspace::with_model(&model);
    add_task(
        &workspace,
        "a",
        json!({"done": page("if (count > 2) return true"), "check": page("return count === 3")}),
    );
    workspace.eval(&[]).exits(0).prints("1 done");
    let result = workspace.result("a");
    assert_eq!(
        [&result["finish_reason"], &result["llm_turns"], &result["reward"]],
        [&json!("done"), &json!(2), &json!(1.0)]
    );
    assert_eq!(workspace.trace("a").last().unwrap()["final"], true);
}

#[test]
fn setup_words_the_prompt_for_each_seed_and_the_agent_sees_no_code() {
    let model = FakeModel::start(|request| {
        assert!(request.page().contains("Ready") && !request.text().contains("secret"), "{}", request.text());
        terminate(&format!(
            "\"{}\"",
            request.text().split('#').rfind(|it| it.parse::<u32>().is_ok()).unwrap()
        ))
    });
    let workspace = Workspace::with_model(&model);
    let setup = "const secret = seed * 3; setTimeout(() => document.body.append('Ready'), 200); return `Say #${secret}#.`";
    let check = "const secret = seed * 3; return answer === `\"${secret}\"`";
    workspace.add_row(json!({"id": "a", "setup": page(setup), "check": page(check)}));
    workspace.add_page("a", "index.html", "");
    workspace.eval(&["--repeats", "2", "--set", "pipeline.seed=7"]).exits(0);
    for (attempt, seed, prompt) in [("a", 7, "Say #21#."), ("a/attempt-2", 8, "Say #24#.")] {
        let result = workspace.result(attempt);
        assert_eq!(
            [&result["seed"], &result["task_prompt"], &result["reward"]],
            [&json!(seed), &json!(prompt), &json!(1.0)]
        );
    }
    workspace.eval(&["--repeats", "3"]).exits(2).logs("pipeline.seed was 7, and is now 0");
}

#[test]
fn a_judge_model_is_told_the_attempt_s_own_prompt() {
    let model = FakeModel::start(|request| match request.tool_names().len() {
        0 => Reply::text(&json!({"correct": request.text().contains("Worded by setup")}).to_string()),
        _ => terminate("In Paris"),
    });
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({"judge_llm": model.section()}));
    add_task(&workspace, "a", json!({"setup": page("return 'Worded by setup.'"), "ground_truth": "Paris"}));
    workspace.eval(&[]).exits(0);
    workspace.run(&["judge"]).exits(0).prints("(1/1)");
}

#[test]
fn leaving_for_a_blank_page_is_wrong_and_no_error() {
    let model = FakeModel::start(|request| match request.turn() {
        0 => act(json!({"action": "go_to_url", "url": "about:blank"})),
        _ => terminate(""),
    });
    let workspace = Workspace::with_model(&model);
    add_task(&workspace, "a", json!({"done": page("return count > 0"), "check": page("return count === 0")}));
    workspace.eval(&[]).exits(0);
    assert_eq!(check_of(&workspace, "a"), (false, 0.0, "The agent closed or left the task's page.".into()));
}

#[test]
fn an_agent_may_stray_to_a_page_on_which_done_throws() {
    let model = FakeModel::start(|request| match request.turn() {
        0 => act(json!({"action": "go_to_url", "url": "help.html"})),
        1 => act(json!({"action": "go_back"})),
        _ => click(request, "Add"),
    });
    let workspace = Workspace::with_model(&model);
    add_task(&workspace, "a", json!({"done": page("return count > 0"), "check": page("return count === 1")}));
    workspace.add_page("a", "help.html", "Help");
    workspace.eval(&[]).exits(0).prints("1 done");
    assert!(check_of(&workspace, "a").0);
}

#[test]
fn a_command_agent_is_checked_in_the_tab_that_last_had_input() {
    let workspace = Workspace::new();
    workspace.configure(json!({"agent": {"type": "command", "command": ["sleep", "600"]}}));
    let both = page("return window.count > 0");
    add_task(&workspace, "a", json!({"done": both, "check": both}));
    // The page stands in for the agent: it opens another tab, and then has input in its own.
    let script = "<script>window.back = () => { window.count = 1; dispatchEvent(new Event('input')) }; open('help.html')</script>";
    workspace.add_page("a", "index.html", script);
    workspace.add_page("a", "help.html", "<script>onload = opener.back</script>");
    workspace.eval(&[]).exits(0).prints("1 done");
    assert!(check_of(&workspace, "a").0);
}

#[test]
fn an_agent_that_only_gives_up_is_wrong_and_stops_no_run() {
    let model = clicker("Add", 0);
    let workspace = Workspace::with_model(&model);
    add_task(&workspace, "a", json!({"check": page("return count > 0")}));
    workspace.eval(&["--repeats", "10"]).exits(0);
    assert_eq!(reported(&workspace)["counts"]["wrong"], 10);
}

#[test]
fn a_key_of_another_shape_is_metadata() {
    let model = FakeModel::start(|_| terminate("Paris"));
    let workspace = Workspace::with_model(&model);
    let keys = json!({
        "ground_truth": "Paris", "setup": "easy", "done": true, "server": {"region": "eu"},
        "check": {"command": "false"}, "max_steps": "many", "viewport": [1, 2],
    });
    add_task(&workspace, "a", keys);
    let done = workspace.eval(&["--filter", "server.region=eu", "--filter", "setup=easy"]).exits(0);
    assert_eq!(done.logs("`check` does not run").stderr.matches("does not run").count(), 1);
    assert_eq!(
        [&workspace.result("a")["reward"], &workspace.result("a")["max_steps"]],
        [&Value::Null, &json!(50)]
    );
    workspace.run(&["judge"]).exits(0).prints("1 by rules");
}

#[test]
fn a_command_agent_is_stopped_by_done_and_fails_if_it_closes_the_page() {
    let agent = r#"
import json, os, time, urllib.request
devtools = os.environ["WEBFORGE_CDP_URL"]
tabs = lambda: [tab["id"] for tab in json.load(urllib.request.urlopen(devtools + "/json/list")) if tab["type"] == "page"]
open_tab = lambda url: urllib.request.urlopen(urllib.request.Request(f"{devtools}/json/new?{url}", method="PUT"))
if os.environ["WEBFORGE_TASK_ID"] == "closes":
    [tab] = tabs()
    open_tab(os.environ["WEBFORGE_START_URL"])
    urllib.request.urlopen(devtools + "/json/close/" + tab)
    while tab in tabs():
        time.sleep(0.01)
elif os.environ["WEBFORGE_TASK_ID"] == "lingers":
    open_tab("about:blank")
    time.sleep(600)
print(os.environ["WEBFORGE_TASK_PROMPT"])
"#;
    let workspace = Workspace::new();
    workspace.write("agent.py", agent);
    workspace.configure(json!({"agent": {"type": "command", "command": ["python3", "agent.py"]}}));
    add_task(
        &workspace,
        "answers",
        json!({"setup": page("return 'Echo.'"), "check": page("return answer === 'Echo.'")}),
    );
    add_task(&workspace, "closes", json!({"check": page("return true")}));
    add_task(
        &workspace,
        "lingers",
        json!({"done": page("return ++count > 20"), "check": page("return count === 21")}),
    );
    add_task(&workspace, "broken", json!({"done": page("return misspelt")}));
    workspace.eval(&[]).exits(3);
    assert_error(&workspace, "broken", "check", "done threw ReferenceError");
    assert_eq!(["answers", "closes", "lingers"].map(|id| check_of(&workspace, id).0), [true, false, true]);
    assert_eq!(workspace.result("lingers")["finish_reason"], "done");
}
