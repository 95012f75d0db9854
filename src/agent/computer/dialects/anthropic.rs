//! Claude's computer toolset, and the single `computer` tool of earlier models.

use serde_json::json;

use super::{
    ComputerCall, ComputerCommand, NOTCH, Translation, Translator, TurnInput, acts, shared_pointer_action,
    toward, wheel,
};
use crate::config::DialectVariant;
use crate::env::{Acted, Screen};
use crate::types::{Action, Button, Message, NativeTool, chord};

pub struct AnthropicDialect {
    pub variant: Option<DialectVariant>,
}

impl Translator for AnthropicDialect {
    fn prompt(&self) -> &'static str {
        "computer_native"
    }

    fn native_tool(&self, extent: [f64; 2]) -> Option<NativeTool> {
        let [width, height] = extent.map(|side| side as u32);
        let mut declaration = json!({"type": self.variant, "name": "computer", "display_width_px": width, "display_height_px": height});
        let beta = match self.variant {
            Some(DialectVariant::Computer20251124) => {
                declaration["enable_zoom"] = true.into();
                "computer-use-2025-11-24"
            }
            Some(DialectVariant::Computer20250124) => "computer-use-2025-01-24",
            _ => {
                return Some(NativeTool {
                    declaration: json!({"type": "computer_toolset_20260801"}),
                    beta: None,
                });
            }
        };
        Some(NativeTool { declaration, beta: Some(beta) })
    }

    fn finishes_by_no_call(&self) -> bool {
        true
    }

    fn translate(&self, call: &ComputerCall, screen: &Screen) -> Translation {
        let at = || screen.point_or_pointer(call.coordinate()?);
        let held = call.keys("text");
        if let Some(action) = shared_pointer_action(call, screen, held.clone())? {
            return acts([action]);
        }
        acts([match call.verb.as_str() {
            "left_mouse_down" => Action::MouseDown { at: at()?, button: Button::Left },
            "left_mouse_up" => Action::MouseUp { at: at()?, button: Button::Left },
            "scroll" => {
                let distance = [call.number("scroll_amount")? * NOTCH; 2];
                wheel(at()?, toward(&call.text("scroll_direction")?, distance)?, held)
            }
            "type" => Action::TypeText { text: call.text("text")? },
            // A space parts chords that follow each other.
            "key" => {
                let (written, times) =
                    (call.text("text")?, call.optional_number("repeat")?.unwrap_or(1.0) as u32);
                let written = written.replace(" + ", "+");
                let chords = if written.trim().is_empty() {
                    vec![&*written]
                } else {
                    written.split_whitespace().collect()
                };
                return acts(chords.into_iter().map(|it| Action::PressKeys {
                    keys: chord(it),
                    times,
                    seconds: 0.0,
                }));
            }
            "hold_key" => Action::PressKeys { keys: held, times: 1, seconds: call.number("duration")? },
            "wait" => Action::Wait { seconds: call.number("duration")? },
            "zoom" => screen.zoom(call.numbers("region")?)?,
            "screenshot" => return Ok(vec![ComputerCommand::Look]),
            "cursor_position" => {
                let [x, y] = screen.pointer_as_seen();
                return Ok(vec![ComputerCommand::Reply(Acted::done(format!("X={x},Y={y}")))]);
            }
            _ => return Err(call.unknown()),
        }])
    }

    /// A result holds its own image. A screenshot that the model did not ask for follows the results.
    fn messages(&self, input: TurnInput) -> Vec<Message> {
        let mut answers: Vec<_> = input.results.iter().map(|result| result.to_tool_result()).collect();
        let unasked = match answers.last_mut().zip(input.results.last()) {
            Some((answer, result)) if result.awaits_screenshot => {
                (answer.text, answer.image) = (input.status(), Some(input.screenshot));
                None
            }
            _ => Some(Message::User(input.view())),
        };
        answers.into_iter().map(Message::Tool).chain(unasked).collect()
    }
}
