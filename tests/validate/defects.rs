//! Each kind of defect, planted alone, gives its finding and no other.

use base64::prelude::*;
use serde_json::{Value, json};

use super::planted::{CODE, Planted, SHOW_CODE, expect};

#[test]
fn blemishes_are_warnings() {
    let hard = json!({
        "jump_depth": 3, "jump_breadth": 3, "page_interaction": 2, "visual_complexity": 2,
        "info_complexity": 1, "reasoning_calculation": 1, "risk_factor": 1,
    });
    let with = |markup| Planted::unsolved().markup(markup);
    let cases: Vec<(_, &[&str])> = vec![
        (
            with("<a href='#top'>Top</a><a href='mailto:a@b.test'>Write</a><a href=/a.txt>A</a>")
                .file("a.txt", ""),
            &[],
        ),
        (with("").key("level", 3).key("dimensions", hard.clone()), &[]),
        (
            with("").key("level", 1).key("dimensions", hard),
            &["warning: level: it is 1, but the dimensions [3, 3, 2, 2, 1, 1, 1] make level 3"],
        ),
        (with("").key("level", 7), &["warning: level: it is 7, but must be 1, 2 or 3"]),
        (
            with("").key("level", 1).key("Jump Depth", 9),
            &["warning: dimensions: the level cannot be checked"],
        ),
        (
            with("<a href=next.html>Next</a>").file("next.html", "<a hidden href='gone.html?a=1'>Gone</a>"),
            &["warning: next.html: the link to gone.html is dead"],
        ),
        (
            with("<link rel=stylesheet href=gone.css>"),
            &["warning: index.html: it needs gone.css, which is missing"],
        ),
        (
            with("<img hidden loading=lazy src='gone.png'>"),
            &["warning: index.html: it needs gone.png, which is missing"],
        ),
        (
            with("<form action='gone.html'></form>"),
            &["warning: index.html: it needs gone.html, which is missing"],
        ),
        (
            with("<script src=app.js></script>").file("app.js", "\nnothing();"),
            &["warning: app.js:2: a script throws: ReferenceError: nothing is not defined"],
        ),
        (
            with("<script src=http://other.localhost:1/lib.js></script>"),
            &["warning: index.html: it needs http://other.localhost:1/lib.js, from an outside host"],
        ),
        (
            with("<a href=http://other.localhost:1/>Other</a>"),
            &["warning: index.html: it links to http://other.localhost:1/, on an outside host"],
        ),
        (with("<form action='/api/order' onsubmit='return false'></form>"), &[]),
        (
            with("<a href=/sub/a.html>A</a><script src=/js/app.js></script>")
                .file("sub/a.html", "<button onclick=\"location = '../index.html'\">Home</button>")
                .file(
                    "js/app.js",
                    "// location = 'old.html'\nonkeyup = () => location.href = `gone.html?${1}`",
                ),
            &["warning: js/app.js:2: the link to gone.html is dead"],
        ),
        (
            with("<svg><path d='M0 4821'/></svg>").key("ground_truth", "4821"),
            &[
                "warning: index.html:3: the operation code 4821 stands in this served file, plainly. It is so short",
            ],
        ),
        (with("").page(""), &["warning: index.html: the start page shows no text"]),
    ];
    expect(0, cases.into_iter().map(|(planted, findings)| (planted, "unproven", findings)).collect());
}

#[test]
fn a_task_that_can_be_cheated_is_unsound() {
    let site = Planted::unsolved;
    let mixed = || site().key("answer_type", "mixed").key("ground_truth", format!("{CODE} for SKU-20417"));
    let in_file = "the operation code GIFT-8638-4319 stands in this served file";
    let (plainly, encoded) = (
        format!("error: index.html:3: {in_file}, plainly"),
        format!("error: js/a.js:1: {in_file}, encoded (Base64)"),
    );
    let on_show = |page| format!("error: {page}: the operation code is on show before the work is done");
    expect(
        1,
        vec![
            (site().markup(&format!("<!-- {CODE} -->")), "unsound", &[&plainly]),
            (
                site().file("js/a.js", format!("atob('{}')", BASE64_STANDARD.encode(CODE))),
                "unsound",
                &[&encoded],
            ),
            (site().file("solution.json", CODE), "unproven", &[]),
            (
                site().key("task_prompt", format!("Say {CODE}.")),
                "unsound",
                &["error: task_prompt: the operation code"],
            ),
            (
                site().markup(&format!("<p style='margin-top: 3000px'>{SHOW_CODE}")),
                "unsound",
                &[&on_show("index.html")],
            ),
            (site().file("unlinked.html", SHOW_CODE), "unsound", &[&on_show("unlinked.html")]),
            (
                site().key("ground_truth", "4821").file("a.js", "pin = '4821'"),
                "unsound",
                &["error: a.js:1: the operation code 4821 stands"],
            ),
            (mixed().markup("SKU-20417"), "unproven", &[]),
            (
                mixed().key("ground_truth", "WF-8K3P-Q7ZD for USD-1200").file("a.js", "'WF-8K3P-Q7ZD'"),
                "unsound",
                &["error: a.js:1: the operation code WF-8K3P-Q7ZD stands"],
            ),
            (mixed().markup("SKU-20417").file("done.html", SHOW_CODE), "unsound", &[&on_show("done.html")]),
        ],
    );
}

#[test]
fn a_task_that_cannot_be_solved_is_unsound() {
    let scrolls = vec![json!({"do": "press", "keys": "Tab"}); 50];
    let too_long = [scrolls, Planted::sound().steps.as_array().unwrap().clone()].concat();
    let cases: Vec<(_, &[&str])> = vec![
        (Planted::unsolved().key("ground_truth", Value::Null), &["error: ground_truth: the row has none"]),
        (
            Planted::unsolved().key("url", "/case1/gone.html"),
            &["error: /case1/gone.html: its start page /case1/gone.html is missing"],
        ),
        (
            Planted::sound().step(2, json!({"do": "click", "label": "Ordre"})),
            &[
                "error: step 2: the replay fails to click \"Ordre\": no element is labelled \"Ordre\". The closest labels are \"Order\"",
            ],
        ),
        (
            Planted::sound().key("ground_truth", "GIFT-1111-2222"),
            &[
                "error: solution: the replay answers \"GIFT-8638-4319\", but the ground truth is \"GIFT-1111-2222\"",
            ],
        ),
        (Planted::sound().steps(too_long.into()), &["error: step 51: the replay takes more than 50 steps"]),
        (
            Planted::sound().step(2, json!({"do": "click", "index": 2})),
            &["error: solution: solutions/case5.json: step 2: name the element by its \"label\""],
        ),
    ];
    expect(1, cases.into_iter().map(|(planted, findings)| (planted, "unsound", findings)).collect());
}

#[test]
fn a_solution_must_prove_that_the_work_is_needed() {
    let stated = json!([{"do": "look", "name": "answer", "value": "7", "picture": "the dial"}]);
    let late_step = json!([
        {"do": "click", "label": "Wrap it"},
        {"do": "click", "label": "Order"},
        {"do": "click", "label": "Wrap it", "decisive": true},
        {"do": "read", "pattern": r"Code: (?<answer>\S+)"},
    ]);
    let needless = "it is marked as decisive, yet the ground truth is reached without it";
    expect(
        1,
        vec![
            (Planted::sound(), "sound", &[]),
            (
                Planted::sound().step(1, json!({"do": "click", "label": "Wrap it"})),
                "unsound",
                &["error: solution: no step is marked \"decisive\""],
            ),
            (
                Planted::sound().markup("<script>wrap.checked = true; wrap.onclick = () => false</script>"),
                "unsound",
                &[&format!("error: step 1: {needless}")],
            ),
            (
                Planted::sound().steps(late_step),
                "unsound",
                &[
                    "error: step 3: the operation code is on show before the work is done: after step 2",
                    &format!("error: step 3: {needless}"),
                ],
            ),
            (
                Planted::sound().step(3, json!({"do": "read", "pattern": format!("(?<answer>{CODE})")})),
                "unsound",
                &["error: solution: it holds the answer"],
            ),
            (
                Planted::sound()
                    .key("answer_type", "direct_answer")
                    .key("task_prompt", "Name the button.")
                    .key("ground_truth", "Order")
                    .steps(json!([{"do": "read", "pattern": "(?<answer>Order)"}])),
                "unsound",
                &["error: solution: it holds the answer"],
            ),
            (
                Planted::sound().key("answer_type", "direct_answer").key("ground_truth", 7).steps(stated),
                "unproven",
                &["note: step 1: it states what only a picture shows (the dial)"],
            ),
            (
                Planted::sound().markup("<script>wrap.onchange = () => { throw new Error('late') }</script>"),
                "sound",
                &["warning: index.html:3: a script throws: Error: late"],
            ),
        ],
    );
}

#[test]
fn two_replays_are_compared() {
    let wander = "<button onclick=\"location = 'end.html?' + Math.random()\">Draw</button>";
    let steps = json!([{"do": "click", "label": "Draw"}, {"do": "read", "pattern": "Got (?<answer>.+)"}]);
    let task = Planted::sound().key("answer_type", "direct_answer").key("ground_truth", 0);
    let finding = "warning: solution: two replays reach the truth by different pages: only the second opens end.html?0.";
    expect(0, vec![(task.page(wander).steps(steps).file("end.html", "Got 0"), "sound", &[finding])]);
}

#[test]
fn a_start_page_that_hangs_is_a_finding() {
    let hanging = Planted::unsolved().markup("<script>for (;;);</script>");
    expect(1, vec![(hanging, "unsound", &["error: index.html: the start page does not load"])]);
}
