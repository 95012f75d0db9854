//! What a client may call: the `full` agent's actions, and plain mouse and keyboard input.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::config::{Config, Coordinates};
use crate::env::Screen;
use crate::env::tools::{self, TERMINATE, ToolRequest, bad_arguments, needed, tools_hash};
use crate::llm::arguments;
use crate::types::{Action, Button, Ending, ToolCall, ToolSpec, chord};

/// End the task and give the answer.
#[derive(Deserialize, JsonSchema)]
struct Terminate {
    /// What the task asks for, or why it could not be done
    answer: Option<String>,
    /// Whether the task was done
    success: Option<bool>,
}

/// mouse_click(x, y, button, count), mouse_move(x, y), mouse_down(x, y, button), mouse_up(x, y, button)
/// mouse_drag(x, y, to_x, to_y)
/// mouse_wheel(x, y, right, down): scroll what lies under the point.
/// type_text(text): type at the focus. A line break is Enter.
/// press_keys(keys): press one chord, such as Control+A.
/// go_forward(), reload()
#[derive(Deserialize, JsonSchema)]
struct PlainInput {
    action: PlainAction,
    text: Option<String>,
    keys: Option<String>,
    button: Option<Button>,
    count: Option<u32>,
    x: Option<f64>,
    y: Option<f64>,
    /// The x at which a drag ends
    to_x: Option<f64>,
    /// The y at which a drag ends
    to_y: Option<f64>,
    /// How far to scroll right, in the units of x; negative is left
    right: Option<f64>,
    /// How far to scroll down, in the units of y; negative is up
    down: Option<f64>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum PlainAction {
    MouseClick,
    MouseMove,
    MouseDown,
    MouseUp,
    MouseDrag,
    MouseWheel,
    TypeText,
    PressKeys,
    GoForward,
    Reload,
}

/// A call that was understood.
pub enum RemoteRequest {
    Act(Action),
    ReadPage,
    End(Ending),
}

pub struct RemoteTools {
    /// `browser_use` and `terminate`.
    specs: [ToolSpec; 2],
    pub coordinates: Coordinates,
    /// Otherwise a screenshot has places that the mouse cannot reach.
    shows_just_the_viewport: bool,
}

impl RemoteTools {
    pub fn new(config: &Config) -> Self {
        let coordinates = config.agent.coordinates.unwrap_or(Coordinates::Pixels);
        let mut terminate = arguments::spec::<Terminate>(TERMINATE);
        terminate.parameters["required"] = json!(["answer"]);
        let shows_just_the_viewport = config.image.viewport_expansion == 0;
        Self { specs: [browser_use(coordinates), terminate], coordinates, shows_just_the_viewport }
    }

    pub fn specs(&self) -> &[ToolSpec; 2] {
        &self.specs
    }

    /// As an agent's prompts: what a client is told is part of what is measured.
    pub fn hashes(&self) -> BTreeMap<String, String> {
        BTreeMap::from([("tools".into(), tools_hash(&self.specs))])
    }

    /// What a call asks for, or the `Error:` that says how to fix it. Points are mapped into the page.
    pub(super) fn read(&self, call: &ToolCall, screen: &Screen) -> Result<RemoteRequest, String> {
        let [browser_use, terminate] = &self.specs;
        if call.name != TERMINATE {
            return self.read_action(&call.arguments, screen).map_err(|it| bad_arguments(browser_use, &it));
        }
        let Terminate { answer, success } =
            arguments::read(terminate, &call.arguments).map_err(|it| bad_arguments(terminate, &it))?;
        let answer = answer.unwrap_or_default();
        Ok(RemoteRequest::End(match success {
            Some(success) => Ending::answered(answer, success),
            None => Ending::assumed(answer),
        }))
    }

    fn read_action(&self, given: &str, screen: &Screen) -> Result<RemoteRequest, String> {
        let tool = &self.specs[0];
        let name = tools::offered_action(tool, given)?;
        if name == "extract_content" {
            return Ok(RemoteRequest::ReadPage);
        }
        if PlainAction::deserialize(json!(name)).is_ok() {
            let action = arguments::read::<PlainInput>(tool, given)?.into_action(screen)?;
            if !self.shows_just_the_viewport && !action.points().is_empty() {
                return Err("the screenshot shows more than the mouse can reach, so use click_at".into());
            }
            return Ok(RemoteRequest::Act(action));
        }
        match tools::read_browser_use(tool, given)? {
            ToolRequest::Act(Action::ClickAt { x, y }) => {
                screen.point([x, y]).map(|at| RemoteRequest::Act(Action::ClickAt { x: at.x, y: at.y }))
            }
            ToolRequest::Act(action) => Ok(RemoteRequest::Act(action)),
            _ => Err(format!("{name} is no action of the browser")),
        }
    }
}

/// The `full` agent's tool, with the actions and arguments of [`PlainInput`] added.
fn browser_use(coordinates: Coordinates) -> ToolSpec {
    let mut tool = tools::browser_use(true);
    let plain = arguments::spec::<PlainInput>(&tool.name);
    // A client reads the page with its own model.
    let lines = tool.description.lines().map(|line| {
        if line.starts_with("extract_content") {
            "extract_content(): get the whole page as Markdown, also what is out of view."
        } else {
            line
        }
    });
    tool.description = Vec::from_iter(lines.chain(plain.description.lines())).join("\n");
    let properties = &mut tool.parameters["properties"];
    if let Some(known) = properties.as_object_mut() {
        known.shift_remove("goal");
        for (name, property) in plain.parameters["properties"].as_object().into_iter().flatten() {
            known.entry(name).or_insert_with(|| property.clone());
        }
    }
    if let Some(actions) = properties["action"]["enum"].as_array_mut() {
        actions.extend(
            plain.parameters["properties"]["action"]["enum"].as_array().into_iter().flatten().cloned(),
        );
    }
    if coordinates == Coordinates::Grid {
        properties["x"]["description"] = "From 0 at the screenshot's left edge to 1000 at its right".into();
        properties["y"]["description"] = "From 0 at its top edge to 1000 at its bottom".into();
    }
    tool
}

impl PlainInput {
    fn into_action(self, screen: &Screen) -> Result<Action, String> {
        let at = || screen.point([needed(self.x, "x")?, needed(self.y, "y")?]);
        let (button, held) = (self.button.unwrap_or_default(), Vec::new());
        Ok(match self.action {
            PlainAction::MouseClick => {
                Action::MouseClick { at: at()?, button, count: self.count.unwrap_or(1).max(1), held }
            }
            PlainAction::MouseMove => Action::MouseMove(at()?),
            PlainAction::MouseDown => Action::MouseDown { at: at()?, button },
            PlainAction::MouseUp => Action::MouseUp { at: at()?, button },
            PlainAction::MouseDrag => {
                let end = [needed(self.to_x, "to_x")?, needed(self.to_y, "to_y")?];
                Action::MouseDrag { path: vec![at()?, screen.point(end)?], held }
            }
            PlainAction::MouseWheel => {
                needed(self.down.or(self.right), "down")?;
                let [right, down] = screen.distance([self.right, self.down].map(Option::unwrap_or_default));
                Action::MouseWheel { at: at()?, right, down, held }
            }
            PlainAction::TypeText => Action::TypeText { text: needed(self.text, "text")? },
            PlainAction::PressKeys => {
                Action::PressKeys { keys: chord(&needed(self.keys, "keys")?), times: 1, seconds: 0.0 }
            }
            PlainAction::GoForward => Action::GoForward,
            PlainAction::Reload => Action::Reload,
        })
    }
}
