//! A model that plays every part in `forge`, for a ticket shop that is as good or as flawed as a test wants.

use serde_json::{Value, json};

use crate::support::{FakeModel, Reply, Request, act, terminate};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stage {
    Sketch,
    Plan,
    Build,
    Repair,
    Review,
    Play,
    Dispute,
}

pub fn stage(request: &Request) -> Stage {
    let text = request.text();
    match request.tool_names().is_empty() {
        false if request.tool_names().contains(&"terminate") => Stage::Play,
        false if text.contains("This was found") => Stage::Repair,
        false => Stage::Build,
        true if text.contains("same_answer") => Stage::Dispute,
        true if text.contains("prompt_matches") => Stage::Review,
        true if text.contains("<sketch>") => Stage::Plan,
        true => Stage::Sketch,
    }
}

pub fn blueprint(task: &str) -> Value {
    json!({
        "task": task,
        "site": "A ticket shop",
        "pages": [{"file": "index.html", "content": "The form"}, {"file": "done.html", "content": "The code"}],
        "data": "Seats are Stalls or Balcony.",
        "dimensions": {
            "jump_depth": 1, "jump_breadth": 1, "page_interaction": 1, "visual_complexity": 1,
            "info_complexity": 1, "reasoning_calculation": 1, "risk_factor": 1,
        },
        "answer_type": "operation_code",
        "target": {"code_prefix": "TIX", "state": {"seat": "Balcony"}},
        "solution_path": ["Choose the seat", "Book"],
    })
}

pub fn plan(blueprint: &Value) -> Reply {
    Reply::text(&format!("The sketch holds.\n```json\n{blueprint}\n```"))
}

pub fn write(path: &str, content: &str) -> (&'static str, Value) {
    ("write_file", json!({"path": path, "content": content}))
}

pub fn finish() -> (&'static str, Value) {
    ("finish", json!({"summary": "Done."}))
}

/// The two pages. `state` is the script's expression for what the code is derived from.
pub fn pages(extra_markup: &str, state: &str) -> Vec<(&'static str, Value)> {
    let index = format!(
        "<!doctype html><meta charset=utf-8><title>Tickets</title>{extra_markup}
        <label>Seat <select id=seat><option>Stalls<option>Balcony</select></label>
        <button onclick=\"Noise.delay().then(() => {{ localStorage.seat = seat.value; location = 'done.html' }})\">Book</button>"
    );
    let done = format!(
        "<!doctype html><meta charset=utf-8><title>Booked</title><p id=out>Nothing is booked.</p>
        <script>if (localStorage.seat) out.textContent = 'Code: ' + operationCode('TIX', {state})</script>"
    );
    vec![write("index.html", &index), write("done.html", &done)]
}

pub const CHOSEN_SEAT: &str = "{seat: localStorage.seat}";

pub fn try_solution() -> (&'static str, Value) {
    let solution = json!({
        "version": 1,
        "steps": [
            {"do": "select", "label": "Seat", "option": "Balcony", "decisive": true},
            {"do": "click", "label": "Book"},
            {"do": "read", "pattern": "Code: (?<code>\\S+)"},
        ],
        "answer": "{{ code }}",
    });
    ("try_solution", json!({"solution": solution.to_string()}))
}

/// The solution is saved while there is no site to try it on, which spares the test a whole validation.
pub fn build(extra_markup: &str, state: &str) -> Reply {
    Reply::calls(&[vec![try_solution()], pages(extra_markup, state), vec![finish()]].concat())
}

pub fn opinion(prompt_matches: bool) -> Reply {
    let opinion =
        json!({"prompt_matches": prompt_matches, "answer_follows": true, "reason": "No seat is named."});
    Reply::text(&opinion.to_string())
}

pub fn verdict(verdict: &str) -> Reply {
    Reply::text(&json!({"verdict": verdict, "reason": "There are two balconies."}).to_string())
}

/// An agent's next move towards booking this seat. Whatever the noise shows, its last button closes it.
pub fn book(request: &Request, seat: &str) -> Reply {
    let page = request.page();
    let click = |index| act(json!({"action": "click_element", "index": index}));
    if let Some((_, code)) = page.split_once("Code: ") {
        return terminate(code.split_whitespace().next().unwrap());
    }
    let mut buttons = page.lines().filter(|line| line.contains("]<button") && !line.ends_with(">Book"));
    match buttons.next_back().and_then(|line| request.find(line)) {
        Some(noise) => click(noise),
        None if request.text().contains("Selected") => click(request.index(">Book")),
        None => {
            act(json!({"action": "select_dropdown_option", "index": request.index("<select"), "text": seat}))
        }
    }
}

pub fn requests_of(model: &FakeModel, wanted: Stage) -> Vec<Request> {
    model.requests().into_iter().filter(|request| stage(request) == wanted).collect()
}
