//! A sound lamp shop of three pages, in which a test changes a passage or two.

use serde_json::{Value, json};

use super::planted::Planted;

pub const LAMPS: &str = "<table><tr><td>Heron<td>$58.00<tr><td>Wren<td>$41.50<tr><td>Plover<td>$47.25</table>
<label>Lamp <select id=lamp><option>Heron<option>Wren<option>Plover</select></label>";
const FORM: &str = "<label>Quantity <input id=count value=1></label>
<button onclick=\"localStorage.order = [lamp.value, count.value]; location = 'review.html'\">Review</button>";
const REVIEW: &str =
    "<button onclick=\"localStorage.placed = localStorage.order; location = 'done.html'\">Send</button>";
const DONE: &str = "<script>const [lamp, count] = (localStorage.placed || '').split(',');
const total = {Heron: 58, Wren: 41.5, Plover: 47.25}[lamp] * count + 6.95;
document.write(total ? `Total: $${total.toFixed(2)}` : 'No order.')</script>";

pub fn pick_the_cheapest() -> Value {
    json!([
        {"do": "read_all", "name": "lamps", "pattern": r"^(?<name>\w+) \| \$(?<price>[\d.]+)"},
        {"do": "compute", "name": "lamp", "value": "lamps | sort(attribute='price') | first"},
        {"do": "select", "label": "Lamp", "option": "{{ lamp.name }}"},
    ])
}

/// The answer is 3 x 41.50 + 6.95.
pub fn shop() -> Planted {
    let steps = json!([
        {"do": "type", "label": "Quantity", "text": "3"},
        {"do": "click", "label": "Review"},
        {"do": "click", "label": "Send"},
        {"do": "read", "pattern": r"Total: \$(?<answer>\S+)"},
    ]);
    let task = Planted::sound()
        .page(&format!("{LAMPS}\n{FORM}"))
        .file("review.html", REVIEW)
        .file("done.html", DONE)
        .steps(steps)
        .insert(1, pick_the_cheapest());
    task.key("task_prompt", "What do three of the cheapest lamp cost?")
        .key("answer_type", "direct_answer")
        .key("ground_truth", "131.45")
}

/// With a level that fits them.
pub fn rated(task: Planted, level: u8, ratings: [u8; 7]) -> Planted {
    let keys = "jump_depth jump_breadth page_interaction visual_complexity info_complexity reasoning_calculation risk_factor";
    task.key("level", level).key("dimensions", keys.split(' ').zip(ratings).collect::<Value>())
}
