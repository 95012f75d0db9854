//! The viewer's page is what its address says, however the reader got there.

use serde_json::json;

use super::report;
use super::runs::RunFolder;
use super::tab::Tab;
use crate::support::Workspace;

const OPENED: &str = ".list [aria-current=true] a";
const TURNS: &str = ".numbers [aria-current=true]";
const ALERTS: &str = "[role=alert]";

/// Tasks `t0` to `t2`, with two attempts of three turns each.
fn open_run_with_turns(workspace: &Workspace) -> Tab {
    let mut run = RunFolder::new(workspace, "output", "m");
    for id in ["t0", "t1", "t2"] {
        let steps =
            [1, 2, 3].map(|n| json!({"observation": format!("{id} at {n}"), "reasoning": "", "action": ""}));
        run.task_with(id, json!({"level": 1}), "cw", json!({"steps": steps}));
    }
    run.save();
    report(workspace, &[]).exits(0);
    Tab::open(&workspace.path("output/report.html"))
}

#[test]
fn a_row_far_down_is_marked_and_in_sight_after_back_escape_or_a_reload() {
    let workspace = Workspace::new();
    RunFolder::new(&workspace, "output", "m").with_tasks(&"c ".repeat(320));
    report(&workspace, &[]).exits(0);
    let mut tab = Tab::open(&workspace.path("output/report.html"));
    let assert_back_at = |tab: &mut Tab, id: &str, rows: usize| {
        tab.shows(OPENED, id);
        assert_eq!(tab.texts(OPENED), [id]);
        assert_eq!(tab.texts(".list tbody tr").len(), rows);
        let top = tab.eval(&format!("all('{OPENED}')[0].getBoundingClientRect().top")).as_f64().unwrap();
        assert!((100.0..800.0).contains(&top), "{top}");
    };
    tab.click(".top a", "Tasks");
    tab.click(".list-end button", "Show more");
    tab.reopen();
    tab.click(".list a", "t200");
    tab.shows("h1", "t200");
    tab.back();
    assert_back_at(&mut tab, "t200", 300);
    tab.reopen();
    assert_back_at(&mut tab, "t200", 300);

    tab.click(".list td", "Do task <t299>.");
    tab.press("j");
    tab.shows("h1", "t300");
    tab.reopen();
    tab.press("Escape");
    assert_back_at(&mut tab, "t300", 320);

    tab.choose("Verdict", "correct");
    assert_eq!((tab.texts(".list tbody tr").len(), tab.texts(OPENED).len()), (100, 0));
    tab.assert_clean();
}

#[test]
fn keys_that_come_before_an_attempt_has_loaded_act_on_that_attempt() {
    let workspace = Workspace::new();
    let mut tab = open_run_with_turns(&workspace);
    tab.open_at("view=attempt&task=t0&status=correct");
    tab.shows(".turn", "t0 at 1");
    tab.press_at_once(&["j", "ArrowRight"]);
    tab.shows(".turn", "t1 at 2");
    tab.reopen();
    tab.shows(".turn", "t1 at 2");

    // The arrow is for an attempt that is left before it has loaded.
    tab.press_at_once(&["k", "End", "j", "j"]);
    tab.shows("h1", "t2");
    assert_eq!(tab.texts(TURNS), ["1"]);
    tab.press_at_once(&["k", "Escape"]);
    tab.shows(OPENED, "t1");
    tab.assert_clean();
}

#[test]
fn what_the_address_names_in_vain_gets_a_notice() {
    let workspace = Workspace::new();
    let mut tab = open_run_with_turns(&workspace);
    for (keys, complaint) in [
        ("task=t9", "no task “t9”"),
        ("task=t1&a=1.3", "no attempt “1.3”"),
        ("task=t1&a=1.1&b=2.1", "no attempt “2.1”"),
    ] {
        tab.open_at(&format!("view=attempt&{keys}"));
        tab.shows(ALERTS, complaint);
        assert_eq!(tab.texts(".pane"), [""; 0], "{keys}");
    }
    tab.click(".attempts a", "m · attempt 2");
    tab.shows(".outcome", "Rome");
    assert_eq!(tab.texts(ALERTS), [""; 0]);

    tab.open_at("view=attempt&task=t1&turn=9");
    tab.shows(ALERTS, "no turn “9”");
    tab.open_at("view=constructor");
    tab.shows(ALERTS, "no view “constructor”");

    let keys =
        "level domain status run ending failure correction mark flip sort descending rows task theme cost";
    for key in keys.split(' ') {
        tab.open_at(&format!("view=tasks&q=t1&{key}=<b>9"));
        tab.shows(ALERTS, "“<b>9”");
        assert_eq!(tab.texts(".list td a"), ["t1", "t1"], "{key}");
    }
    tab.choose("Level", "1");
    assert_eq!(tab.texts(ALERTS), [""; 0]);
    tab.assert_clean();
}

#[test]
fn turn_theme_and_chart_outlast_closing_a_side_and_a_reload() {
    let workspace = Workspace::new();
    let mut tab = open_run_with_turns(&workspace);
    let background = "getComputedStyle(document.body).backgroundColor";
    tab.prefer("light");
    let light = tab.eval(background);
    tab.click("#theme", "");
    tab.click(".tabs button", "Time");
    tab.click(".top a", "Tasks");
    tab.click(".list a", "t1");

    for (closed, kept) in [("first", "3"), ("last", "2")] {
        tab.choose("Compare with", "m");
        tab.click(".two .pane:first-child .numbers button", "2");
        tab.click(".two .pane:last-child .numbers button", "3");
        tab.click(&format!(".pane:{closed}-child .choice a"), "Close");
        tab.wait_for("all('.pane').length === 1");
        assert_eq!(tab.texts(TURNS), [kept]);
        tab.reopen();
        tab.shows(TURNS, kept);
    }
    assert_ne!(tab.eval(background), light);
    tab.click(".top a", "Overview");
    tab.shows(".tabs [aria-pressed=true]", "Time");
    assert_ne!(tab.eval(background), light);
    tab.assert_clean();
}

#[test]
fn drawing_the_page_again_keeps_the_caret() {
    let workspace = Workspace::new();
    let mut tab = open_run_with_turns(&workspace);
    tab.open_at("view=tasks");
    tab.type_text("/rome");
    tab.eval("document.activeElement.setSelectionRange(0, 0)");
    tab.type_text("t2 ");
    tab.reopen();
    assert_eq!(tab.eval("all('.filters input')[0].value"), "t2 rome");
    assert_eq!(tab.texts(".list td a"), ["t2"]);
    tab.assert_clean();
}
