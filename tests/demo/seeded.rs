//! The code in the seeded bundled rows. `tests/validate` proves their sites.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::Workspace;

#[test]
fn the_rows_hold_what_their_sources_say() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/write-seeded");
    let output = Command::new(script).arg("--check").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

/// Follows a row's own code in a check, and names what is amiss.
const TRIAL: &str = r"
  const answers = Array.from({length: 200}, (_, seed) => instance(seed).answer);
  const [right, other] = answers;
  const fine = [right, right.toLowerCase(), `It is ${right}.`, right.replace('.', ',').replaceAll('-', ' - ')];
  const wrong = ['', other, `${right} or ${other}`, `${right},${other}`, `${right}1`];
  const faults = [...fine.filter((text) => !isRight(text, right)), ...wrong.filter((text) => isRight(text, right))];
  if (new Set(answers).size < 150) faults.push('too few different answers');
  return {correct: faults.length === 0, reason: JSON.stringify(faults)};";

#[test]
fn seeds_give_many_answers_and_a_check_takes_one_guess_in_any_form() {
    let rows = include_str!("../../benchmark_data/demo/tasks.jsonl").lines();
    let workspace = Workspace::new();
    for row in rows.map(|row| row.parse::<Value>().unwrap()) {
        let (Some(id), Some(check)) = (row["id"].as_str(), row["check"]["page"].as_str()) else { continue };
        let (definitions, _verdict) = check.rsplit_once('\n').unwrap();
        workspace.add_row(
            json!({"id": id, "task_prompt": "Go.", "check": {"page": format!("{definitions}{TRIAL}")}}),
        );
        workspace.add_page(id, "index.html", "Ready");
        workspace.add_solution(id, json!([{"do": "read", "pattern": "(?<answer>Ready)"}]));
    }
    workspace.eval(&["--agent", "oracle"]).exits(0);
    workspace.run(&["judge"]).exits(0).prints("(2/2)");
}
