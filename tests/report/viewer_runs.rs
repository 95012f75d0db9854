//! The viewer keeps several runs and their repeats apart.

use serde_json::{Value, json};

use super::report;
use super::runs::RunFolder;
use super::tab::Tab;
use crate::support::Workspace;

const IDS: &str = ".list td a";

fn open_both(workspace: &Workspace) -> Tab {
    report(workspace, &["old", "new"]).exits(0);
    Tab::open(&workspace.path("old/report.html"))
}

#[test]
fn each_attempt_has_its_own_prompt_level_and_domain() {
    let workspace = Workspace::new();
    let runs = [("old", json!({}), "Buy 2."), ("new", json!({"level": 3, "domain": "domain_6"}), "Buy 7.")];
    for (name, metadata, prompt) in runs {
        let mut run = RunFolder::new(&workspace, name, name);
        run.task_with(
            "t",
            metadata,
            "c",
            json!({"task_prompt": prompt, "attempt": 1, "webforge_version": "0.2.0"}),
        );
        run.save();
        // A task's `setup` words its prompt anew for each attempt.
        let file = format!("{name}/_invocations/0.json");
        let mut invocation: Value = serde_json::from_str(&workspace.read(&file)).unwrap();
        invocation["tasks"][0]["code"] = json!({"setup": {"page": ""}});
        workspace.write(&file, invocation.to_string());
    }
    let mut tab = open_both(&workspace);
    tab.click(".top a", "Tasks");
    tab.shows(".count", "2 of 2");
    assert_eq!(tab.texts("td.is-task span"), ["Buy 2.", "Buy 7."]);
    assert_eq!(tab.texts("td.is-level, td.is-domain"), ["–", "–", "3", "Tool Usage"]);

    tab.choose("Level", "3");
    assert_eq!(tab.texts("td.is-run"), ["new"]);
    tab.click(IDS, "t");
    tab.shows(".task .tag", "Level 3");
    tab.choose("Compare with", "old");
    tab.shows(".two", "old");
    assert_eq!(tab.texts(".pane .description"), ["Level 3Tool UsageBuy 7.", "Buy 2."]);
    assert_eq!(tab.texts(".task .tag"), [""; 0]);
    tab.assert_clean();
}

#[test]
fn long_names_of_runs_are_shown_whole_with_their_attempts() {
    let workspace = Workspace::new();
    let names = ["claude-sonnet-4-5-20250929", "accounts/fireworks/models/qwen3-vl-235b-a22b-instruct"];
    RunFolder::new(&workspace, "old", names[0]).with_tasks("cw");
    RunFolder::new(&workspace, "new", names[1]).with_tasks("cw");
    let mut tab = open_both(&workspace);
    tab.click(".top a", "Tasks");
    tab.shows(".count", "4 of 4");
    assert_eq!(tab.texts(".is-run .run-name"), [names[0], names[0], names[1], names[1]]);
    assert_eq!(tab.texts(".is-run .repeat"), ["attempt 1", "attempt 2"].repeat(2));
    for width in [1280, 360] {
        tab.resize(width);
        tab.wait_for(&format!("innerWidth === {width}"));
        let cut =
            "all('td.is-run, td.is-run *, .scrolls').filter((node) => node.scrollWidth > node.clientWidth)";
        assert_eq!(tab.eval(&format!("{cut}.length")), 0, "at {width}");
    }
}

#[test]
fn flipped_tasks_are_a_list_of_their_own_that_next_and_back_keep_to() {
    let workspace = Workspace::new();
    RunFolder::new(&workspace, "old", "old").with_tasks("ww cc cc cw ww");
    RunFolder::new(&workspace, "new", "new").with_tasks("cc cc ww cc ww");
    let mut tab = open_both(&workspace);
    tab.click(".comparison a", "new did better on 2");
    tab.shows(".count", "2 tasks");
    let list = ["Do task <t0>.", "Do task <t0>.", "Do task <t3>.", "Do task <t3>."];
    assert_eq!(tab.texts("td.is-task span"), list);

    // In this order, a task's two rows are apart.
    tab.click("th button", "Verdict");
    tab.click(IDS, "t0");
    tab.click(".task nav a", "Next");
    tab.shows("h1", "t3");
    assert_eq!(tab.texts(".choice .run-name"), ["old · attempt 2", "new · attempt 1"]);
    assert_eq!(tab.texts(".task nav a[href]"), ["All tasks", "Previous"]);
    tab.back();
    tab.back();
    assert_eq!(tab.texts(IDS), ["t0", "t3", "t0", "t3"]);
    assert_eq!(tab.texts(".list [aria-current=true] a"), ["t0", "t0"]);
    tab.assert_clean();
}

#[test]
fn next_keeps_two_runs_side_by_side_where_an_attempt_is_lacking() {
    let workspace = Workspace::new();
    RunFolder::new(&workspace, "old", "old").with_tasks("c c c");
    RunFolder::new(&workspace, "new", "new").with_tasks("cc c");
    let mut tab = open_both(&workspace);
    tab.open_at("view=attempt&task=t0&a=1.1&b=2.2");
    for (id, names) in
        [("t1", ["old · attempt 1", "new · attempt 1"].as_slice()), ("t2", &["old · attempt 1"])]
    {
        tab.press("j");
        tab.shows("h1", id);
        assert_eq!(tab.texts(".choice .run-name"), names);
    }
    tab.assert_clean();
}

#[test]
fn both_correct_and_wrong_looks_only_at_the_chosen_run() {
    let workspace = Workspace::new();
    RunFolder::new(&workspace, "old", "old").with_tasks("cw cc ww cc");
    RunFolder::new(&workspace, "new", "new").with_tasks("ww wc cc cc");
    let mut tab = open_both(&workspace);
    tab.click(".top a", "Tasks");
    tab.choose("Verdict", "both correct and wrong");
    tab.shows(".count", "3 tasks");
    for (run, id) in [("old", "t0"), ("new", "t1")] {
        tab.choose("Run", run);
        assert_eq!(tab.texts(IDS), [id, id]);
    }
}

#[test]
fn each_line_of_a_prompt_runs_in_its_own_direction() {
    let workspace = Workspace::new();
    let result = json!({"task_prompt": "מצא את המחיר.\nIn euros.", "answer": "5"});
    workspace.write("output/t/result.json", result.to_string());
    report(&workspace, &[]).exits(0);
    let mut tab = Tab::open(&workspace.path("output/report.html"));
    tab.open_at("view=tasks");
    assert_eq!(tab.line_sides("td.is-task span"), ["right"]);
    tab.click(IDS, "t");
    tab.shows("h1", "t");
    assert_eq!(tab.line_sides(".prompt"), ["right", "left"]);
}
