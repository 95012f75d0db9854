//! Qwen's `computer_use` function, which the prompt declares and the model calls in its text. Fara has it too.

use serde_json::json;

use super::{
    ComputerCall, ComputerCommand, NOTCH, Translation, Translator, acts, click, most_of, press,
    shared_pointer_action, wheel,
};
use crate::config::DialectVariant;
use crate::env::{Acted, Screen};
use crate::llm::{calls_in_text, without_thinking};
use crate::types::{Action, AssistantMessage, Button, Ending, ToolSpec};

/// Qwen learnt from a library whose `pixels` are notches of the wheel. No one means to scroll so few pixels.
const MOST_NOTCHES: f64 = 20.0;
const WAIT_SECONDS: f64 = 3.0;

pub struct QwenDialect {
    pub variant: Option<DialectVariant>,
}

impl QwenDialect {
    fn function(&self, can_search: bool) -> ToolSpec {
        let is_fara_7b = self.variant == Some(DialectVariant::Fara7b);
        let is_fara = is_fara_7b || self.variant == Some(DialectVariant::Fara15);
        let actions = [
            (true, "key", "press `keys` together"),
            (!is_fara_7b, "type", "type `text` where the focus is"),
            (is_fara_7b, "type", "click the field at `coordinate`, and type `text` into it"),
            (true, "mouse_move", "move the pointer to `coordinate`"),
            (true, "left_click", "click at `coordinate`"),
            (!is_fara_7b, "left_click_drag", "drag from where the pointer is to `coordinate`"),
            (!is_fara_7b, "right_click", "click the right button at `coordinate`"),
            (!is_fara_7b, "middle_click", "click the middle button at `coordinate`"),
            (!is_fara_7b, "double_click", "click twice at `coordinate`"),
            (!is_fara_7b, "triple_click", "click three times at `coordinate`"),
            (
                true,
                "scroll",
                "scroll by `pixels` of the screen, over `coordinate` if given: positive is up, negative is down",
            ),
            (!is_fara_7b, "hscroll", "the same sideways: positive is right, negative is left"),
            (true, "visit_url", "open `url`"),
            (can_search, "web_search", "search the web for `query`"),
            (true, "history_back", "go back a page"),
            (is_fara, "pause_and_memorize_fact", "note a `fact` for later"),
            (true, "wait", "wait `time` seconds"),
            (!is_fara, "answer", "end the task, with `text` as the answer"),
            (true, "terminate", "end the task, and report its `status`"),
        ];
        let offered = actions.iter().filter(|(is_offered, ..)| *is_offered);
        let described: Vec<_> =
            offered.clone().map(|(_, name, what)| format!("* `{name}`: {what}.")).collect();
        let names: Vec<_> = offered.map(|(_, name, _)| name).collect();
        let mut properties = json!({
            "action": {"type": "string", "enum": names, "description": described.join("\n")},
            "coordinate": {"type": "array", "description": "[x, y], from the left and the top edge."},
            "status": {"type": "string", "enum": ["success", "failure"]},
        });
        let typed = [
            (true, "keys", "array"),
            (true, "text", "string"),
            (is_fara_7b, "press_enter", "boolean"),
            (is_fara_7b, "delete_existing_text", "boolean"),
            (true, "pixels", "number"),
            (true, "url", "string"),
            (can_search, "query", "string"),
            (is_fara, "fact", "string"),
            (true, "time", "number"),
            (is_fara && !is_fara_7b, "answer", "string"),
        ];
        for (_, name, kind) in typed.into_iter().filter(|(is_offered, ..)| *is_offered) {
            properties[name] = json!({"type": kind});
        }
        ToolSpec {
            name: "computer_use".into(),
            description: "Works the mouse and the keyboard of a web browser.".into(),
            parameters: json!({"type": "object", "properties": properties, "required": ["action"]}),
        }
    }

    /// Fara-7B's `type` also clicks the field first, and presses Enter afterwards unless told not to.
    fn typing(&self, call: &ComputerCall, screen: &Screen) -> Translation {
        let chord = |keys: &[&str]| press(keys.iter().map(|&key| key.into()).collect());
        let field = call.optional_numbers("coordinate")?.map(|at| screen.point(at)).transpose()?;
        let mut actions = Vec::from_iter(field.map(|at| click(at, (Button::Left, 1), Vec::new())));
        if call.flag("delete_existing_text")? == Some(true) {
            actions.extend([chord(&["Control", "a"]), chord(&["Backspace"])]);
        }
        actions.push(Action::TypeText { text: call.text("text")? });
        if call.flag("press_enter")?.unwrap_or(field.is_some() && !screen.has_grid()) {
            actions.push(chord(&["Enter"]));
        }
        acts(actions)
    }

    /// In CSS pixels, with the model's sign, along the screen's side of this number.
    fn scrolled(&self, pixels: f64, screen: &Screen, side: usize) -> f64 {
        match self.variant {
            Some(DialectVariant::Fara7b) if pixels != 0.0 => most_of(screen)[side].copysign(pixels),
            _ if pixels.abs() <= MOST_NOTCHES => pixels * NOTCH,
            _ => screen.distance([pixels; 2])[side],
        }
    }
}

impl Translator for QwenDialect {
    fn prompt(&self) -> &'static str {
        "computer_qwen"
    }

    fn function_in_prompt(&self, can_search: bool) -> Option<String> {
        let ToolSpec { name, description, parameters } = self.function(can_search);
        let function = json!({"name": name, "description": description, "parameters": parameters});
        Some(json!({"type": "function", "function": function}).to_string())
    }

    /// Some servers take the calls out of the text themselves.
    fn calls(&self, reply: &AssistantMessage) -> Vec<ComputerCall> {
        let mut function = self.function(true);
        // In tags, an undeclared `4821E7` would be read as a number.
        function.parameters["properties"]["answer"] = json!({"type": "string"});
        // To do the calls around one that cannot be read could submit half a form.
        let begun = without_thinking(&reply.text).matches("<tool_call>").count();
        let in_text = calls_in_text(&reply.text, &[function]).filter(|(_, calls)| calls.len() >= begun);
        let (prose, calls) = in_text
            .filter(|_| reply.calls.is_empty())
            .unwrap_or_else(|| (reply.text.clone(), reply.calls.clone()));
        calls.iter().map(|call| ComputerCall::of(call).with_prose(without_thinking(&prose))).collect()
    }

    fn translate(&self, call: &ComputerCall, screen: &Screen) -> Translation {
        let at = || screen.point_or_pointer(call.coordinate()?);
        if let Some(action) = shared_pointer_action(call, screen, Vec::new())? {
            return acts([action]);
        }
        let only = |command| Ok(vec![command]);
        acts([match call.verb.as_str() {
            "click" => click(at()?, (Button::Left, 1), Vec::new()),
            "hover" => Action::MouseMove(screen.point(call.numbers("coordinate")?)?),
            "scroll" => wheel(at()?, [0.0, -self.scrolled(call.number("pixels")?, screen, 1)], Vec::new()),
            "hscroll" => wheel(at()?, [self.scrolled(call.number("pixels")?, screen, 0), 0.0], Vec::new()),
            "type" | "input_text" => return self.typing(call, screen),
            "key" | "keypress" => press(call.keys("keys")),
            "wait" | "sleep" => {
                Action::Wait { seconds: call.optional_number("time")?.unwrap_or(WAIT_SECONDS) }
            }
            "visit_url" => Action::GoToUrl { url: call.text("url")? },
            "history_back" => Action::GoBack,
            "web_search" => return only(ComputerCommand::Search(call.text("query")?)),
            "pause_and_memorize_fact" => return only(ComputerCommand::Reply(Acted::done("Noted."))),
            "ask_user_question" => return Err("The user cannot be asked. Decide for yourself.".into()),
            "read_page_answer_question" => return Err("The page can be read only in screenshots.".into()),
            "answer" => return only(ComputerCommand::Finish(Ending::assumed(call.text("text")?))),
            "terminate" | "stop" => {
                let answer = call.answer(&["answer", "text"]);
                return only(ComputerCommand::Finish(match call.optional_text("status") {
                    Some(status) => Ending::answered(answer, status.eq_ignore_ascii_case("success")),
                    None => Ending::assumed(answer),
                }));
            }
            _ => return Err(call.unknown()),
        }])
    }
}
