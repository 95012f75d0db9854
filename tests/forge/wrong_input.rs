//! Forms that break on wrong input, and forms that do not.

use serde_json::{Value, json};

use super::forge;
use super::smith::{self, Stage, stage};
use crate::support::{FakeModel, Reply, Workspace};

const FORM: &str = "<!doctype html><meta charset=utf-8><title>Tickets</title>
    <label>Name <input id=guest></label> <label>Seats <input id=seats></label>
    <button onclick=\"localStorage.order = JSON.stringify({name: guest.value, seats: seats.value});
        location = 'done.html'\">Book</button>";
const CARELESS: &str = "out.innerHTML = `For ${order.name}: $${order.seats * 14}. Code: ${code}`;
    document.title = order.name[0].toUpperCase();";
const CAREFUL: &str = "out.textContent = order.name && order.seats > 0
    ? `For ${order.name.replace(/[<>]/g, '')}: $${order.seats * 14}. Code: ${code}` : 'That is null and void.';";

fn receipt(script: &str) -> (&'static str, Value) {
    let page = format!(
        "<!doctype html><meta charset=utf-8><title>Booked</title><p id=out>Nothing is booked.</p><script>
        const order = JSON.parse(localStorage.order ?? 'null'), code = operationCode('TIX', order);
        if (order) {{ {script} }}</script>"
    );
    smith::write("done.html", &page)
}

#[test]
fn only_a_careless_form_is_sent_back() {
    let model = FakeModel::start(|request| {
        let steps = json!([
            {"do": "type", "label": "Name", "text": "Ines"},
            {"do": "type", "label": "Seats", "text": "3", "decisive": true},
            {"do": "click", "label": "Book"},
            {"do": "read", "pattern": "Code: (?<code>\\S+)"},
        ]);
        let solution = json!({"version": 1, "steps": steps, "answer": "{{ code }}"}).to_string();
        let try_solution = ("try_solution", json!({ "solution": solution }));
        match (stage(request), request.turn()) {
            (Stage::Sketch | Stage::Plan, _) => {
                let mut blueprint = smith::blueprint("Book 3 seats for Ines. Answer with the code.");
                blueprint["dimensions"]["page_interaction"] = json!(2);
                blueprint["target"]["state"] = json!({"name": "Ines", "seats": 3});
                smith::plan(&blueprint)
            }
            (_, 0) => Reply::calls(&[smith::write("index.html", FORM), receipt(CARELESS), try_solution]),
            (_, 1) => Reply::calls(&[receipt(CAREFUL), try_solution]),
            _ => Reply::error(401, "invalid_api_key", "Enough."),
        }
    });
    forge(&Workspace::with_model(&model), &[]).exits(1).logs("Enough.");
    let [_, careless, careful] = smith::requests_of(&model, Stage::Build).try_into().unwrap();
    let findings = &careless.results()[2];
    for expected in [
        "step 1: when the field is left blank, a script throws at done.html",
        "step 1: when \"<img src=typed.png>\" is typed instead, a page reads it as HTML",
        "step 2: when \"abc\" is typed instead, a page shows NaN",
    ] {
        assert!(findings.contains(expected), "{expected}: {findings}");
    }
    assert!(careful.results()[1].contains("nothing was found"), "{:#?}", careful.results());
}
