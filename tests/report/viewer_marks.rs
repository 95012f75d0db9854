//! A reader marks attempts in the viewer, and downloads the marks.

use serde_json::json;

use super::report;
use super::runs::RunFolder;
use super::tab::Tab;
use crate::support::Workspace;

const MARKS: &str = ".list .marked";
const HEADER: &str = "\u{feff}task_id,attempt,correct,note,rerun\r\n";

fn open_run(workspace: &Workspace, outcomes: &str) -> Tab {
    RunFolder::new(workspace, "output", "m").with_tasks(outcomes);
    report(workspace, &[]).exits(0);
    Tab::open(&workspace.path("output/report.html"))
}

fn open_attempt(tab: &mut Tab, id: &str, keys: &str) {
    tab.open_at(&format!("view=attempt&task={id}&{keys}"));
    tab.shows("h1", id);
}

/// The lines after the header.
fn downloaded(tab: &mut Tab) -> String {
    tab.click(".top a", "Marks");
    tab.download(".labels button", "Download").1.strip_prefix(HEADER).unwrap().into()
}

#[test]
fn attempts_with_a_result_are_marked_by_key_or_button_and_listed() {
    let workspace = Workspace::new();
    let mut tab = open_run(&workspace, "w c e u c");
    open_attempt(&mut tab, "t0", "");
    // The note holds every key that would otherwise do something.
    tab.type_text("wncwxjk");
    tab.press("Enter");
    tab.type_text("cj");
    tab.shows("h1", "t1");
    tab.click(".marking button", "Wrong");
    assert_eq!(tab.texts(".marking [aria-pressed=true]"), ["Wrongw"]);
    tab.type_text("jc");
    tab.shows(".marking", "Only an attempt with a result");
    // With Caps Lock on.
    tab.press_at_once(&["J", "C", "J", "W", "X"]);
    tab.press("Escape");
    tab.shows(".count", "5 of 5");
    assert_eq!(tab.texts(MARKS), ["marked correct", "marked wrong", "marked correct"]);
    for (option, ids) in [("marked correct", ["t0", "t3"].as_slice()), ("not yet marked", &["t4"])] {
        tab.choose("Mark", option);
        assert_eq!(tab.texts(".list td a"), ids);
    }
    assert_eq!(downloaded(&mut tab), "t0,1,true,cwxjk,0\r\nt1,1,false,,0\r\nt3,1,true,,0\r\n");
    tab.assert_clean();
}

#[test]
fn next_goes_on_from_an_attempt_that_its_mark_took_out_of_the_list() {
    let workspace = Workspace::new();
    let mut tab = open_run(&workspace, "w c w w");
    open_attempt(&mut tab, "t2", "status=wrong&mark=none");
    tab.type_text("cj");
    tab.shows("h1", "t3");
    tab.press("k");
    tab.shows("h1", "t0");
}

#[test]
fn a_note_can_be_begun_before_its_attempt_has_loaded() {
    let workspace = Workspace::new();
    let mut tab = open_run(&workspace, "w c");
    open_attempt(&mut tab, "t0", "");
    let focused = tab.eval(
        "([...'jwn'].forEach((key) => dispatchEvent(new KeyboardEvent('keydown', {key}))),
            document.activeElement.ariaLabel)",
    );
    assert_eq!(focused, "Note");
    tab.shows(".outcome", "Ground truth");
    tab.type_text("kx");
    assert_eq!(downloaded(&mut tab), "t1,1,false,kx,0\r\n");
}

#[test]
fn each_run_has_its_own_file_and_command_and_each_side_its_own_keys() {
    let workspace = Workspace::new();
    RunFolder::new(&workspace, "my run", "org/m:1").with_tasks("cc");
    RunFolder::new(&workspace, "other", "org/m 1").with_tasks("cc");
    report(&workspace, &["my run", "other", "--bundle", "share"]).exits(0);
    let mut tab = Tab::open(&workspace.path("my run/report.html"));
    open_attempt(&mut tab, "t0", "a=1.1&b=2.2");
    tab.type_text("cWNright");
    tab.click(".top a", "Marks (2)");
    for (place, folder, name, line) in [
        (1, "'my run'", "labels-1-org-m-1.csv", "t0,1,true,"),
        (2, "other", "labels-2-org-m-1.csv", "t0,2,false,right"),
    ] {
        let panel = format!(".labels:nth-of-type({place})");
        tab.shows(&panel, &format!("webforge judge --output-dir {folder} --labels {name}"));
        let saved = tab.download(&format!("{panel} button"), "Download");
        assert_eq!(saved, (name.into(), format!("{HEADER}{line},0\r\n")));
    }
    tab.assert_clean();

    tab.load(&workspace.path("share/report.html"));
    open_attempt(&mut tab, "t0", "");
    tab.press("w");
    tab.click(".top a", "Marks");
    tab.shows(".labels", "--output-dir RUN --labels");
}

#[test]
fn the_file_quotes_what_it_must_and_holds_no_formula() {
    let notes = [
        ("a, \"b\" 长", "\"a, \"\"b\"\" 长\""),
        ("a;=1", "\"a;=1\""),
        ("=1+1", "'=1+1"),
        (" ＠x", "' ＠x"),
        ("-1+1", "'-1+1"),
        ("-1.5", "-1.5"),
        ("<img src=x>", "<img src=x>"),
    ];
    let workspace = Workspace::new();
    let mut run = RunFolder::new(&workspace, "output", "m");
    run.task("-t", json!({}), &"c".repeat(notes.len()));
    run.save();
    report(&workspace, &[]).exits(0);
    let mut tab = Tab::open(&workspace.path("output/report.html"));
    let mut expected = String::new();
    for ((note, cell), attempt) in notes.into_iter().zip(1..) {
        open_attempt(&mut tab, "-t", &format!("a=1.{attempt}"));
        tab.type_text(&format!("wn{note}"));
        expected += &format!("'-t,{attempt},false,{cell},0\r\n");
    }
    assert_eq!(downloaded(&mut tab), expected);
    tab.assert_clean();
}

#[test]
fn a_mark_outlasts_a_new_report_and_stays_with_its_run_and_result() {
    let workspace = Workspace::new();
    let mut tab = open_run(&workspace, "u u");
    open_attempt(&mut tab, "t0", "");
    tab.type_text("wjcnkept");
    let marks_after_report = |tab: &mut Tab, args: &[&str]| {
        report(&workspace, &[args, &["--html", "output/report.html"]].concat()).exits(0);
        tab.open_at("view=tasks");
        tab.texts(".list td.is-status")
    };
    assert_eq!(marks_after_report(&mut tab, &[]), ["unjudgedmarked wrong", "unjudgedmarked correct"]);

    // Its files are the same to the byte, and its page has the same address.
    RunFolder::new(&workspace, "twin", "m").with_tasks("u u");
    assert_eq!(marks_after_report(&mut tab, &["twin"]), ["unjudged"; 2]);

    // `t0` has another result, and `t1` only a new verdict. The run is now the second, by another path.
    RunFolder::new(&workspace, "output", "m").with_tasks("w c");
    let marks = marks_after_report(&mut tab, &["twin", "./output/"]);
    assert_eq!(marks, ["unjudged", "wrong", "unjudged", "correctmarked correct"]);
    assert_eq!(downloaded(&mut tab), "t1,1,true,kept,0\r\n");
}

#[test]
fn what_other_pages_store_is_shown_only_if_it_is_a_mark() {
    let workspace = Workspace::new();
    let mut tab = open_run(&workspace, "c");
    open_attempt(&mut tab, "t0", "");
    tab.press("c");
    tab.press("Escape");
    for (stored, marks) in [(r#"{"correct": false, "note": ""}"#, 1), ("{", 0), ("null", 0), ("{}", 0)] {
        tab.eval(&format!(
            "(localStorage.setItem(localStorage.key(0), {}), dispatchEvent(new StorageEvent('storage')))",
            json!(stored)
        ));
        assert_eq!(tab.texts(MARKS), ["marked wrong"].repeat(marks), "{stored}");
    }
    tab.assert_clean();
}

#[test]
fn marks_are_downloaded_where_storage_is_refused_or_full() {
    for fault in [
        "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('', 'SecurityError') }})",
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError') }",
    ] {
        let workspace = Workspace::new();
        let mut tab = open_run(&workspace, "c c");
        tab.prepare_pages(fault);
        open_attempt(&mut tab, "t0", "");
        tab.type_text("wjcx");
        tab.shows("h1", "t1");
        tab.shows("[role=alert]", "does not store your marks");
        assert_eq!(downloaded(&mut tab), "t0,1,false,,0\r\n");
        tab.assert_clean();
    }
}
