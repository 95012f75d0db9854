//! UI-TARS, which writes `Thought: …` and then `Action: click(point='<point>40 90</point>')`.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Complaint, ComputerCall, ComputerCommand, Translation, Translator, acts, click, most_of, press, toward,
    wheel,
};
use crate::agent::computer::python_call;
use crate::env::Screen;
use crate::llm::without_thinking;
use crate::types::{Action, AssistantMessage, Button, Ending, chord, pattern};

const WAIT_SECONDS: f64 = 5.0;
const START: [&str; 3] = ["point", "start_point", "start_box"];
const END: [&str; 2] = ["end_point", "end_box"];

static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"-?\b[0-9]+(\.[0-9]+)?"));

pub struct UiTarsDialect;

impl Translator for UiTarsDialect {
    fn prompt(&self) -> &'static str {
        "computer_ui_tars"
    }

    /// Those after the last `Action:`. One that starts a line goes first, since an answer may quote the word.
    fn calls(&self, reply: &AssistantMessage) -> Vec<ComputerCall> {
        let text = format!("\n{}", without_thinking(&reply.text).replace("[EOS]", ""));
        let actions = text.rsplit_once("\nAction:").or_else(|| text.rsplit_once("Action:"));
        let Some((thought, actions)) = actions else { return Vec::new() };
        let thought = thought.trim().trim_start_matches("Thought:").trim();
        python_call::read_all(actions).into_iter().map(|call| call.with_prose(thought)).collect()
    }

    fn translate(&self, call: &ComputerCall, screen: &Screen) -> Translation {
        if !call.arguments.is_object() {
            return Err(format!(
                "The arguments of `{}` cannot be read. Write each as name='text'.",
                call.verb
            ));
        }
        let point = |keys: &[&str]| screen.point(call.needed(keys[0], place(call, keys)?)?);
        let click_with = |button, count| point(&START).map(|at| click(at, (button, count), Vec::new()));
        acts([match call.verb.as_str() {
            "click" | "left_single" => click_with(Button::Left, 1)?,
            "left_double" => click_with(Button::Left, 2)?,
            "right_single" => click_with(Button::Right, 1)?,
            "hover" | "move_to" => Action::MouseMove(point(&START)?),
            "drag" | "select" => {
                Action::MouseDrag { path: vec![point(&START)?, point(&END)?], held: Vec::new() }
            }
            "scroll" => {
                let distance = toward(&call.text("direction")?, most_of(screen))?;
                wheel(screen.point_or_pointer(place(call, &START)?)?, distance, Vec::new())
            }
            "type" => Action::TypeText { text: call.text("content")?.trim_start_matches(' ').into() },
            // A space parts the keys of one chord.
            "hotkey" | "press" => {
                let keys = call.optional_text("hotkey").map_or_else(|| call.text("key"), Ok)?;
                press(keys.replace(" + ", " ").split_whitespace().flat_map(chord).collect())
            }
            "wait" => Action::Wait { seconds: WAIT_SECONDS },
            "finished" => {
                return Ok(vec![ComputerCommand::Finish(Ending::assumed(call.answer(&["content"])))]);
            }
            "call_user" => return Err("The user cannot be asked. Decide for yourself.".into()),
            _ => return Err(call.unknown()),
        }])
    }
}

/// The point under the first of these keys that is given, whatever marks surround it. Of a box, it is the centre.
fn place(call: &ComputerCall, keys: &[&str]) -> Result<Option<[f64; 2]>, Complaint> {
    let Some(written) = keys.iter().find_map(|key| call.optional_text(key).filter(|text| !text.is_empty()))
    else {
        return Ok(None);
    };
    let numbers: Vec<f64> =
        NUMBER.find_iter(&written).filter_map(|number| number.as_str().parse().ok()).collect();
    match numbers[..] {
        [x, y] => Ok(Some([x, y])),
        [left, top, right, bottom] => Ok(Some([left.midpoint(right), top.midpoint(bottom)])),
        _ => Err("A point needs two numbers, as in '<point>40 90</point>'.".into()),
    }
}
