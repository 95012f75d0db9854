//! The noise of forged sites. A unit test of `forge` keeps the samples true, and covering every kind and shape.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::support::Workspace;

/// The latest view on which a piece can first show, and one more to see that it stays closed.
const VIEWS: usize = 5;

/// Its rules would break a piece that took them on.
const PAGE: &str = "<style>button, aside, dialog { visibility: hidden; width: 3000px }</style>
  <p style='margin-top: 40vh; text-align: center'><a id=next>Next page</a> <span id=shown></span></p><script>
    const view = Number(location.search.slice(1) || 1);
    next.href = `?${view + 1}`;
    shown.textContent = `View ${view}`;
  </script>";

#[test]
fn the_oracle_closes_each_piece_once_and_gets_through() {
    let samples: Map<String, Value> = serde_json::from_str(include_str!("noise-samples.json")).unwrap();
    let workspace = Workspace::new();
    for (id, sample) in &samples {
        let attributes = sample["attributes"].as_str().unwrap();
        workspace.add_task(id, "-", &format!("<script src=noise.js {attributes}></script>{PAGE}"));
        let script = include_str!("../../benchmark_data/demo/shared/noise.js");
        workspace.write(&format!("websites/{id}/noise.js"), script);
        let mut steps = vec![json!({"do": "click", "label": "Next page"}); VIEWS - 1];
        steps.push(json!({"do": "read", "pattern": r"View (?<view>\d+)"}));
        let solution =
            json!({"version": 1, "dismiss": sample["dismiss"], "steps": steps, "answer": "{{ view }}"});
        workspace.write(&format!("solutions/{id}.json"), solution.to_string());
    }
    workspace.eval(&["--agent", "oracle", "--workers", "3", "--set", "browser.clock=virtual"]).exits(0);

    for (id, sample) in &samples {
        assert_eq!(workspace.result(id)["answer"], VIEWS.to_string(), "{id}");
        let trace = workspace.read(&format!("output/{id}/trace/trace.jsonl"));
        let labels = sample["dismiss"].as_array().unwrap().iter().map(|label| label.as_str().unwrap());
        let clicks: BTreeSet<_> =
            labels.map(|label| trace.matches(&format!(r#"dismiss with \"{label}"#)).count()).collect();
        assert_eq!(clicks, BTreeSet::from([1]), "{id}");
    }
}
