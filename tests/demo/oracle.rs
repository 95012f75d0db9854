//! The oracle on pages that the bundled sites do not have.

use serde_json::json;

use crate::support::Workspace;

const ORACLE: [&str; 4] = ["--agent", "oracle", "--workers", "3"];

const LONG_LIST: &str = "<table id=list></table><script>
  for (let n = 1; n <= 90; n++) list.insertRow().innerHTML = `<td height=30>Item ${n}<td>${n}<td>
    <button onclick=\"document.body.textContent = 'Picked ${n}'\">Pick</button>`;
</script>";

#[test]
fn it_scrolls_waits_and_reads_what_a_model_would() {
    let workspace = Workspace::new();
    let cases = [
        (
            "long",
            LONG_LIST,
            json!([
                {"do": "read_all", "name": "rows", "pattern": r"^Item \d+ \| (?<price>\d+)"},
                {"do": "click", "label": "Pick", "after": "Item 45"},
                {"do": "read", "pattern": r"Picked (?<picked>\d+)"},
                {"do": "compute", "name": "answer", "value": "rows | total('price') + picked"},
            ]),
            "4140",
        ),
        (
            "keys",
            "<form onsubmit=\"document.body.textContent = 'Found ' + q.value\"><input id=q aria-label=Search></form>",
            json!([
                {"do": "click", "label": "Close", "optional": true},
                {"do": "type", "label": "search", "text": "elm"},
                {"do": "press", "keys": "Enter"},
                {"do": "read", "pattern": "Found (?<answer>.+)"},
            ]),
            "elm",
        ),
        (
            "alert",
            "<button onclick=\"alert('Ticket ' + 6 * 7)\">Take</button>",
            json!([{"do": "click", "label": "Take"}, {"do": "read", "pattern": r"Ticket (?<answer>\d+)"}]),
            "42",
        ),
        (
            "lost",
            "<button>Save draft</button>",
            json!([{"do": "click", "label": "Safe draft"}, {"do": "read", "pattern": "(?<answer>.)"}]),
            "",
        ),
    ];
    for (id, page, steps, _) in &cases {
        workspace.add_task(id, "-", page);
        workspace.add_solution(id, steps.clone());
    }
    workspace.eval(&ORACLE).exits(0).logs("The closest labels are \"Save draft\"");
    for (id, _, _, answer) in cases {
        let result = workspace.result(id);
        assert_eq!(
            (&result["answer"], &result["success"]),
            (&json!(answer), &json!(!answer.is_empty())),
            "{id}"
        );
    }
}

#[test]
fn missing_and_faulty_solutions_are_all_named_before_it_starts() {
    let workspace = Workspace::new();
    workspace.add_task("bare", "1", "");
    workspace.add_task("faulty", "1", "");
    workspace.add_solution("faulty", json!([{"do": "click", "index": 3}]));
    workspace
        .eval(&ORACLE)
        .exits(2)
        .logs("no solution for bare")
        .logs("faulty.json: step 1: name the element by");
}
