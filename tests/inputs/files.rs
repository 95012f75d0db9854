use serde_json::json;

use crate::support::{Finished, Workspace};

/// The text in each encoding and line ending that editors and shells give it.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n\r\n"));
    vec![
        text.into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into(),
    ]
}

fn list(workspace: &Workspace, extra: &[&str]) -> Finished {
    workspace.run(&[&["eval", "--list", "--task-file", "tasks.jsonl"], extra].concat())
}

#[test]
fn a_task_file_lists_the_same_however_it_was_saved() {
    let workspace = Workspace::new();
    let rows = [
        json!({"id": 7, "task_prompt": "p", "level": "2"}),
        json!({"id": "é/😀", "task_prompt": "p", "level": 2}),
    ];
    for text in [format!("{}\n{}", rows[0], rows[1]), format!("{:#}\n", json!(rows))] {
        for bytes in as_saved(&text) {
            workspace.write("tasks.jsonl", bytes);
            assert_eq!(list(&workspace, &["--filter", "level=2"]).exits(0).stdout, "7\né/😀\n");
        }
    }
}

#[test]
fn a_task_file_that_cannot_be_read_is_refused_with_the_cause() {
    let workspace = Workspace::new();
    list(&workspace, &[]).exits(2).logs("tasks.jsonl does not exist");
    workspace.write("tasks.jsonl", "\n");
    list(&workspace, &[]).exits(2).logs("holds no tasks");
    workspace.write("tasks.jsonl", b"\n{\"id\": 1, \"task_prompt\": \"caf\xe9\"}");
    list(&workspace, &[]).exits(2).logs("tasks.jsonl, line 2").logs("save the file as UTF-8");
    std::fs::File::create(workspace.path("tasks.jsonl")).unwrap().set_len(1 << 30).unwrap();
    list(&workspace, &[]).exits(2).logs("the size limit for a task file is 256 MiB");
}

#[test]
fn a_config_is_checked_the_same_however_it_was_saved() {
    let workspace = Workspace::new();
    workspace.add_task("a", "x", "");
    for bytes in as_saved("agent:\n  max_step: 3\n  history: é\n") {
        workspace.write("config.yaml", bytes);
        let refused = workspace.eval(&[]).exits(2);
        refused.logs("the nearest known one is `agent.max_steps`").logs("one of full, compact, not `é`");
    }
    assert!(!workspace.exists("output"));
}

#[test]
fn the_starting_config_asks_for_a_key() {
    let workspace = Workspace::new();
    workspace.add_task("a", "x", "");
    workspace.run(&["init"]).exits(0);
    let refused = workspace.eval(&[]).exits(2).logs("llm.api_key is still the placeholder");
    assert!(!refused.stderr.contains("unknown setting"), "{}", refused.stderr);
}

#[test]
fn a_date_has_passed_by_the_clock_that_the_pages_see() {
    let workspace = Workspace::new();
    workspace.add_row(json!({"id": "a", "task_prompt": "Book a room for March 3, 2024."}));
    workspace.eval(&[]).exits(2).logs("1 task names a date that has passed: \"a\" (March 3, 2024)");
    let earlier = workspace.eval(&["--set", "browser.start_time=2024-03-01"]).exits(2);
    assert!(!earlier.stderr.contains("has passed"), "{}", earlier.stderr);
}
