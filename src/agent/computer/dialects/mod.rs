//! The dialects, one a file. Each only translates: it declares the tool, reads a reply, and words what came of it.

mod anthropic;
mod generic;
mod openai;
mod qwen;
mod ui_tars;

use super::batch::CallResult;
use super::call::{Complaint, ComputerCall};
use crate::config::{AgentSettings, Dialect};
use crate::env::{Acted, Screen};
use crate::types::{
    Action, AssistantMessage, Button, Ending, Image, Message, NativeTool, Part, Point, ToolSpec, shortened,
};

/// In CSS pixels, what one notch of a mouse wheel scrolls.
const NOTCH: f64 = 100.0;
const LONGEST_URL: usize = 300;

pub trait Translator: Send + Sync {
    /// The name of the prompt that says how to reply.
    fn prompt(&self) -> &'static str;

    /// The functions that a request declares.
    fn tools(&self) -> &[ToolSpec] {
        &[]
    }

    /// For a screen of this extent.
    fn native_tool(&self, _extent: [f64; 2]) -> Option<NativeTool> {
        None
    }

    /// The declaration of a function that the prompt describes, and the model calls in its text.
    fn function_in_prompt(&self, _can_search: bool) -> Option<String> {
        None
    }

    /// Whether a reply with no call is the final answer, rather than a slip.
    fn finishes_by_no_call(&self) -> bool {
        false
    }

    fn calls(&self, reply: &AssistantMessage) -> Vec<ComputerCall> {
        reply.calls.iter().map(ComputerCall::of).collect()
    }

    /// It is asked just before the call runs, so the screen's pointer is where the calls before it left it.
    fn translate(&self, call: &ComputerCall, screen: &Screen) -> Translation;

    /// Answers each call that has an id. All else goes into one message of the user's, which ends with the screenshot.
    fn messages(&self, input: TurnInput) -> Vec<Message> {
        let (mut messages, mut parts) = (Vec::new(), Vec::new());
        for result in &input.results {
            match &result.id {
                Some(id) => messages.push(Message::tool(id, &result.acted.message)),
                None => parts.extend(result.news().map(|line| Part::Text(line.into()))),
            }
            if let Some(zoomed) = &result.acted.image {
                parts.extend([
                    Part::Text("The region that you zoomed in on:".into()),
                    Part::Image(zoomed.clone()),
                ]);
            }
        }
        parts.extend(input.view());
        messages.push(Message::User(parts));
        messages
    }
}

pub type Translation = Result<Vec<ComputerCommand>, Complaint>;

/// What a call comes to, in no dialect.
pub enum ComputerCommand {
    Act(Action),
    /// Opens the search engine's results for these words.
    Search(String),
    /// Takes a screenshot.
    Look,
    /// Needs nothing of the browser.
    Reply(Acted),
    Finish(Ending),
}

/// What a turn begins with.
pub struct TurnInput {
    /// Of the calls in the last reply.
    pub results: Vec<CallResult>,
    pub notes: Vec<String>,
    pub url: String,
    pub screenshot: Image,
    pub is_first: bool,
}

impl TurnInput {
    /// The screen, as the parts of a user's message.
    fn view(&self) -> Vec<Part> {
        vec![Part::Text(self.status()), Part::Image(self.screenshot.clone())]
    }

    /// With the address, since a screenshot shows no address bar.
    fn status(&self) -> String {
        let address = format!("Current URL: {}", shortened(&self.url, LONGEST_URL));
        [&self.notes[..], &[address]].concat().join("\n")
    }
}

pub fn translator(settings: &AgentSettings) -> Box<dyn Translator> {
    let variant = settings.variant;
    match settings.dialect.unwrap_or_default() {
        Dialect::Generic => Box::new(generic::GenericDialect::new()),
        Dialect::Anthropic => Box::new(anthropic::AnthropicDialect { variant }),
        Dialect::Openai => Box::new(openai::OpenaiDialect { variant }),
        Dialect::Qwen => Box::new(qwen::QwenDialect { variant }),
        Dialect::UiTars => Box::new(ui_tars::UiTarsDialect),
    }
}

fn acts(actions: impl IntoIterator<Item = Action>) -> Translation {
    Ok(actions.into_iter().map(ComputerCommand::Act).collect())
}

fn click(at: Point, (button, count): (Button, u32), held: Vec<String>) -> Action {
    Action::MouseClick { at, button, count, held }
}

/// The clicks, the move and the drag, which Anthropic and Qwen name alike. `None` for any other verb.
fn shared_pointer_action(
    call: &ComputerCall,
    screen: &Screen,
    held: Vec<String>,
) -> Result<Option<Action>, Complaint> {
    let goal = || screen.point(call.numbers("coordinate")?);
    let how = match call.verb.as_str() {
        "left_click" => (Button::Left, 1),
        "right_click" => (Button::Right, 1),
        "middle_click" => (Button::Middle, 1),
        "double_click" => (Button::Left, 2),
        "triple_click" => (Button::Left, 3),
        "mouse_move" => return Ok(Some(Action::MouseMove(goal()?))),
        "left_click_drag" => {
            let from = screen.point_or_pointer(call.optional_numbers("start_coordinate")?)?;
            return Ok(Some(Action::MouseDrag { path: vec![from, goal()?], held }));
        }
        _ => return Ok(None),
    };
    Ok(Some(click(screen.point_or_pointer(call.coordinate()?)?, how, held)))
}

/// A key cannot be down twice, so one that is all that a list repeats is pressed that often.
fn press(mut keys: Vec<String>) -> Action {
    let is_repeated = keys.len() > 1 && keys.iter().all(|key| *key == keys[0]);
    let times = if is_repeated { keys.split_off(1).len() as u32 + 1 } else { 1 };
    Action::PressKeys { keys, times, seconds: 0.0 }
}

fn wheel(at: Point, [right, down]: [f64; 2], held: Vec<String>) -> Action {
    Action::MouseWheel { at, right, down, held }
}

/// The distances to the right and down, where a scroll in this direction would go `across` or `along`.
fn toward(direction: &str, [across, along]: [f64; 2]) -> Result<[f64; 2], Complaint> {
    match direction.trim().to_lowercase().as_str() {
        "up" => Ok([0.0, -along]),
        "down" => Ok([0.0, along]),
        "left" => Ok([-across, 0.0]),
        "right" => Ok([across, 0.0]),
        _ => Err("The direction must be up, down, left or right.".into()),
    }
}

/// For a scroll that names no distance: two thirds of the screen, so that one view overlaps the next.
fn most_of(screen: &Screen) -> [f64; 2] {
    screen.area().map(|side| (side * 2.0 / 3.0).round())
}
