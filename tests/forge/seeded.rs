//! `forge --seeded`.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use super::forge;
use super::smith::{self, Stage, requests_of, stage};
use crate::support::{FakeModel, Reply, Request, Workspace, terminate};

const FUNCTION: &str = "function instance(random) {
    const price = random.int(1000, 9000) + 0.5, count = random.int(2, 9);
    const prompt = `What do ${count} pianos cost? Answer with the number alone.`;
    return {prompt, data: {price}, answer: price * count};
}";
const START: &str =
    "<!doctype html><title>Pianos</title><a href=done.html>Prices</a><script>function render() {}</script>";
const PRICES: &str = "<!doctype html><title>Prices</title><p id=out>Begin on the start page.</p><script>
    const data = JSON.parse(localStorage.getItem('data'));
    if (data) out.textContent = 'Each: $' + data.price;</script>";

fn write_instance(code: &str) -> (&'static str, Value) {
    ("write_instance", json!({ "code": code }))
}

fn build() -> Reply {
    let steps = json!([
        {"do": "read", "from": "prompt", "pattern": "do (?<count>\\d+) pianos"},
        {"do": "click", "label": "Prices"},
        {"do": "read", "pattern": "Each: \\$(?<price>[\\d.]+)"},
    ]);
    let solution = json!({"version": 1, "steps": steps, "answer": "{{ price * count }}"}).to_string();
    Reply::calls(&[
        ("try_solution", json!({ "solution": solution })),
        write_instance("function instance( {"),
        write_instance(&FUNCTION.replace("price * count", "7")),
        write_instance(&FUNCTION.replace("0.5", "Math.random()")),
        write_instance(&FUNCTION.replace("answer: price * count", "answer: localStorage.answer")),
        write_instance(FUNCTION),
        smith::write("index.html", START),
        smith::write("done.html", PRICES),
        ("view_page", json!({"path": "done.html"})),
    ])
}

fn forger(request: &Request) -> Reply {
    match (stage(request), request.turn()) {
        (Stage::Sketch | Stage::Plan, _) => {
            let mut blueprint = smith::blueprint("What do some pianos cost?");
            (blueprint["answer_type"], blueprint["target"]) = (json!("direct_answer"), json!({"value": 1}));
            smith::plan(&blueprint)
        }
        (Stage::Build, 0) => build(),
        (Stage::Build, _) => Reply::calls(&[smith::finish()]),
        (Stage::Repair, _) => Reply::error(401, "invalid_api_key", &request.page()),
        (Stage::Review, _) => smith::opinion(true),
        (Stage::Play, _) => terminate("1"),
        (Stage::Dispute, _) => smith::verdict("hard"),
    }
}

fn after<'a>(text: &'a str, lead: &str) -> &'a str {
    text.split_once(lead).unwrap_or_else(|| panic!("no {lead:?} in {text}")).1.lines().next().unwrap()
}

#[test]
fn one_function_gives_a_task_for_every_seed() {
    let model = FakeModel::start(forger);
    let workspace = Workspace::with_model(&model);
    forge(&workspace, &["--seeded"]).exits(0);

    let results = requests_of(&model, Stage::Build)[1].results();
    let refusals =
        ["no instance function", "SyntaxError", "can be guessed", "two calls differ", "on seed 0: TypeError"];
    for (result, refusal) in results.iter().zip(refusals) {
        assert!(result.starts_with("Error: ") && result.contains(refusal), "{refusal}: {result}");
    }
    let (prompt, answer) = (after(&results[5], "Seed 0: "), after(&results[5], "Answer: "));
    assert!(results[8].contains("Each: $"), "{}", results[8]);
    for asked in [Stage::Review, Stage::Play] {
        assert!(requests_of(&model, asked)[0].text().contains(prompt), "{asked:?}");
    }
    let row = workspace.json("fresh/tasks.jsonl");
    assert_eq!((row.get("ground_truth"), &row["task_prompt"]), (None, &json!(prompt)));
    assert_eq!((&row["proven"], &row["blind_play"]["outcome"]), (&json!(true), &json!("hard")));
    let mut served = walkdir::WalkDir::new(workspace.path("fresh/websites")).into_iter().flatten();
    assert!(
        !served.any(|file| std::fs::read_to_string(file.path()).is_ok_and(|it| it.contains("pianos cost")))
    );

    // The check forgives the form of an answer, and nothing else.
    let total: f64 = answer.parse().unwrap();
    let (thousands, rest) = ((total / 1000.0).floor(), total % 1000.0);
    let cases = [
        (format!(" ${thousands},{rest:06.2}."), true),
        (format!("It comes to {total} dollars in all"), true),
        (format!("{total} or {}", total + 1.0), false),
        (format!("-{total}"), false),
    ];
    let (answers, next) = (cases.clone(), AtomicUsize::new(0));
    let agent = FakeModel::start(move |_| terminate(&answers[next.fetch_add(1, SeqCst)].0));
    let rows = (0..cases.len()).map(|number| {
        let mut copy = row.clone();
        copy["id"] = json!(format!("case{number}"));
        format!("{copy}\n")
    });
    workspace.write("cases.jsonl", rows.collect::<String>());
    workspace.configure(json!({"llm": agent.section()}));
    workspace.run(&["eval", "--task-file", "cases.jsonl", "--website-dir", "fresh/websites"]).exits(0);
    for (number, (given, is_correct)) in cases.iter().enumerate() {
        let result = workspace.result(&format!("case{number}"));
        assert_eq!((&result["answer"], &result["check"]["correct"]), (&json!(given), &json!(is_correct)));
    }
}

#[test]
fn the_check_takes_a_code_and_a_value_in_any_form_but_no_second_guess() {
    let cases = json!([
        ["CODE, 53.9", 53.9, true],
        ["The code is CODE, and it came to $53.90.", 53.9, true],
        ["CODE, 9:30", "09:30", true],
        ["CODE, oak  DESK", "Oak desk", true],
        ["CODE, 12 kg", "12 kg", true],
        ["CODE, 12 g", "12 kg", false],
        ["CODE, 53.9 thousand", 53.9, false],
        ["CODE, .5", 5, false],
        ["CODE or ORD-2222-2222, 53.9", 53.9, false],
        ["CODE, Oak desk or Ash desk", "Oak desk", false],
        ["CODE", 53.9, false],
        ["53.9", 53.9, false],
    ]);
    let script = format!(
        "{}\n{}\nconst state = {{seat: 7}}, form = {{codePrefix: 'ORD', hasValue: true}};
         const passes = (given, answer) => checkAnswer(given.replace('CODE', operationCode('ORD', state)), {{answer, state}}, form).correct;
         return 'Misjudged: ' + JSON.stringify({cases}.filter(([given, answer, isRight]) => passes(given, answer) !== isRight));",
        include_str!("../../benchmark_data/demo/shared/operation-code.js"),
        include_str!("../../src/forge/seeded/check.js"),
    );
    let workspace = Workspace::new();
    workspace.add_row(json!({"id": "forms", "setup": {"page": script}, "ground_truth": "-"}));
    workspace.add_page("forms", "index.html", "Nothing");
    workspace.add_solution(
        "forms",
        json!([{"do": "read", "from": "prompt", "pattern": "Misjudged: (?<answer>.+)"}]),
    );
    workspace.eval(&["--agent", "oracle"]).exits(0);
    assert_eq!(workspace.result("forms")["answer"], "[]");
}
