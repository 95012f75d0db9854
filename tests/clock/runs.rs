//! The clock as a part of a run's identity.

use super::*;

const TELLING: &str = "<script>document.write(`${new Date().toISOString()} Dice ${Math.random()}`)</script>";

#[test]
fn the_start_time_and_the_seed_are_chosen_recorded_and_kept() {
    let model = follower(&[]);
    let workspace = Workspace::with_model(&model);
    workspace.configure(json!({"browser": {"clock": "virtual", "timezone": "Asia/Tokyo"}}));
    workspace.add_task("a", "done", TELLING);
    workspace.eval(&["--repeats", "2"]).exits(0);
    let mut record = workspace.json("output/run.json");
    let start: jiff::Timestamp = record["start_time"].as_str().unwrap().parse().unwrap();
    assert!(
        start.to_string().ends_with("T03:00:00Z")
            && start.duration_until(jiff::Timestamp::now()).as_hours().abs() < 14
    );
    assert_eq!(workspace.result("a")["start_time"], record["start_time"]);
    let pages = Vec::from_iter(model.requests().iter().map(Request::page));
    assert!(pages.iter().all(|page| page.contains(&format!("{start:.3}"))), "{pages:?}");
    assert_ne!(pages[0], pages[1], "each attempt has its own seed");

    // As if the run had begun on another day.
    record["start_time"] = START.into();
    workspace.write("output/run.json", record.to_string());
    workspace.add_task("b", "done", TELLING);
    workspace.eval(&["--repeats", "2"]).exits(0);
    assert_last_page_has(&model, "2031-03-09T12:00:00.000Z");

    workspace.add_row(json!({"id": "c", "task_prompt": "Look.", "ground_truth": "done", "start_time": "2020-01-02T03:04:05Z"}));
    workspace.add_page("c", "index.html", TELLING);
    workspace.eval(&["--repeats", "2"]).exits(0);
    assert_last_page_has(&model, "2020-01-02T03:04:05.000Z");
}

#[test]
fn clocks_are_not_mixed_in_a_run_and_a_comparison_names_them() {
    let model = follower(&[]);
    let workspace = Workspace::with_model(&model);
    workspace.add_task("a", "done", "Hello");
    let virtually = ["--set", "browser.clock=virtual"];
    workspace.eval(&[]).exits(0);
    workspace.eval(&virtually).exits(2).logs("browser.clock");
    workspace.eval(&[&virtually[..], &["--output-dir", "other"]].concat()).exits(0);
    let report = workspace.run(&["report", "output", "other", "--no-html"]).exits(0);
    report.prints("ran on the real clock, and fake (browser.clock=virtual) on the virtual clock");
}

#[test]
fn live_sites_and_outside_agents_are_refused() {
    let model = follower(&[]);
    let workspace = virtual_workspace(&model);
    workspace.add_task("a", "done", "Hello");
    let command = ["--set", "agent.type=command", "--set", "agent.command=[python3]"];
    workspace.eval(&command).exits(2).logs("does not work with agent.type command");
    workspace.add_row(json!({"id": "b", "task_prompt": "Look.", "url": "https://shop.example/"}));
    workspace.eval(&[]).exits(2).logs("does not work on live sites");
    assert!(model.requests().is_empty() && !workspace.exists("output"));
}

#[test]
fn validate_replays_once_on_the_real_clock_and_names_a_task_that_needs_it() {
    let workspace = Workspace::new();
    // Only the virtual clock reads zero in a page's first script.
    for (id, shows) in [("either", "true"), ("real", "performance.now()"), ("virtual", "!performance.now()")]
    {
        workspace.add_task(id, "7", &format!("Count <script>if ({shows}) document.write(3 + 4)</script>"));
        workspace.add_solution(id, json!([{"do": "read", "pattern": r"Count (?<answer>\d)"}]));
    }
    let validated =
        workspace.run(&["validate", "--task-file", "tasks.jsonl", "--website-dir", "websites"]).exits(1);
    let validated =
        validated.prints("unsound    virtual").prints("warning: step 1: the task depends on real time");
    validated.prints("2 sound, 0 unproven, 1 unsound. 1 error, 1 warning.");
}
