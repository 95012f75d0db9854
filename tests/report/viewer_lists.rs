//! The viewer's overview, list and two panes, in real Chromium, on folders that the tests write.

use serde_json::json;

use super::report;
use super::runs::RunFolder;
use super::tab::Tab;
use crate::support::Workspace;

const IDS: &str = ".list td a";

fn save_run(workspace: &Workspace, name: &str, outcomes: [&str; 4]) {
    let mut run = RunFolder::new(workspace, name, name);
    let rows = [("t10", 3, "domain_1"), ("t2", 1, "domain_2"), ("t3", 2, "domain_1"), ("j1", 1, "domain_1")];
    for ((id, level, domain), outcome) in rows.into_iter().zip(outcomes) {
        run.task(id, json!({"level": level, "domain": domain}), outcome);
    }
    run.save();
}

#[test]
fn tasks_are_searched_filtered_sorted_and_stepped_through() {
    let workspace = Workspace::new();
    save_run(&workspace, "output", ["s", "c", "e", "w"]);
    report(&workspace, &[]).exits(0);
    let mut tab = Tab::open(&workspace.path("output/report.html"));
    tab.shows(".warnings", "1 error");
    tab.click(".counts a", "2 wrong");
    tab.shows(".count", "2 of 4");
    assert_eq!(tab.texts(IDS), ["t10", "j1"]);
    tab.choose("Verdict", "Any");

    for (label, option, ids) in [
        ("Level", "1", ["t2", "j1"].as_slice()),
        ("Domain", "Content Moderation", &["t2"]),
        ("Finish reason", "max_steps", &["t10"]),
        ("Verdict", "missing", &[]),
    ] {
        tab.choose(label, option);
        assert_eq!(tab.texts(IDS), ids, "{label}");
        tab.choose(label, "Any");
    }
    for (column, ids) in [
        ("Verdict", ["t2", "t10", "j1", "t3"]),
        ("Domain", ["t10", "t3", "j1", "t2"]),
        ("Finish reason", ["t10", "t3", "t2", "j1"]),
        ("Task", ["j1", "t2", "t3", "t10"]),
        ("Level", ["t2", "j1", "t3", "t10"]),
        ("Level", ["t10", "t3", "t2", "j1"]),
    ] {
        tab.click("th button", column);
        assert_eq!(tab.texts(IDS), ids, "{column}");
    }

    tab.click(IDS, "t10");
    tab.shows(".outcome", "max_steps");
    tab.press("j");
    tab.shows(".outcome", "It is down.");
    tab.press("k");
    tab.shows("h1", "t10");
    tab.press("Escape");
    tab.shows(".count", "4 of 4");
    ["/", "R", "o", "m", "e"].into_iter().for_each(|key| tab.press(key));
    assert_eq!(tab.texts(IDS), ["j1"]);
    tab.assert_clean();
}

#[test]
fn a_flipped_task_opens_side_by_side_and_every_view_fits_a_phone() {
    let workspace = Workspace::new();
    save_run(&workspace, "old", ["wc", "cc", "ww", "cc"]);
    save_run(&workspace, "new", ["ww", "cc", "cc", "cc"]);
    report(&workspace, &["old", "new", "--published"]).exits(0);
    let mut tab = Tab::open(&workspace.path("old/report.html"));
    let assert_fits_a_phone = |tab: &mut Tab| {
        tab.resize(360);
        tab.wait_for("innerWidth === 360");
        assert_eq!(tab.eval("document.documentElement.scrollWidth <= innerWidth"), true);
        tab.resize(1280);
        tab.wait_for("innerWidth === 1280");
    };
    tab.shows(".comparison", "could be noise");
    assert_eq!(tab.texts(".band:first-child .value"), ["62.55/8", "75.06/8", "$0.5000", "$0.5000"]);
    assert_fits_a_phone(&mut tab);

    // The first attempts at `t10` failed in both runs, so they would not show the difference.
    tab.click(".comparison a", "old did better on 1");
    tab.click(IDS, "t10");
    tab.shows("h1", "t10");
    assert_eq!(tab.texts(".choice .run-name"), ["old · attempt 2", "new · attempt 1"]);
    assert_eq!(tab.texts(".outcome .badge"), ["correct", "wrong"]);
    assert_eq!(tab.eval("new Set(all('.pane').map((pane) => pane.offsetTop)).size"), 1);
    assert_fits_a_phone(&mut tab);

    tab.click(".choice a", "Close");
    tab.choose("Compare with", "new · attempt 2");
    tab.shows(".two", "new · attempt 2");
    tab.press("c");
    tab.click(".top a", "Marks");
    tab.shows(".labels", "Download");
    assert_fits_a_phone(&mut tab);

    tab.click(".top a", "Tasks");
    tab.choose("Verdict", "both correct and wrong");
    assert_eq!(tab.texts(IDS), [["t10"; 4], ["t3"; 4]].concat());
    assert_fits_a_phone(&mut tab);

    let background = "getComputedStyle(document.body).backgroundColor";
    tab.prefer("light");
    let light = tab.eval(background);
    tab.prefer("dark");
    assert_ne!(tab.eval(background), light);
    tab.click("#theme", "");
    assert_eq!(tab.eval(background), light);
    tab.assert_clean();
}

#[test]
fn the_full_benchmark_makes_a_small_page_whatever_its_texts() {
    let workspace = Workspace::new();
    for n in 0..934 {
        let long = "<a> \"长\"\n".repeat(500);
        let result = json!({"task_prompt": long, "ground_truth": "Paris", "answer": long, "llm_turns": 20});
        workspace.write(&format!("output/{n:016x}/result.json"), result.to_string());
    }
    report(&workspace, &[]).exits(0);
    let bytes = workspace.read("output/report.html").len();
    assert!(bytes < 2_000_000, "{bytes}");

    let mut tab = Tab::open(&workspace.path("output/report.html"));
    tab.click(".top a", "Tasks");
    tab.shows(".count", "934 of 934");
    let first = tab.texts(IDS).len();
    tab.click(".list-end button", "Show more");
    assert!(first < tab.texts(IDS).len());
    tab.assert_clean();
}

#[test]
fn the_headline_weighs_tasks_alike_and_lost_files_are_listed_as_text() {
    let workspace = Workspace::new();
    let mut run = RunFolder::new(&workspace, "output", "m");
    let lost = json!([{"url": "https://cdn.test/<b>a</b>.png", "reason": "no answer <i>in time</i>"}]);
    run.task("a", json!({}), "ccc");
    run.task_with("b", json!({}), "w", json!({"lost_resources": lost}));
    run.save();
    report(&workspace, &[]).exits(0);
    let mut tab = Tab::open(&workspace.path("output/report.html"));
    tab.shows(".headline", "%");
    assert_eq!(tab.texts(".headline .figure b"), ["50.0%"]);
    assert_eq!(tab.eval("all('.shares i').map((bar) => bar.style.flexGrow)"), json!(["0.5", "0.5"]));
    assert!(tab.texts(".headline")[0].contains("webforge 0.1.0"));

    tab.click(".top a", "Tasks");
    tab.click(IDS, "b");
    tab.shows("h1", "b");
    assert_eq!(tab.texts(".lost p"), ["https://cdn.test/<b>a</b>.png: no answer <i>in time</i>"]);
    tab.assert_clean();
}

#[test]
fn tasks_that_share_only_an_id_are_listed_apart_and_never_side_by_side() {
    let workspace = Workspace::new();
    RunFolder::new(&workspace, "ours", "m").with_tasks("c");
    workspace.write("theirs/t0/result.json", json!({"task_prompt": "Bake.", "answer": "Bread"}).to_string());
    report(&workspace, &["ours", "theirs"]).exits(0);
    let mut tab = Tab::open(&workspace.path("ours/report.html"));
    tab.click(".top a", "Tasks");
    tab.shows(".count", "2 of 2");
    assert_eq!(tab.texts(".list td.is-task span"), ["Do task <t0>.", "Bake."]);
    tab.click(".list td", "Bake.");
    tab.shows(".outcome", "Bread");
    assert_eq!(tab.texts(".choice select"), [""; 0]);
    tab.assert_clean();
}
