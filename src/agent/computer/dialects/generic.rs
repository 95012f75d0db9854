//! Plain function calls, for any model that can see and call tools.

use serde_json::{Map, Value, json};

use super::{
    Complaint, ComputerCall, ComputerCommand, Translation, Translator, acts, click, most_of, toward, wheel,
};
use crate::env::Screen;
use crate::types::{Action, Button, Ending, ToolSpec};

/// A name, a JSON type or the choices, and a description. One whose name ends with `?` may be left out.
type Parameter = (&'static str, &'static str, &'static str);

const X: Parameter = ("x", "number", "From the left edge.");
const Y: Parameter = ("y", "number", "From the top edge.");
const BUTTON: Parameter = ("button?", "left|right|middle", "Left, if left out.");
const HOLD: Parameter = ("hold?", "string", "Keys to hold meanwhile, such as shift or ctrl+shift.");

const FUNCTIONS: [(&str, &str, &[Parameter]); 12] = [
    (
        "click",
        "Click a point.",
        &[X, Y, BUTTON, ("count?", "integer", "2 or 3 for a double or triple click."), HOLD],
    ),
    ("move", "Move the pointer to a point.", &[X, Y]),
    ("mouse_down", "Press a button at a point, and keep it down.", &[X, Y, BUTTON]),
    ("mouse_up", "Move to a point, and release the button there.", &[X, Y, BUTTON]),
    (
        "drag",
        "Drag from one point to another.",
        &[X, Y, ("to_x", "number", "Of the end."), ("to_y", "number", "Of the end."), HOLD],
    ),
    (
        "type",
        "Type where the focus is. Click a field first. Its text stays, unless it is selected.",
        &[("text", "string", "A line break presses Enter.")],
    ),
    (
        "key",
        "Press a key or a chord.",
        &[
            ("keys", "string", "Such as Enter, Tab, ArrowDown or ctrl+a."),
            ("times?", "integer", "1, if left out."),
        ],
    ),
    (
        "scroll",
        "Turn the wheel over a point, which scrolls what is there.",
        &[
            X,
            Y,
            ("direction", "up|down|left|right", "The side to see more of."),
            ("distance?", "number", "In the unit of x and y. Two thirds of the screen, if left out."),
        ],
    ),
    ("wait", "Let time pass.", &[("seconds", "number", "At most 120.")]),
    (
        "zoom",
        "See a region enlarged. Points still refer to the whole screenshot.",
        &[
            ("left", "number", "Its x."),
            ("top", "number", "Its y."),
            ("right", "number", "Its x."),
            ("bottom", "number", "Its y."),
        ],
    ),
    (
        "navigate",
        "Open an address, or move through the history.",
        &[("url", "string", "An address, or back, forward or reload.")],
    ),
    (
        "finish",
        "End the task.",
        &[
            ("answer", "string", "Just what the task asks for."),
            ("success", "boolean", "Whether the task was done."),
        ],
    ),
];

pub struct GenericDialect {
    tools: Vec<ToolSpec>,
}

impl GenericDialect {
    pub fn new() -> Self {
        Self { tools: FUNCTIONS.into_iter().map(declare).collect() }
    }
}

fn declare((name, description, parameters): (&str, &str, &[Parameter])) -> ToolSpec {
    let property = |&(name, kind, description): &Parameter| {
        let schema = match kind.contains('|') {
            true => {
                json!({"type": "string", "enum": Vec::from_iter(kind.split('|')), "description": description})
            }
            false => json!({"type": kind, "description": description}),
        };
        (name.trim_end_matches('?').to_owned(), schema)
    };
    let properties: Map<String, Value> = parameters.iter().map(property).collect();
    let required: Vec<_> =
        parameters.iter().map(|(name, ..)| name).filter(|name| !name.ends_with('?')).collect();
    let parameters = json!({"type": "object", "properties": properties, "required": required});
    ToolSpec { name: name.into(), description: description.into(), parameters }
}

impl Translator for GenericDialect {
    fn prompt(&self) -> &'static str {
        "computer_generic"
    }

    fn tools(&self) -> &[ToolSpec] {
        &self.tools
    }

    fn translate(&self, call: &ComputerCall, screen: &Screen) -> Translation {
        let point = |x, y| screen.point([call.number(x)?, call.number(y)?]);
        // Models that fill in every argument send 0 for "not given".
        let given = |key| Ok::<_, Complaint>(call.optional_number(key)?.filter(|number| *number != 0.0));
        let held = call.keys("hold");
        acts([match call.verb.as_str() {
            "click" => click(point("x", "y")?, (button(call)?, given("count")?.unwrap_or(1.0) as u32), held),
            "move" => Action::MouseMove(point("x", "y")?),
            "mouse_down" => Action::MouseDown { at: point("x", "y")?, button: button(call)? },
            "mouse_up" => Action::MouseUp { at: point("x", "y")?, button: button(call)? },
            "drag" => Action::MouseDrag { path: vec![point("x", "y")?, point("to_x", "to_y")?], held },
            "type" => Action::TypeText { text: call.text("text")? },
            "key" => Action::PressKeys {
                keys: call.keys("keys"),
                times: given("times")?.unwrap_or(1.0) as u32,
                seconds: 0.0,
            },
            "scroll" => {
                let distance =
                    given("distance")?.map_or(most_of(screen), |far| screen.distance([far.abs(); 2]));
                wheel(point("x", "y")?, toward(&call.text("direction")?, distance)?, held)
            }
            "wait" => Action::Wait { seconds: call.number("seconds")? },
            "zoom" => screen.zoom([
                call.number("left")?,
                call.number("top")?,
                call.number("right")?,
                call.number("bottom")?,
            ])?,
            "navigate" => match call.text("url")?.trim() {
                "back" => Action::GoBack,
                "forward" => Action::GoForward,
                "reload" => Action::Reload,
                url => Action::GoToUrl { url: url.into() },
            },
            "finish" => {
                let answer = call.text("answer")?;
                let ending = call.flag("success")?.map(|success| Ending::answered(&answer, success));
                return Ok(vec![ComputerCommand::Finish(ending.unwrap_or_else(|| Ending::assumed(answer)))]);
            }
            _ => return Err(call.unknown()),
        }])
    }
}

fn button(call: &ComputerCall) -> Result<Button, Complaint> {
    match call.optional_text("button").filter(|name| !name.is_empty()) {
        Some(name) => serde_json::from_value(name.to_lowercase().into())
            .map_err(|_| "`button` must be left, right or middle.".into()),
        None => Ok(Button::Left),
    }
}
