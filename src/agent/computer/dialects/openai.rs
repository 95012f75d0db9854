//! The `computer` tool of OpenAI's Responses API, and its preview.

use serde_json::{Value, json};

use super::{Complaint, ComputerCall, Translation, Translator, TurnInput, acts, click, press, wheel};
use crate::config::DialectVariant;
use crate::env::Screen;
use crate::types::{Action, AssistantMessage, Button, Message, NativeTool, ToolResult};

/// The action names no time.
const WAIT_SECONDS: f64 = 2.0;

pub struct OpenaiDialect {
    pub variant: Option<DialectVariant>,
}

impl Translator for OpenaiDialect {
    fn prompt(&self) -> &'static str {
        "computer_native"
    }

    fn native_tool(&self, extent: [f64; 2]) -> Option<NativeTool> {
        let [width, height] = extent.map(|side| side as u32);
        let declaration = match self.variant {
            Some(preview) => {
                json!({"type": preview, "display_width": width, "display_height": height, "environment": "browser"})
            }
            None => json!({"type": "computer"}),
        };
        Some(NativeTool { declaration, beta: None })
    }

    fn finishes_by_no_call(&self) -> bool {
        true
    }

    /// One for each action of a call's batch, all with that call's id.
    fn calls(&self, reply: &AssistantMessage) -> Vec<ComputerCall> {
        let actions_of = |call: ComputerCall| {
            let batch = match call.arguments["actions"].as_array() {
                // It must be answered too.
                Some(batch) if batch.is_empty() => vec![json!({"type": "screenshot"})],
                Some(batch) => batch.clone(),
                None => return vec![call],
            };
            let one = |it: &Value| {
                ComputerCall::new(call.id.clone(), it["type"].as_str().unwrap_or_default(), it.clone())
            };
            batch.iter().map(one).collect()
        };
        reply.calls.iter().map(ComputerCall::of).flat_map(actions_of).collect()
    }

    fn translate(&self, call: &ComputerCall, screen: &Screen) -> Translation {
        let point = |of: &ComputerCall| screen.point([of.number("x")?, of.number("y")?]);
        let keys = call.keys("keys");
        acts([match call.verb.as_str() {
            "click" => match call.optional_text("button").as_deref() {
                None | Some("left") => click(point(call)?, (Button::Left, 1), keys),
                Some("right") => click(point(call)?, (Button::Right, 1), keys),
                Some("wheel" | "middle") => click(point(call)?, (Button::Middle, 1), keys),
                Some("back") => Action::GoBack,
                Some("forward") => Action::GoForward,
                Some(other) => return Err(format!("There is no button `{other}`.")),
            },
            "double_click" => click(point(call)?, (Button::Left, 2), keys),
            "move" => Action::MouseMove(point(call)?),
            "drag" => {
                let place = |place: &Value| point(&ComputerCall::new(None, "drag", place.clone()));
                let path = call.needed("path", call.arguments["path"].as_array())?;
                Action::MouseDrag {
                    path: path.iter().map(place).collect::<Result<_, Complaint>>()?,
                    held: keys,
                }
            }
            "scroll" => {
                let [right, down] = [call.optional_number("scroll_x")?, call.optional_number("scroll_y")?];
                wheel(point(call)?, screen.distance([right, down].map(Option::unwrap_or_default)), keys)
            }
            "type" => Action::TypeText { text: call.text("text")? },
            "keypress" => press(keys),
            "wait" => Action::Wait { seconds: WAIT_SECONDS },
            // Every call is answered with one.
            "screenshot" => return Ok(Vec::new()),
            _ => return Err(call.unknown()),
        }])
    }

    /// A call's output is a screenshot and nothing else. A message of the user's begins a new exchange for the model,
    /// so one follows only where there is something to say, and only the first has an image, as the preview demands.
    fn messages(&self, input: TurnInput) -> Vec<Message> {
        if input.is_first {
            return vec![Message::User(input.view())];
        }
        let TurnInput { results, notes, screenshot, .. } = input;
        let outputs = results.chunk_by(|one, next| one.id == next.id).map(|batch| {
            Message::Tool(ToolResult { image: Some(screenshot.clone()), ..batch[0].to_tool_result() })
        });
        let mut news: Vec<&str> = results.iter().flat_map(|result| result.news()).collect();
        news.extend(notes.iter().map(String::as_str));
        outputs.chain((!news.is_empty()).then(|| Message::user(news.join("\n")))).collect()
    }
}
