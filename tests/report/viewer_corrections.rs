//! Kinds of failure, labels and reruns in the viewer.

use serde_json::json;

use super::failures::failed_run;
use super::report;
use super::tab::Tab;

#[test]
fn failures_and_corrections_are_shown_and_marks_become_labels() {
    let workspace = failed_run();
    workspace.write("output/_history/gave_up~1~0/kept.json", workspace.read("output/gave_up/result.json"));
    let note = json!({"reason": "wrong", "started": "2026-01-01T00:00:00Z"});
    workspace.write("output/_history/gave_up~1~0/rerun.json", note.to_string());
    workspace.run(&["judge", "--exclude", "other", "--reason", "<b>Broken</b>"]).exits(0);
    report(&workspace, &[]).exits(0);

    let mut tab = Tab::open(&workspace.path("output/report.html"));
    tab.shows(".headline .corrections", "other (wrong). Reason: <b>Broken</b>.");
    tab.shows(".headline .corrections", "1 wrong attempt was rerun (gave_up).");
    tab.click(".top a", "Tasks");
    tab.choose("Failure", "near miss");
    assert_eq!(tab.texts(".list td a"), ["near_miss"]);
    tab.open_at("view=tasks&correction=rerun");
    tab.shows(".count", "2 of 9");
    assert_eq!(tab.texts(".list .uncounted").len(), 1);

    for (id, attempt) in [("gave_up", "1.1.1"), ("near_miss", "1.1")] {
        tab.open_at(&format!("view=attempt&task={id}&a={attempt}"));
        tab.shows("h1", id);
        tab.type_text("c");
    }
    tab.click(".top a", "Marks");
    workspace.write("labels.csv", tab.download(".labels button", "Download").1);
    let judged = workspace.run(&["judge", "--labels", "labels.csv"]).exits(0);
    judged.prints("Accuracy: 25.0% (2/8)").prints("The best of two would give 37.5%.");

    report(&workspace, &[]).exits(0);
    tab.open_at("view=tasks&correction=labelled");
    tab.reopen();
    tab.shows(".count", "2 of 9");
    assert_eq!(tab.texts(".list td a"), ["gave_up", "near_miss"]);
    tab.assert_clean();
}
