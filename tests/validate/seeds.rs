//! Seeded tasks, seed by seed.

use serde_json::{Value, json};

use super::planted::{Planted, expect, expect_with, validate};
use crate::support::Workspace;

/// The page multiplies what is typed by a rate that `setup` stores. `rate` and `check` are scripts.
fn seeded(rate: &str, check: &str) -> Planted {
    let page = "<label>Hours <input oninput=\"out.textContent = 'Due: ' + value * localStorage.rate\"></label><p id=out>";
    let steps = json!([
        {"do": "read", "from": "prompt", "pattern": r"for (?<hours>\d+) hours"},
        {"do": "type", "label": "Hours", "text": "{{ hours }}"},
        {"do": "read", "pattern": "Due: (?<answer>.+)"},
    ]);
    let setup = format!("localStorage.rate = {rate}; return `What is due for ${{seed + 2}} hours?`");
    let task = Planted::sound()
        .page(page)
        .steps(steps)
        .key("answer_type", "direct_answer")
        .key("ground_truth", Value::Null);
    task.key("setup", json!({"page": setup})).key("check", json!({"page": check}))
}

const RIGHT: &str = "return Number(answer) === (seed + 2) * 17";
/// Enough where the fault lies on the first seed or the second.
const TWO_SEEDS: [&str; 2] = ["--seeds", "0..1"];

#[test]
fn only_the_seeds_that_are_named_are_proved() {
    let workspace = Workspace::new();
    seeded("seed === 7 || seed === 9 ? 1 : 17", RIGHT).add_to(&workspace, "hours");
    validate(&workspace, &["--seeds", "5..6"])
        .exits(0)
        .prints("(2 steps, 1 page; 2 seeds, 2 different answers)");
    validate(&workspace, &["--seeds", "7..9"])
        .exits(1)
        .prints("error: solution: on seed 7, the replay does not pass the check")
        .prints("(also on 1 more seed: 9)");
    for (seeds, remedy) in [("3..1", "1..3"), ("a", "write it as 0..199"), ("0..10000", "at most 10000")] {
        validate(&workspace, &["--seeds", seeds]).exits(2).logs(remedy);
    }
}

#[test]
fn a_check_must_tell_the_seeds_apart() {
    let or_published = format!("{RIGHT} || answer === '34'");
    expect(
        1,
        vec![
            (
                seeded("17", &or_published),
                "unsound",
                &["error: check: on seed 1, it passes \"34\", the answer of seed 0"],
            ),
            (
                seeded("17", &format!("{RIGHT} || seed === 3")).steps(Value::Null),
                "unsound",
                &["error: check: on seed 3, it passes when nothing is done"],
            ),
            (
                seeded("720 / (seed + 2)", "return answer === '720'"),
                "sound",
                &["warning: setup: all 5 seeds have the answer \"720\""],
            ),
            (
                seeded("17", "return answer > 0 && out.textContent === `Due: ${answer}`"),
                "unsound",
                &["error: step 2: nothing checks what it chooses"],
            ),
        ],
    );
}

#[test]
fn a_step_that_acts_on_some_seeds_is_probed_on_those() {
    let tick = json!([{"do": "click", "label": "Night", "times": "{{ hours % 2 }}"}]);
    let ignored = seeded("17", RIGHT).markup("</p><label><input type=checkbox>Night</label>").insert(2, tick);
    expect_with(
        &TWO_SEEDS,
        1,
        vec![(ignored, "unsound", &["error: step 2: nothing checks what it chooses"])],
    );
}

#[test]
fn a_page_that_gives_away_one_instance_is_found() {
    let sample =
        seeded("71", "return Number(answer) === (seed + 2) * 71").markup("</p><p>Most pay about 142 in all.");
    expect_with(
        &TWO_SEEDS,
        0,
        vec![(sample, "sound", &["warning: index.html: the answer \"142\" is on the start page"])],
    );
}
