//! `judge` on what `eval` really writes.

use super::*;
use crate::support::{act, terminate};

#[test]
fn every_method_scores_a_run_whose_agent_saw_no_screenshots() {
    let agent = FakeModel::start(|request| match request.turn() {
        0 => act(json!({"action": "click_element", "index": request.index("Reveal")})),
        _ => terminate("It is Paris."),
    });
    let model = FakeModel::start(|request| match request.text() {
        text if text.contains("Ground truth") => verdict(true),
        text if text.contains("Status: success") => Reply::text("Status: success"),
        text if text.contains("Verdict: SUCCESS") => Reply::text("Verdict: SUCCESS"),
        _ => Reply::text("Score: 5"),
    });
    let workspace = Workspace::with_model(&agent);
    workspace.configure(json!({"judge_llm": model.section(), "image": {"use_image": false}}));
    workspace.add_task("Big Shop/1", "Paris", "<button onclick=\"this.after('Paris')\">Reveal</button>");
    workspace.eval(&["--repeats", "2"]).exits(0);
    for method in ["auto", "screenshots", "webjudge"] {
        let judged = judge(&workspace, &["--method", method]).exits(0).prints("(2/2)");
        assert!(!judged.stderr.to_lowercase().contains("warn"), "{}", judged.stderr);
    }
    let requests = model.requests();
    let last = requests.iter().rfind(|request| request.text().contains("Status: success")).unwrap();
    assert_eq!(last.images().len(), 3, "before and after the click, and the unmarked last one");
    assert!(last.text().contains("Reveal") && !last.text().contains("It is Paris."), "{}", last.text());
    workspace.eval(&["--repeats", "2"]).exits(0);
    assert_eq!(agent.requests().len(), 4);
}
