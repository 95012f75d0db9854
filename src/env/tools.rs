//! The tools that the model is offered. Doc comments on the argument types are the text that it reads.

use std::time::Instant;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Acted, Journal, Observation};
use crate::llm::arguments;
use crate::types::{Action, Button, Click, EventKind, Scroll, ToolCall, ToolSpec, digest};

const RECORD_STEP: &str = "record_step";
pub const BROWSER_USE: &str = "browser_use";
pub const TERMINATE: &str = "terminate";

/// That in which a whole page is read.
pub const EXTRACTION_ROLE: &str = "extraction";

/// What `agent.extra_actions` adds to the paper's action set.
const EXTRA_ACTIONS: [&str; 3] = ["hover", "drag", "click_at"];
const EXTRA_ARGUMENTS: [&str; 5] = ["button", "count", "target_index", "x", "y"];
const EXTRA_DESCRIPTION: &str = "
click_element(index, button, count): also a right or a double click.
hover(index): rest the pointer on an element, as to open a menu.
drag(index, target_index): drag one element onto another.
click_at(x, y): click a point that has no index, as on a map or canvas.";

const DEFAULT_WAIT_SECONDS: f64 = 3.0;

/// Note this turn's thinking. Call it first, with the action in the same reply.
#[derive(Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RecordStep {
    /// What matters on the page now, with any facts to remember
    pub observation: String,
    /// Why the next action is the right one
    pub reasoning: String,
    /// The next action, in words
    pub action: String,
}

/// End the task and give the answer.
#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
pub struct Terminate {
    /// Whether the task was done
    pub success: bool,
    /// What the task asks for, or why it could not be done
    pub answer: String,
}

/// Do one action in the browser:
/// click_element(index)
/// input_text(index, text): replace a field's value. Write a date as YYYY-MM-DD, a time as HH:MM.
/// get_dropdown_options(index), select_dropdown_option(index, text): for a <select>.
/// send_keys(keys): press keys in the focused element.
/// scroll_down(scroll_amount), scroll_up(scroll_amount)
/// scroll_to_text(text): bring text into view, in any letter case.
/// extract_content(goal): read the whole page, also what is out of view, for what the goal asks.
/// go_to_url(url), go_back()
/// open_tab(url), switch_tab(tab_id), close_tab()
/// wait(seconds): for something slow that the page is still working on.
#[derive(Deserialize, JsonSchema)]
struct BrowserUse {
    /// The action; give only the arguments that it takes
    action: ActionName,
    /// An element's index
    index: Option<u32>,
    /// The text to enter or find, or the option's label
    text: Option<String>,
    /// A URL, or a path on this site
    url: Option<String>,
    /// Such as Enter, Escape or Control+A; several, with spaces between, are pressed in turn
    keys: Option<String>,
    /// Pixels; leave out for one screenful
    scroll_amount: Option<i32>,
    /// What to extract
    goal: Option<String>,
    /// A tab's id
    tab_id: Option<u32>,
    /// 3 if left out
    seconds: Option<f64>,
    /// left if left out
    button: Option<Button>,
    /// 2 for a double click
    count: Option<u32>,
    /// The index of the element to drop on
    target_index: Option<u32>,
    /// Pixels from the left edge of the screenshot, or of the viewport if you get none
    x: Option<f64>,
    /// Pixels from its top edge
    y: Option<f64>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ActionName {
    ClickElement,
    InputText,
    GetDropdownOptions,
    SelectDropdownOption,
    SendKeys,
    ScrollDown,
    ScrollUp,
    ScrollToText,
    ExtractContent,
    GoToUrl,
    GoBack,
    OpenTab,
    SwitchTab,
    CloseTab,
    Wait,
    Hover,
    Drag,
    ClickAt,
}

/// A call that was understood.
#[derive(Debug, PartialEq)]
pub enum ToolRequest {
    Note(RecordStep),
    Act(Action),
    Extract { goal: String },
    Terminate(Terminate),
}

impl BrowserUse {
    fn into_request(self) -> Result<ToolRequest, String> {
        let index = needed(self.index, "index");
        let text = needed(self.text, "text");
        let url = needed(self.url, "url");
        // The action gives the direction. Models that fill in every argument send 0 for "not given".
        let scroll_amount = self.scroll_amount.map(i32::unsigned_abs).filter(|pixels| *pixels > 0);
        Ok(ToolRequest::Act(match self.action {
            ActionName::ExtractContent => {
                return Ok(ToolRequest::Extract { goal: needed(self.goal, "goal")? });
            }
            ActionName::ClickElement => {
                let count = self.count.unwrap_or(1).try_into()?;
                Action::ClickElement {
                    index: index?,
                    click: Click { button: self.button.unwrap_or_default(), count },
                }
            }
            ActionName::InputText => Action::InputText { index: index?, text: text? },
            ActionName::GetDropdownOptions => Action::GetDropdownOptions { index: index? },
            ActionName::SelectDropdownOption => Action::SelectDropdownOption { index: index?, text: text? },
            ActionName::SendKeys => Action::SendKeys { keys: needed(self.keys, "keys")? },
            ActionName::ScrollDown => Action::ScrollDown(Scroll::by(scroll_amount)),
            ActionName::ScrollUp => Action::ScrollUp(Scroll::by(scroll_amount)),
            ActionName::ScrollToText => Action::ScrollToText { text: text? },
            ActionName::GoToUrl => Action::GoToUrl { url: url? },
            ActionName::GoBack => Action::GoBack,
            ActionName::OpenTab => Action::OpenTab { url: url? },
            ActionName::SwitchTab => Action::SwitchTab { tab_id: needed(self.tab_id, "tab_id")? },
            ActionName::CloseTab => Action::CloseTab,
            ActionName::Wait => Action::Wait { seconds: self.seconds.unwrap_or(DEFAULT_WAIT_SECONDS) },
            ActionName::Hover => Action::Hover { index: index? },
            ActionName::Drag => {
                Action::Drag { index: index?, target_index: needed(self.target_index, "target_index")? }
            }
            ActionName::ClickAt => Action::ClickAt { x: needed(self.x, "x")?, y: needed(self.y, "y")? },
        }))
    }
}

pub fn needed<T>(value: Option<T>, name: &str) -> Result<T, String> {
    value.ok_or_else(|| format!("this action needs `{name}`"))
}

/// A model points at the screenshot, which is scaled; the browser counts in CSS pixels.
pub fn in_page_coordinates(action: Action, page: &Observation) -> Action {
    let shown = page.screenshot.as_ref().and_then(|image| image.size());
    match (action, shown) {
        (Action::ClickAt { x, y }, Some((width, _))) if width > 0 => {
            let scale = f64::from(page.area.width) / f64::from(width);
            Action::ClickAt { x: x * scale, y: y * scale }
        }
        (action, _) => action,
    }
}

/// The answer in a call to `terminate`, whoever made it.
pub fn answer_in(call: &ToolCall) -> Option<String> {
    #[derive(Deserialize, JsonSchema)]
    struct Answered {
        answer: String,
    }
    let read = || arguments::read::<Answered>(&arguments::spec::<Answered>(TERMINATE), &call.arguments).ok();
    (call.name == TERMINATE).then(read)?.map(|given| given.answer)
}

/// Traces an `extract_content`, which is no action of the browser. What was read must be traced just before it.
pub fn trace_extraction(journal: &Journal, goal: &str, acted: &Acted) {
    let action = serde_json::json!({ "action": "extract_content", "goal": goal });
    let event = EventKind::Action {
        action,
        element: None,
        target: None,
        ok: acted.ok,
        result: acted.message.clone(),
    };
    // The time of a model that read the page is in an event of its own.
    journal.record(Instant::now(), event);
}

/// Changes with whatever a model is told of these tools.
pub fn tools_hash(tools: &[ToolSpec]) -> String {
    let told = tools.iter().map(|tool| format!("{}\n{}\n{}\n", tool.name, tool.description, tool.parameters));
    digest(told.collect::<String>())
}

pub fn browser_use(extra_actions: bool) -> ToolSpec {
    let mut tool = arguments::spec::<BrowserUse>(BROWSER_USE);
    if extra_actions {
        tool.description.push_str(EXTRA_DESCRIPTION);
    } else if let Some(properties) = tool.parameters["properties"].as_object_mut() {
        properties.retain(|name, _| !EXTRA_ARGUMENTS.contains(&name.as_str()));
        if let Some(actions) = properties["action"]["enum"].as_array_mut() {
            actions.retain(|action| !EXTRA_ACTIONS.iter().any(|extra| action == extra));
        }
    }
    tool
}

pub struct Tools {
    specs: Vec<ToolSpec>,
}

impl Tools {
    pub fn new(notes: bool, extra_actions: bool) -> Self {
        let browser_use = browser_use(extra_actions);
        let record_step = notes.then(|| arguments::spec::<RecordStep>(RECORD_STEP));
        Self {
            specs: record_step
                .into_iter()
                .chain([browser_use, arguments::spec::<Terminate>(TERMINATE)])
                .collect(),
        }
    }

    pub fn specs(&self) -> &[ToolSpec] {
        &self.specs
    }

    /// What a call asks for, or the `Error:` that tells the model how to fix it.
    pub fn read(&self, call: &ToolCall) -> Result<ToolRequest, String> {
        let Some(tool) = self.specs.iter().find(|tool| tool.name == call.name) else {
            let names: Vec<_> = self.specs.iter().map(|tool| tool.name.as_str()).collect();
            return Err(format!(
                "Error: there is no tool named {:?}. The tools are {}; a browser action is the `action` argument of {BROWSER_USE}.",
                call.name,
                names.join(", ")
            ));
        };
        let command = match tool.name.as_str() {
            RECORD_STEP => arguments::read(tool, &call.arguments).map(ToolRequest::Note),
            TERMINATE => arguments::read(tool, &call.arguments).map(ToolRequest::Terminate),
            _ => read_browser_use(tool, &call.arguments),
        };
        command.map_err(|problem| bad_arguments(tool, &problem))
    }
}

pub fn bad_arguments(tool: &ToolSpec, problem: &str) -> String {
    format!("Error: bad arguments for {}: {problem}. Mend them and call it again.", tool.name)
}

pub fn read_browser_use(tool: &ToolSpec, given: &str) -> Result<ToolRequest, String> {
    offered_action(tool, given)?;
    arguments::read::<BrowserUse>(tool, given)?.into_request()
}

/// The action's name. It is checked against those on offer, so that an error never names one that is switched off.
pub fn offered_action(tool: &ToolSpec, given: &str) -> Result<String, String> {
    #[derive(Deserialize)]
    struct Named {
        action: String,
    }
    let Named { action } = arguments::read(tool, given)?;
    let offered = tool.parameters["properties"]["action"]["enum"].as_array().into_iter().flatten();
    let offered: Vec<_> = offered.filter_map(|name| name.as_str()).collect();
    if !offered.contains(&action.as_str()) {
        return Err(format!("there is no action {action:?}; the actions are {}", offered.join(", ")));
    }
    Ok(action)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(name: &str, arguments: &str) -> Result<ToolRequest, String> {
        Tools::new(true, false).read(&ToolCall {
            id: "1".into(),
            name: name.into(),
            arguments: arguments.into(),
        })
    }

    #[test]
    fn plain_meanings_are_taken_whatever_their_type() {
        let typed = || Ok(ToolRequest::Act(Action::InputText { index: 3, text: "42".into() }));
        for arguments in [
            r#"{"action": "input_text", "index": "3", "text": 42}"#,
            r#"{"action": "input_text", "index": "[3]", "text": "42", "url": null, "tab_id": ""}"#,
            r#"{"action": "input_text", "index": 3.0, "text": "42", "why": "unknown argument"}"#,
            r#""{\"action\": \"input_text\", \"index\": 3, \"text\": \"42\"}""#,
        ] {
            assert_eq!(read(BROWSER_USE, arguments), typed(), "{arguments}");
        }
        assert_eq!(
            read(TERMINATE, r#"{"success": "True", "answer": {"total": 7}}"#),
            Ok(ToolRequest::Terminate(Terminate { success: true, answer: r#"{"total":7}"#.into() }))
        );
    }

    #[test]
    fn arguments_filled_in_for_form_do_not_change_a_scroll() {
        assert_eq!(
            read(
                BROWSER_USE,
                r#"{"action": "scroll_down", "index": 0, "text": "", "button": "", "scroll_amount": 0}"#
            ),
            Ok(ToolRequest::Act(Action::ScrollDown(Scroll::by(None))))
        );
    }

    #[test]
    fn errors_say_what_to_mend() {
        for (tool, arguments, hint) in [
            ("click_element", "{}", "record_step, browser_use, terminate"),
            (BROWSER_USE, r#"{"action": "click_element""#, "not valid JSON"),
            (BROWSER_USE, "[1]", "one JSON object"),
            (BROWSER_USE, "", "missing field `action`"),
            (BROWSER_USE, r#"{"action": "click_element"}"#, "needs `index`"),
            (BROWSER_USE, r#"{"action": "click_element", "index": "Pay"}"#, "`index`: invalid type"),
            (BROWSER_USE, r#"{"action": "click_element", "index": 1.5}"#, "`index`: invalid type"),
            (BROWSER_USE, r#"{"action": "hover", "index": 1}"#, "switch_tab, close_tab, wait."),
            (TERMINATE, r#"{"success": true}"#, "missing field `answer`"),
        ] {
            let error = read(tool, arguments).unwrap_err();
            assert!(error.starts_with("Error: ") && error.contains(hint), "{error}");
        }
    }

    #[test]
    fn the_default_actions_are_the_papers_fifteen() {
        let count = |extra| {
            Tools::new(false, extra).specs[0].parameters["properties"]["action"]["enum"]
                .as_array()
                .map(Vec::len)
        };
        assert_eq!((count(false), count(true)), (Some(15), Some(18)));
    }

    #[test]
    fn schemas_keep_to_the_keywords_that_every_provider_takes() {
        for tool in Tools::new(true, true).specs {
            for (name, property) in tool.parameters["properties"].as_object().unwrap() {
                assert!(
                    property["type"].is_string() && property["description"].is_string(),
                    "{name}: {property}"
                );
                assert!(property["enum"].as_array().into_iter().flatten().all(|value| value.is_string()));
                let mut keywords = property.as_object().unwrap().keys();
                assert!(keywords.all(|keyword| ["type", "description", "enum"].contains(&keyword.as_str())));
            }
        }
    }
}
