//! `webforge env`, and the `command` agent over MCP. The official clients are tried in `tests/clients`.

mod access;
mod clients;
mod command;
mod mcp;
mod openenv;
mod rewards;
mod runs;

use serde_json::json;

use crate::support::Workspace;

const CODE: &str = "ORD-7K2M-X9QD";

/// `shop` shows its code once `Buy` is clicked. `switch` has a check, which `Half` half passes, and `On` ends it.
fn workspace() -> Workspace {
    let workspace = Workspace::new();
    workspace.add_row(json!({
        "id": "shop", "task_prompt": "Buy it.", "ground_truth": CODE, "answer_type": "operation_code",
    }));
    workspace.add_page(
        "shop",
        "index.html",
        &format!(r#"<button onclick="out.innerText = '{CODE}'">Buy</button><p id=out></p>"#),
    );
    workspace.add_row(json!({
        "id": "switch", "task_prompt": "",
        "setup": {"page": "return `Switch on lamp ${seed}.`"},
        "done": {"page": "return window.lit === 1"},
        "check": {"page": "return {reward: window.lit ?? 0, reason: 'HIDDEN-REASON'}"},
    }));
    let buttons = "<button onclick='lit = 0.5'>Half</button><button onclick='lit = 1; this.innerText = `Lit`'>On</button>";
    workspace.add_page("switch", "index.html", buttons);
    workspace
}

/// Those of `judge`, as `task attempt status`, by commas.
fn statuses(workspace: &Workspace) -> String {
    workspace.run(&["judge", "--save-csv", "all.csv"]);
    let mut table = csv::Reader::from_path(workspace.path("all.csv")).unwrap();
    let rows = table.records().map(Result::unwrap).map(|row| format!("{} {} {}", &row[0], &row[7], &row[6]));
    Vec::from_iter(rows).join(", ")
}
