use serde_json::json;

use crate::support::{FakeModel, Finished, Workspace, terminate};

/// The text in each encoding and line ending that editors and shells give it.
fn as_saved(text: &str) -> Vec<Vec<u8>> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n\r\n"));
    vec![
        text.into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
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
fn a_run_resumes_from_the_same_rows_saved_as_a_table() {
    let model = FakeModel::start(|_| terminate("42"));
    let workspace = Workspace::with_model(&model);
    for (id, truth, note) in [("007", json!(42), json!(null)), ("b", json!("042"), json!("é"))] {
        workspace.add_row(
            json!({"id": id, "task_prompt": "One, two", "ground_truth": truth, "level": 1, "note": note}),
        );
        workspace.add_page(id, "index.html", "");
    }
    workspace.eval(&[]).exits(0);
    let table =
        "sep=;\nid;task_prompt;ground_truth;level;note;\n007;One, two;42;1.0;;\nb;One, two;042;1;é;\n";
    for bytes in as_saved(table) {
        workspace.write("tasks.jsonl", bytes);
        workspace.eval(&["--dry-run", "--no-browser"]).exits(0).prints("0 of 2 attempts would run");
    }
    workspace.write("tasks.jsonl", table.replace(";042", ";42"));
    workspace.eval(&[]).exits(2).logs("the row of task \"b\" has changed (ground_truth)");
}

fn levels() -> Workspace {
    let workspace = Workspace::new();
    let rows = r#"
        {"id": "a", "task_prompt": "p", "level": 1, "price": 2.50, "tags": ["x"], "rank": "easy", "done?": true}
        {"id": "b", "task_prompt": "p", "level": "2", "price": 10, "tags": ["y"], "n": {"m": 98765432109876543210}}
        {"id": "c", "task_prompt": "p", "level": 3, "price": -1, "rank": 1, "n": {"m": 98765432109876543211}}
        {"id": "d", "task_prompt": "p", "jump_depth": "L2", "note": "<5"}"#;
    workspace.write("tasks.jsonl", rows);
    workspace
}

#[test]
fn a_filter_compares() {
    let workspace = levels();
    for (filters, expected) in [
        (&["level!=3"][..], "abd"),
        (&["level != 3", "level!=1"], "bd"),
        (&["level<2"], "a"),
        (&["level<=2"], "ab"),
        (&["level>2"], "c"),
        (&["level>=2"], "bc"),
        (&["level>1", "level<3"], "b"),
        (&["level=1", "level=2", "level>1"], "b"),
        (&["price>9"], "b"),
        (&["price>-1"], "ab"),
        (&["price=2.50"], "a"),
        (&["price!=2.50"], "bcd"),
        (&["tags!=x"], "bcd"),
        (&["n.m>98765432109876543210"], "c"),
        (&["n.m=98765432109876543210"], "b"),
        (&["jump_depth>=2"], "d"),
        (&["done?=true"], "a"),
        (&["note= <5"], "d"),
    ] {
        let flags: Vec<&str> = filters.iter().flat_map(|filter| ["--filter", filter]).collect();
        assert_eq!(list(&workspace, &flags).exits(0).stdout.replace('\n', ""), expected, "{filters:?}");
    }
}

#[test]
fn a_filter_with_no_clear_meaning_is_refused() {
    let workspace = levels();
    let refused = |filter: &str| list(&workspace, &["--filter", filter]).exits(2);
    for operator in ["~=", "==", "=>", "=<", "<>", "=!", "!==", "^=", "*=", ":=", "≠", "≤="] {
        refused(&format!("level{operator}3")).logs("=, !=, <, <=, > or >=");
    }
    refused("!level=3").logs("=, !=, <, <=, > or >=");
    refused("level<hard").logs("compares numbers");
    refused("level<NaN").logs("compares numbers");
    refused("rank>0").logs("task \"a\" has \"easy\"");
    refused("tags>0").logs("compares numbers");
    refused("level!=1,2").logs("always a number");
    refused("level!=").logs("a value");
    refused("levle!=3").logs("the nearest is `level`");
    refused("level>3").logs("no tasks are selected");
}

#[test]
fn a_task_file_that_cannot_be_read_is_refused_with_the_cause() {
    let workspace = Workspace::new();
    list(&workspace, &[]).exits(2).logs("tasks.jsonl does not exist");
    workspace.write("tasks.jsonl", "\n");
    list(&workspace, &[]).exits(2).logs("holds no tasks");
    workspace.write("tasks.jsonl", b"\n{\"id\": 1, \"task_prompt\": \"caf\xe9\"}");
    list(&workspace, &[]).exits(2).logs("tasks.jsonl, line 2").logs("save the file as UTF-8");
    let row = r#"{"id": 1, "task_prompt": "p"}"#;
    let unmarked = |unit: fn(u16) -> [u8; 2]| row.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let utf32 = format!("\u{feff}{row}").chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    for bytes in [unmarked(u16::to_le_bytes), unmarked(u16::to_be_bytes), utf32] {
        workspace.write("tasks.jsonl", bytes);
        list(&workspace, &[]).exits(2).logs("tasks.jsonl, line 1").logs("save the file as UTF-8");
    }
    std::fs::File::create(workspace.path("tasks.jsonl")).unwrap().set_len(1 << 30).unwrap();
    list(&workspace, &[]).exits(2).logs("the size limit for a task file is 256 MiB");
}

#[test]
fn a_file_that_is_not_text_is_named_with_the_way_to_convert_it() {
    let workspace = Workspace::new();
    for (bytes, kind, remedy) in [
        (&b"PAR1\x15\x04\0\0PAR1"[..], "a Parquet file", "read_parquet"),
        (b"PK\x03\x04\x14\0xl/workbook.xml", "an Excel workbook", "CSV UTF-8"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", "an Excel workbook", "CSV UTF-8"),
        (b"PK\x03\x04\x14\0tasks.jsonl", "a zip archive", "unzip"),
        (b"\x1f\x8b\x08\0", "compressed with gzip", "gunzip"),
        (b"version https://git-lfs.github.com/spec/v1\nsize 9\n", "a Git LFS pointer", "git lfs pull"),
    ] {
        workspace.write("tasks.jsonl", bytes);
        list(&workspace, &[]).exits(2).logs(&format!("tasks.jsonl is {kind}")).logs(remedy);
    }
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
