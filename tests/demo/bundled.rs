//! The bundled tasks as they lie in the project. `tests/validate` proves them sound.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Map, Value, json};

use crate::support::Workspace;

fn bundled() -> Workspace {
    let workspace = Workspace::new();
    workspace.copy_in("benchmark_data/demo", ".");
    workspace
}

#[test]
fn they_cover_every_domain_level_and_answer_type() {
    let rows: Vec<Value> = bundled().read("tasks.jsonl").lines().map(|row| row.parse().unwrap()).collect();
    let kinds = |key: &str| rows.iter().map(|row| row[key].to_string()).collect::<BTreeSet<_>>().len();
    assert_eq!([rows.len(), kinds("domain"), kinds("level"), kinds("answer_type")], [9, 7, 3, 3]);
}

#[test]
fn each_copy_of_a_shared_file_equals_the_original() {
    let workspace = bundled();
    for site in fs::read_dir(workspace.path("websites")).unwrap() {
        for copy in fs::read_dir(site.unwrap().path().join("shared")).unwrap().map(Result::unwrap) {
            let original = workspace.read(&format!("shared/{}", copy.file_name().display()));
            let is_equal = fs::read_to_string(copy.path()).unwrap() == original;
            assert!(is_equal, "{} differs: run scripts/copy-shared", copy.path().display());
        }
    }
}

/// The twin in Rust is tested against the same cases.
#[test]
fn in_chromium_the_script_gives_the_codes_that_its_twin_gives() {
    let cases = include_str!("operation-codes.json");
    let page = format!(
        "<script src=code.js></script><p id=codes></p><script>
           const codesOf = (states) => [...new Set(states.map((state) => operationCode('T', state)))];
           codes.textContent = Object.values({cases}).flatMap(codesOf).join(' ');
         </script>"
    );
    let workspace = bundled();
    workspace.write("tasks.jsonl", "");
    workspace.add_task("twin", "-", &page);
    workspace.write("websites/twin/code.js", workspace.read("shared/operation-code.js"));
    workspace.add_solution("twin", json!([{"do": "read", "pattern": "(?<answer>T-.+)"}]));
    workspace.eval(&["--agent", "oracle"]).exits(0);

    let expected: Vec<_> = serde_json::from_str::<Map<_, _>>(cases).unwrap().keys().cloned().collect();
    assert_eq!(workspace.result("twin")["answer"], expected.join(" "));
}
