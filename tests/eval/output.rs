//! What a run stores and prints.

use serde_json::{Value, json};

use super::{asked, assert_nothing_stale, having, invocations, solve, stored, task_of, workspace_with};
use crate::support::{FakeModel, Reply, Running, act, terminate};

#[test]
fn a_run_stores_results_traces_and_what_was_measured() {
    let model = FakeModel::start(|request| match request.turn() {
        0 => act(json!({"action": "wait", "seconds": 0})),
        1 => act(json!({"action": "click_element", "index": request.index("Press")})),
        _ => solve(request),
    });
    let workspace = workspace_with(&model, &["a"]);
    workspace.add_row(json!({"id": "../b c", "task_prompt": "Do task <b>.", "url": "/a/index.html"}));
    workspace.configure(json!({"llm": {"price": {"input": 10, "output": 50}}}));
    let run = workspace.eval(&["--workers", "2"]).exits(0);
    run.prints("Finished 2 of 2 attempts")
        .prints("720 tokens, cost 0.0120")
        .prints("Next: webforge judge\n")
        .logs("[2/2]");

    let result = workspace.result("a");
    let tokens = json!({
        "prompt_tokens": 300, "completion_tokens": 60, "total_tokens": 360,
        "prompt_tokens_cached": 0, "prompt_tokens_uncached": 300,
    });
    let expected = json!({
        "task_prompt": "Do task <a>.", "ground_truth": "a", "success": true, "answer": "a", "steps": [],
        "llm_turns": 3, "max_steps": 50, "stats": {"total_steps": 3, "total_actions": 2, "token_usage": tokens},
        "task_id": "a", "attempt": 1, "finish_reason": "terminated", "restarts": 0, "call_retries": 0,
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&result[key], value, "{key}");
    }
    assert!(result["elapsed_time_seconds"].as_f64().unwrap() > 0.0);

    let trace = workspace.trace("a");
    let screenshots: Vec<_> = trace.iter().filter_map(|event| event["screenshot"].as_str()).collect();
    assert_eq!(screenshots, ["001.jpg", "001.jpg", "002.jpg", "003.jpg"], "an unchanged page is stored once");
    assert_eq!(trace.last().unwrap()["final"], true);
    assert!(std::fs::read(workspace.path("output/a/trace/002.jpg")).unwrap().starts_with(b"\xff\xd8"));

    let folders = having(&workspace, "result.json");
    assert!(folders[1].starts_with("b_c~"), "{folders:?}");
    assert_eq!(workspace.result(&folders[1])["task_id"], "../b c");
    assert_eq!(workspace.json("output/run.json")["settings"]["llm"]["model"], "fake");
    let [invocation] = &invocations(&workspace)[..] else { panic!("one command ran") };
    assert_eq!(invocation["spending"]["prompt_tokens"], 600);
    assert_eq!(invocation["tasks"][0]["metadata"]["level"], 1);
    assert!(invocation["chromium_version"].as_str().unwrap().contains('.'));
    assert_nothing_stale(&workspace);
}

#[test]
fn an_id_with_capitals_names_its_folder_and_its_namesake_gets_another() {
    let model = FakeModel::start(solve);
    let workspace = workspace_with(&model, &["Task-A"]);
    let twin = json!({"id": "task-a", "task_prompt": "Do task <b>.", "ground_truth": "b", "url": "/Task-A/"});
    workspace.add_row(twin);
    workspace.eval(&["--task-id", "Task-A"]).exits(0);
    workspace.eval(&[]).exits(0);

    let folders = having(&workspace, "result.json");
    assert!(folders[0] == "Task-A" && folders[1].starts_with("task-a~"), "{folders:?}");
    assert_eq!(asked(&model), ["Task-A", "b"]);
    workspace.run(&["judge"]).exits(0).prints("(2/2)");
}

#[test]
fn raising_repeats_adds_only_the_new_attempts_each_with_its_seed() {
    let model = FakeModel::start(solve);
    let workspace = workspace_with(&model, &["a"]);
    workspace.configure(json!({"llm": {"seed": 7}}));
    workspace.eval(&[]).exits(0);
    workspace.eval(&["--repeats", "3"]).exits(0).prints("Finished 3 of 3");

    let seeds: Vec<Value> = model.requests().iter().map(|request| request.body["seed"].clone()).collect();
    assert_eq!(seeds, [7, 8, 9]);
    assert_eq!(having(&workspace, "result.json"), ["a/attempt-2", "a/attempt-3", "a"]);
}

#[test]
fn no_key_reaches_a_file_or_a_log_even_when_it_is_echoed() {
    const KEY: &str = "sk-test-0123456789abcdef";
    let model = FakeModel::start(|request| {
        let echo = format!("you sent {:?}", request.headers["authorization"]);
        match task_of(request).as_str() {
            "answer" => terminate(&echo),
            "outage" => Reply::error(500, "server_error", &echo),
            _ => Reply::error(401, "invalid_api_key", &echo),
        }
    });
    let workspace = workspace_with(&model, &["answer", "outage", "refusal"]);
    workspace.add_page("answer", "index.html", &format!("<p>The page knows {KEY} too"));
    workspace.configure(json!({"llm": {"extra_headers": {"x-api-key": KEY}}}));
    let mut command = workspace.eval_command(&["-vvv"]);
    command.env("RUST_LOG", "trace,webforge=trace");
    let run = Running::start(command).finish().exits(1).logs("you sent");

    assert!(!run.stdout.contains(KEY) && !run.stderr.contains(KEY));
    assert!(workspace.read("output/outage/error.json").contains("[redacted]"));
    assert!(workspace.read("output/answer/trace/trace.jsonl").contains("The page knows [redacted] too"));
    for name in stored(&workspace) {
        let bytes = std::fs::read(workspace.path(&format!("output/{name}"))).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains(KEY), "{name} holds the key");
    }
}

#[test]
fn live_tasks_need_no_website_dir_and_a_site_that_is_down_is_not_the_agents_failure() {
    let site = FakeModel::start(|request| match request.path.as_str() {
        "/v1/down" => Reply::raw(503, "text/html", "Later"),
        _ => Reply::raw(200, "text/html", "<p>Rooms are free"),
    });
    let model = FakeModel::start(solve);
    let workspace = workspace_with(&model, &[]);
    for page in ["down", "up"] {
        let question = format!("Do task <{page}>. Book a room for March 3, 2019.");
        workspace.add_row(
            json!({"id": page, "web_name": "Inn", "ques": question, "web": format!("{}/{page}", site.url)}),
        );
    }
    workspace.run(&["eval", "--task-file", "tasks.jsonl"]).exits(3).prints("1 site").logs("passed");

    assert_eq!(asked(&model), ["up"]);
    assert!(model.requests()[0].page().contains("Rooms are free"));
    assert_eq!(workspace.json("output/down/error.json")["cause"], "site");
}
