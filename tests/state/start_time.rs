//! A row's own `start_time`, and the date that agents are told.

use super::*;

const TOLD: &str = "Today is Tuesday, May 7, 2041.";

/// It is a day later in Tokyo than in UTC. Each task's check gives the page's year as its reason.
fn workspace() -> (FakeModel, Workspace) {
    let model = clicker("Add", 0);
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({"browser": {"timezone": "Asia/Tokyo"}}));
    let check = page("return {correct: true, reason: `${new Date().getFullYear()}`}");
    add_task(&workspace, "own", json!({"start_time": "2041-05-06T20:00:00Z", "check": check}));
    add_task(&workspace, "unread", json!({"start_time": "5/6/2041 20:00", "check": check}));
    (model, workspace)
}

#[test]
fn a_row_s_start_time_sets_the_clock_and_is_told() {
    let (model, workspace) = workspace();
    workspace
        .eval(&[])
        .exits(0)
        .logs("`start_time` sets no clock, and is kept as metadata, first in task \"unread\"");
    assert_eq!(check_of(&workspace, "own").2, "2041");
    assert_ne!(check_of(&workspace, "unread").2, "2041");
    assert!(model.requests()[0].text().contains(&format!("Do task <own>.\n\n{TOLD}")));
    assert!(!model.requests()[1].text().contains("Today is"));
    assert_eq!(workspace.result("own")["task_prompt"], "Do task <own>.");
}

#[test]
fn the_user_s_start_time_wins() {
    let (model, workspace) = workspace();
    workspace.eval(&["--set", "browser.start_time=2035-01-01"]).exits(0).logs("browser.start_time overrides");
    assert_eq!(check_of(&workspace, "own").2, "2035");
    assert!(model.requests().iter().all(|it| it.text().contains("Today is Monday, January 1, 2035.")));
}

#[test]
fn every_agent_is_told_the_date_and_sees_no_other() {
    let (model, workspace) = workspace();
    let any_date = regex::Regex::new(r"\b20\d\d-\d\d-\d\d").unwrap();
    for agent in ["full", "webvoyager", "navidom"] {
        let before = model.requests().len();
        workspace.eval(&[
            "--task-id",
            "own",
            "--agent",
            agent,
            "--output-dir",
            agent,
            "--set",
            "agent.max_steps=1",
        ]);
        let first = model.requests()[before].body.to_string();
        assert!(first.contains(TOLD) && !any_date.is_match(&first), "{agent}: {first}");
    }
    workspace
        .configure(json!({"agent": {"type": "command", "command": ["printenv", "WEBFORGE_TASK_PROMPT"]}}));
    workspace.eval(&["--task-id", "own"]).exits(0);
    assert_eq!(workspace.result("own")["answer"], TOLD);
}

#[test]
fn a_run_that_began_without_dates_resumes_without_them() {
    let (model, workspace) = workspace();
    workspace.eval(&["--task-id", "unread"]).exits(0);
    let mut record = workspace.json("output/run.json");
    record.as_object_mut().unwrap().remove("tells_date").unwrap();
    workspace.write("output/run.json", record.to_string());
    workspace.eval(&[]).exits(0);
    assert_ne!(check_of(&workspace, "own").2, "2041");
    assert!(!model.requests()[1].text().contains("Today is"));
}
