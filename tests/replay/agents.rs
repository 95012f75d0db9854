//! An honest run replays, whichever agent made it and however its attempts ended.

use std::time::Duration;

use super::*;
use crate::navidom::{Role, plan, role};
use crate::webvoyager::say;

#[test]
fn tabs_prompts_extraction_and_several_actions_in_a_turn_replay() {
    let model = FakeModel::start(|request| {
        let call = |arguments| ("browser_use", arguments);
        let click_on = |label| call(json!({"action": "click_element", "index": request.index(label)}));
        match request.turn() {
            _ if request.tool_names().is_empty() => Reply::text("Nothing."),
            0 => Reply::calls(&[click_on("Ask"), call(json!({"action": "send_keys", "keys": "Bo Enter"}))]),
            1 => click(request, "Ask"),
            // This dismisses the prompt.
            2 => act(json!({"action": "extract_content", "goal": "All"})),
            3 => click(request, "Open"),
            4 => {
                Reply::calls(&[call(json!({"action": "close_tab"})), call(json!({"action": "scroll_down"}))])
            }
            _ => terminate("K-1"),
        }
    });
    let workspace = workspace(&model, "virtual");
    workspace.configure(json!({"agent": {"type": "full"}}));
    let page = "<button onclick=\"out.append(' Got ' + prompt('Name?'))\">Ask</button><p id=out></p>
        <a href=other.html target=_blank>Open</a><p style='margin-top: 2000px'>Small print</p>";
    workspace.add_task("a", "K-1", page);
    workspace.add_page("a", "other.html", "Another page");
    workspace.eval(&[]).exits(0);
    assert!(workspace.read("output/a/trace/trace.jsonl").contains("Got Bo Got null"));
    replay(&workspace, &[]).exits(0).prints("1 attempt: 1 identical, 0 different, 0 not replayed.");

    replace_in(&workspace, "websites/a/index.html", "Small print", "Other print");
    let done = replay(&workspace, &["--no-screenshots"]).exits(1);
    done.prints("turn 3: the page that extract_content reads differs\n    + Other print");
}

#[test]
fn each_repeat_gets_its_seed_viewport_start_time_and_ending() {
    let model = FakeModel::start(|request| click(request, "Reveal"));
    let workspace = workspace(&model, "virtual");
    workspace.configure(json!({"pipeline": {"seed": 7, "max_workers": 2}}));
    let setup = "out.append(seed, ' ', Math.random(), ' ', new Date().toDateString()); return `Seed ${seed}`";
    let (setup, check) = (json!({"page": setup}), json!({"page": IS_REVEALED}));
    // The config's viewport wins over this one.
    let viewport = json!({"width": 300, "height": 300});
    add_task(
        &workspace,
        "done",
        REVEAL,
        json!({"setup": setup, "done": check, "check": check, "viewport": viewport}),
    );
    add_task(
        &workspace,
        "limit",
        REVEAL,
        json!({"setup": setup, "max_steps": 2, "start_time": "2020-02-03T10:00:00Z"}),
    );
    workspace.eval(&["--repeats", "2"]).exits(0);
    assert_eq!(
        ["done", "limit"].map(|id| workspace.result(id)["finish_reason"].clone()),
        ["done", "max_steps"]
    );
    replay(&workspace, &[]).exits(0).prints("4 attempts: 4 identical");

    replace_in(&workspace, "output/done/attempt-2/result.json", "Seed 8", "Seed 9");
    replay(&workspace, &["--task-id", "done"])
        .exits(1)
        .prints(
            "done, attempt 2\n  at the start: the prompt from `setup` differs\n    - Seed 9\n    + Seed 8",
        )
        .prints("2 attempts: 1 identical, 1 different");
}

#[test]
fn a_time_out_replays_whether_or_not_the_action_that_it_cut_off_took_effect() {
    const LIMIT: Duration = Duration::from_secs(1);
    let model = FakeModel::start(|_| {
        // The time limit is the event, and only time brings it on.
        std::thread::sleep(LIMIT);
        act(json!({"action": "wait", "seconds": 120}))
    });
    let workspace = workspace(&model, "real");
    workspace.configure(json!({"agent": {"task_timeout_seconds": LIMIT.as_secs()}}));
    add_task(&workspace, "a", REVEAL, json!({"check": {"page": IS_REVEALED}}));
    workspace.eval(&[]).exits(0);
    assert_eq!(workspace.result("a")["finish_reason"], "timeout");
    replay(&workspace, &[]).exits(0).prints("1 identical");

    let trace = "output/a/trace/trace.jsonl";
    let (wait, click) = (r#"{"action":"wait","seconds":120.0}"#, r#"{"action":"click_element","index":1}"#);
    replace_in(&workspace, trace, &format!(r#""action":{wait}"#), &format!(r#""action":{click}"#));
    replay(&workspace, &[]).exits(0).prints("1 identical");
    pass_the_check(&workspace, "a");
    replay(&workspace, &[]).exits(0).prints("1 identical");
}

#[test]
fn webvoyager_replays_with_black_marks_coloured_ones_and_its_tree() {
    let model = FakeModel::start(|request| match request.turn() {
        0 => say("Click [1]"),
        _ => say("ANSWER; **K-1**"),
    });
    for setting in ["agent.fix_box_color=true", "agent.fix_box_color=false", "image.use_image=false"] {
        let workspace = workspace(&model, "virtual");
        workspace.add_task("a", "K-1", REVEAL);
        workspace.eval(&["--set", "agent.type=webvoyager", "--set", setting]).exits(0);
        assert!(workspace.read("output/a/trace/trace.jsonl").contains("Code: K-1"));
        replay(&workspace, &[]).exits(0).prints("1 identical");
        if setting.starts_with("image") {
            replace_in(&workspace, "websites/a/index.html", "Welcome", "Hello");
            replay(&workspace, &[]).exits(1).prints("turn 1: the accessibility tree differs");
        }
    }
}

#[test]
fn navidom_replays_with_and_without_images() {
    let model = FakeModel::start(|request| {
        Reply::text(&match role(request) {
            Role::Planning if request.text().contains("Show it.") => plan("none", "no", "finished", "K-1"),
            Role::Planning => plan("none", "no", "ongoing", "Show it."),
            Role::Act => json!({"action": "click_element", "index": request.index("Reveal")}).to_string(),
            Role::Filter => "1: keep".into(),
            Role::Feedback => "- [x] Find the code".into(),
            _ => "K-1".into(),
        })
    });
    for setting in ["image.use_image=true", "image.use_image=false"] {
        let workspace = workspace(&model, "virtual");
        workspace.add_task("a", "K-1", REVEAL);
        workspace.eval(&["--set", "agent.type=navidom", "--set", setting]).exits(0);
        assert_eq!(workspace.result("a")["answer"], "K-1");
        replay(&workspace, &[]).exits(0).prints("1 identical");
    }
}

#[test]
fn the_oracle_replays_and_a_demo_needs_no_sites() {
    let workspace = Workspace::new();
    workspace.add_task("a", "K-1", REVEAL);
    workspace.add_solution(
        "a",
        json!([{"do": "click", "label": "Reveal"}, {"do": "read", "pattern": "Code: (?<answer>\\S+)"}]),
    );
    workspace.eval(&["--set", "agent.type=oracle", "--set", "browser.clock=virtual"]).exits(0);
    assert_eq!(workspace.result("a")["answer"], "K-1");
    replay(&workspace, &[]).exits(0).prints("1 identical");

    workspace.run(&["demo", "--task-id", "6f21a9c5e8b740d3"]).exits(0);
    workspace.run(&["replay", "demo-output"]).exits(0).prints("0 different, 0 not replayed");
}
