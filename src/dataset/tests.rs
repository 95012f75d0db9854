use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::read::parse_tasks;
use super::*;
use crate::types::{Benchmark, Task};

fn tasks(text: &str) -> Vec<Task> {
    let (tasks, bad) = parse_tasks(text, "t");
    assert!(bad.is_empty(), "{bad}\n{text}");
    tasks
}

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

#[test]
fn each_format_is_known_by_its_keys() {
    let read = tasks(&lines(&[
        json!({"id": "a b", "task_prompt": "p1", "ground_truth": {"n": 1}}),
        json!({"id": "Site--0", "web_name": "Site", "ques": "p2", "web": "https://a.test/"}),
        json!({"id": "level1-0", "task_id": "u", "ques": "p3", "web": "https://b.test/", "Final answer": "17"}),
        json!({"task_id": "m", "confirmed_task": "p4", "website": "c.test", "level": "easy"}),
    ]));
    let seen: Vec<_> =
        read.iter().map(|t| (t.benchmark, t.id.as_str(), t.url.as_str(), t.truth_text())).collect();
    assert_eq!(
        seen,
        [
            (Benchmark::Webforge, "a b", "/a%20b/index.html", Some(r#"{"n":1}"#.into())),
            (Benchmark::Webvoyager, "Site--0", "https://a.test/", None),
            (Benchmark::Webvoyager, "level1-0", "https://b.test/", Some("17".into())),
            (Benchmark::OnlineMind2web, "m", "https://c.test", None),
        ]
    );
}

#[test]
fn numbers_keep_their_digits() {
    for number in ["19.90", "12345678901234567890123", "1e999", "7"] {
        let task = &tasks(&format!(r#"{{"id": {number}, "task_prompt": "p", "ground_truth": {number}}}"#))[0];
        assert_eq!((task.id.as_str(), task.truth_text().as_deref()), (number, Some(number)));
    }
}

#[test]
fn numbers_keep_their_digits_at_any_depth() {
    let nested = r#"{"a": [7, 2.5, 19.90, -98765432109876543210, 1e999], "b\" 1.50": "1.50"}"#;
    let task =
        &tasks(&format!(r#"{{"id": 1, "task_prompt": "p", "ground_truth": {nested}, "x": {nested}}}"#))[0];
    let with =
        |price: Value| json!({"a": [7, 2.5, price, "-98765432109876543210", "1e999"], "b\" 1.50": "1.50"});
    assert_eq!(task.ground_truth, Some(with(json!("19.90"))));
    assert_eq!(task.metadata["x"], with(json!(19.9)));
}

#[test]
fn what_python_writes_for_odd_floats_is_read() {
    let row =
        r#"{"id": 1, "task_prompt": "\"NaN\" NaN", "ground_truth": NaN, "x": -Infinity, "level": " 2 "}"#;
    let task = &tasks(row)[0];
    assert_eq!((task.prompt.as_str(), &task.ground_truth), (r#""NaN" NaN"#, &None));
    assert_eq!(json!(task.metadata), json!({"level": 2, "x": "-Infinity"}));
}

#[test]
fn each_bad_row_is_named_by_line_and_cause() {
    let deep = format!(r#"{{"id": "d", "task_prompt": "p", "x": {}{}}}"#, "[".repeat(500), "]".repeat(500));
    let rows = [
        (r#"{"id": "a", "task_prompt": "p"}"#, "duplicate id \"a\", first used on line 1"),
        (r#"{"id": "b"}"#, "`task_prompt` is missing"),
        (r#"{"id": [], "task_prompt": "p"}"#, "`id` must be a string or a number"),
        (r#"{"id": "e", "task_prompt": "p", "url": "ftp://a.test"}"#, "`url` must be a path"),
        (r#"{"id": "f", "task_prompt": "p", "task_prompt": "q"}"#, "`task_prompt` is given twice"),
        (&deep, "`x` is nested too deeply"),
        (r#"{"task_id": "g", "website": "a.test"}"#, "`confirmed_task` is missing"),
    ];
    let (sound, bad) = parse_tasks(&format!("{}\n\n{}", rows[0].0, rows.map(|row| row.0).join("\n")), "t");
    assert_eq!((sound.len(), bad.problems.len()), (1, rows.len()), "{bad}");
    for ((line, problem), (_, cause)) in (3..).zip(&bad.problems).zip(rows) {
        assert!(problem.starts_with(&format!("t, line {line}: {cause}")), "{problem}");
    }
}

#[test]
fn invalid_json_is_named_by_line_and_cause_and_ends_the_reading() {
    let sound = r#"{"id": "a", "task_prompt": "p"}"#;
    for (row, cause) in [
        (r#"{"id": "c", "task_prompt": "p""#, "invalid JSON: expected `,` or `}` at line 4, column 1"),
        (r#"{"id": "c", "task_prompt": "p}"#, "invalid JSON: control character"),
        (r#"{"id": "c", "task_prompt": "p", }"#, "invalid JSON: remove the comma"),
        ("id,task_prompt", "not a JSON object"),
    ] {
        let (read, bad) = parse_tasks(&format!("{sound}\n\n{row}\n{sound}"), "t");
        assert_eq!((read.len(), bad.problems.len()), (1, 1), "{bad}");
        assert!(bad.problems[0].starts_with(&format!("t, line 3: {cause}")), "{bad}");
    }
}

#[test]
fn a_table_gives_the_tasks_that_json_lines_do() {
    let expected = tasks(&lines(&[
        json!({
            "id": 1, "task_prompt": "[1]", "ground_truth": "007", "level": 1, "max_steps": 4, "is_stochastic": true,
            "check": {"page": "return a == 'x' && \"é\u{a0}\"\n"}, "viewport": {"width": 300, "height": 200},
        }),
        json!({"id": 2, "task_prompt": "b ", "ground_truth": {"sum": "19.90", "ok": [true, null]}, "note": "[sic]"}),
    ]));
    for text in [
        r#"id,task_prompt,ground_truth,level,max_steps,is_stochastic,check,viewport,note
1,[1],007,1, 4,TRUE,"{""page"": ""return a == 'x' && \""é\u00a0\""\n""}","{""width"": 300, ""height"": 200}",
2,b ,"{""sum"": 19.90, ""ok"": [true, null]}",,,,,,[sic]"#,
        // As pandas writes them.
        r#";Unnamed: 0;ID;Task Prompt;ground_truth;level;Max Steps;is_stochastic;check;viewport.width;viewport.height;note
0;0;1.0;[1];007;1.0;4.0;True;{'page': 'return a == \'x\' && "é\xa0"\n'};300.0;200.0;
1;1;2.0;b ;{'sum': '19.90', 'ok': [True, None]};;;;;;;[sic]"#,
    ] {
        assert_eq!(tasks(text), expected, "{text}");
    }
    assert_eq!(tasks("id,task_prompt\n1.0,p\n1.1,p")[0].id.as_str(), "1.0");
}

#[track_caller]
fn assert_refused(text: &str, start: &str) {
    let bad = parse_tasks(text, "t").1.to_string();
    assert!(bad.starts_with(start), "{text}: {bad}");
}

#[test]
fn a_cell_that_a_spreadsheet_has_spoilt_is_refused() {
    for (row, cause) in [
        ("a;p;1.23E+11;", "`ground_truth` is 1.23E+11, as a spreadsheet shortens"),
        ("4,5E+15;p;x;", "`id` is 4,5E+15"),
        ("a;#NAME?;x;", "`task_prompt` is #NAME?"),
        ("a;p;x;{“page”: “return true”}", "`check` starts as an object"),
        ("a;;x;", "`task_prompt` is missing"),
    ] {
        assert_refused(
            &format!("id;task_prompt;ground_truth;check\n\n{row}"),
            &format!("t, line 3: {cause}"),
        );
    }
    assert_refused("id,question\na,p", "t, line 1: no column is named `task_prompt`");
    assert_eq!(tasks("id,task_prompt,ground_truth\n1E5,p,6.02e+23")[0].truth_text().unwrap(), "6.02e+23");
}

#[test]
fn a_list_is_found_inside_its_wrapper() {
    let rows = [json!({"id": "a", "task_prompt": "p", "parts": [{"task_prompt": "q"}]})];
    let plain = tasks(&lines(&rows));
    assert_eq!(plain[0].prompt, "p");
    assert_eq!(tasks(&json!({"tasks": rows}).to_string()), plain);
    assert_eq!(
        tasks(&format!("{:#}", json!({"id": "set", "authors": [{"name": "A"}], "data": rows}))),
        plain
    );
    assert_refused(
        &json!({"train": rows, "test": rows}).to_string(),
        "t has several lists of tasks (`train`, `test`)",
    );
    let second_is_bad = format!("\n{{\"tasks\":\n[\n{},\n{{\"id\": 2}}]}}", rows[0]);
    assert_refused(&second_is_bad, "t, line 5: `task_prompt` is missing");
}

#[test]
fn another_benchmark_s_name_for_a_key_is_refused_unless_ours_is_there_too() {
    for (keys, theirs, ours) in [
        (r#""task_prompt": "p", "answer": 0"#, "answer", "ground_truth"),
        (r#""task_prompt": "p", "Answer": "x", "Ground Truth": null"#, "Answer", "ground_truth"),
        (r#""task_prompt": "p", "startUrl": "/a""#, "startUrl", "url"),
        (r#""ques": "p", "start_url": "https://a.test""#, "start_url", "web"),
    ] {
        let cause = format!("t, line 1: the row has `{theirs}` but no `{ours}`");
        assert_refused(&format!(r#"{{"id": 1, {keys}}}"#), &cause);
        let task = &tasks(&format!(r#"{{"id": 1, {keys}, "{ours}": "https://b.test"}}"#))[0];
        assert!(task.metadata.contains_key(theirs));
    }
    tasks(r#"{"id": 1, "task_prompt": "p", "answer": " ", "start_url": null}"#);
    tasks(r#"{"id": 1, "ques": "p", "web": "a.test", "answer": "x", "Final answer": "y"}"#);
    tasks(r#"{"id": 1, "task_prompt": "p", "answer": "x", "check": {"page": "return true"}}"#);
}

#[test]
fn what_a_data_frame_adds_changes_no_check_or_truth() {
    let row = |check: &str| {
        format!(r#"{{"id": "a", "task_prompt": "p", "ground_truth": 482913.0, "check": {check}}}"#)
    };
    let clean = tasks(&row(r#"{"page": "return false"}"#));
    assert!(clean[0].code.check.is_some());
    assert_eq!(tasks(&row(r#"{"page": "return false", "command": null}"#)), clean);
    assert_eq!(tasks("Id,Task Prompt,Ground Truth,Check.Page\na,p,482913.0,return false"), clean);
}

fn select(ids: &[&str], filters: &[(&str, &str)], limit: Option<usize>) -> Result<String, String> {
    let all = tasks(&lines(&[
        json!({"id": "alpha", "task_prompt": "p", "level": 1, "tags": ["x", "y"]}),
        json!({"id": "beta", "task_prompt": "p", "Level": "2", "dims": {"Jump Depth": 3}}),
        json!({"id": "gamma", "task_prompt": "p", "level": 2.0, "is_stochastic": "True"}),
    ]));
    let ids = ids.iter().map(|id| id.to_string()).collect();
    let filters = filters.iter().map(|(key, value)| format!("{key}={value}").parse().unwrap()).collect();
    let selected = Selection::new(ids, filters, limit).apply(all).map_err(|bad| bad.to_string())?;
    Ok(selected.iter().map(|task| task.id.as_str()).collect::<Vec<_>>().join(" "))
}

#[test]
fn a_selection_keeps_the_order_of_the_file() {
    assert_eq!(select(&["gamma", "alpha", "alpha"], &[], None).unwrap(), "alpha gamma");
    assert_eq!(select(&[], &[("level", "2")], Some(1)).unwrap(), "beta");
    for (filters, expected) in [
        (&[("Level", "2")][..], "beta gamma"),
        (&[("level", "1"), ("level", "2")], "alpha beta gamma"),
        (&[("level", "2"), ("is_stochastic", "true")], "gamma"),
        (&[("tags", "y")], "alpha"),
        (&[("dims.Jump Depth", "3")], "beta"),
        (&[("jump_depth", "3")], "beta"),
    ] {
        assert_eq!(select(&[], filters, None).unwrap(), expected, "{filters:?}");
    }
}

#[test]
fn a_selection_that_cannot_be_meant_says_why() {
    let problems = select(&["gama"], &[("levle", "1"), ("level", "9")], None).unwrap_err();
    for expected in ["the nearest is \"gamma\"", "the nearest is `level`", "its values are 1, 2"] {
        assert!(problems.contains(expected), "{problems}");
    }
    assert!(select(&["alpha"], &[("level", "2")], None).unwrap_err().contains("no tasks are selected"));
}

#[test]
fn only_a_golden_answer_is_a_strict_truth() {
    let row = |id| json!({"id": id, "ques": "p", "web": "https://a.test/"});
    let mut all = tasks(&lines(&["A B--0", "A B--1", "A B--2"].map(row)));
    let file = tempfile::NamedTempFile::new().unwrap();
    let answers =
        json!([{"id": 0, "type": "golden", "ans": "x"}, {"id": "1", "type": "possible", "ans": "y"}]);
    std::fs::write(&file, json!({"A B": {"notice": "", "answers": answers}}).to_string()).unwrap();
    attach_answers(file.path(), &mut all).unwrap();
    let truths: Vec<_> = all.iter().map(|task| (task.truth_text(), task.truth_is_example)).collect();
    assert_eq!(truths, [(Some("x".into()), false), (Some("y".into()), true), (None, false)]);
    assert!(
        attach_answers(file.path(), &mut all[2..]).unwrap_err().to_string().contains("no answer for any")
    );
}

fn rows() -> impl Strategy<Value = Vec<Value>> {
    let text = r#"[a-z0-9"\\{}\[\],: \n\r\t/.é中😀\u{2028}]{0,12}"#;
    prop::collection::vec((text, text, 1..4), 1..6).prop_map(|rows| {
        let row = |(n, (id, prompt, level))| {
            json!({"id": format!("{n}{id}"), "task_prompt": format!("p{prompt}"), "level": level, "x": {"y": [id]}})
        };
        rows.into_iter().enumerate().map(row).collect()
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_layout_gives_the_same_tasks(rows in rows()) {
        let plain = tasks(&lines(&rows));
        let read: Vec<_> = plain.iter().map(|task| json!([task.id, task.prompt])).collect();
        prop_assert_eq!(read, rows.iter().map(|row| json!([row["id"], row["task_prompt"]])).collect::<Vec<_>>());
        let mut quoted = rows.clone();
        quoted.iter_mut().for_each(|row| row["level"] = row["level"].to_string().into());
        let indented = rows.iter().map(|row| format!("\n{row:#}\n")).collect();
        for text in [json!(rows).to_string(), format!("{:#}", json!(rows)), indented, lines(&quoted)] {
            prop_assert_eq!(&tasks(&text), &plain);
        }
    }

    #[test]
    fn an_array_that_is_cut_off_is_never_taken_for_whole(rows in rows(), cut: prop::sample::Index) {
        let text = format!("{:#}", json!(rows));
        let cut = text.floor_char_boundary(cut.index(text.len()));
        prop_assert!(!parse_tasks(&text[..cut], "t").1.is_empty());
    }

    #[test]
    fn damage_never_loses_a_row_silently(rows in rows(), at: prop::sample::Index, junk in r#"[\[\]{}",:\\\n é]{1,3}"#) {
        for mut text in [lines(&rows), format!("{:#}", json!(rows))] {
            text.insert_str(text.floor_char_boundary(at.index(text.len())), &junk);
            let (read, bad) = parse_tasks(&text, "t");
            prop_assert!(!bad.is_empty() || read.len() == rows.len(), "{text}");
        }
    }
}
