//! The events through which every agent reports. Judges, reports and the viewer read nothing else of how an
//! attempt went, and so need no case for any one agent.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Rect, Step, ToolCall, Usage, Viewport};

/// The role in which an agent decides what to do. Its other roles read pages or files for it.
pub const AGENT_ROLE: &str = "agent";

/// The `result` of an action that was still under way when the attempt's time ran out.
pub const CUT_OFF_RESULT: &str = "Error: The time limit came before this action had ended.";

/// How a tab's request for a page ended, after any redirects.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PageLoad {
    pub url: String,
    /// `None` where no server answered.
    pub status: Option<u16>,
    /// Why the page did not come, or came only in part.
    pub error: Option<String>,
}

impl PageLoad {
    pub fn has_failed(&self) -> bool {
        self.status >= Some(400) || self.error.is_some()
    }

    pub fn outcome(&self) -> String {
        let status = self.status.map(|status| format!("HTTP status {status}"));
        let error = self.error.as_ref().map(|error| format!("network error: {error}"));
        Vec::from_iter(status.into_iter().chain(error)).join(", ")
    }
}

/// A group of a page's elements, and whether it was found relevant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FilteredPart {
    pub kept: bool,
    /// Their indexes.
    pub elements: Vec<u32>,
    /// The start of their labels.
    pub labels: String,
}

/// One line of `trace.jsonl`. Events are written as they end, so those that overlap may be out of order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// From 1. An observation belongs to the turn that reads it; 0 is the time before the first.
    pub turn: u32,
    /// Since the attempt began.
    pub start_ms: u64,
    pub duration_ms: u64,
    #[serde(flatten)]
    pub kind: EventKind,
}

impl Event {
    /// The name of an observation's screenshot.
    pub fn screenshot(&self) -> Option<&str> {
        let EventKind::Observation { screenshot, .. } = &self.kind else { return None };
        screenshot.as_deref()
    }

    /// Whether it is an observation of which the agent was shown the screenshot and no text.
    pub fn is_picture_only(&self) -> bool {
        matches!(&self.kind, EventKind::Observation { text, page_text: Some(_), .. } if text.is_empty())
    }

    /// What an action did, on one line, without the agent's own account of it.
    pub fn action_line(&self) -> Option<String> {
        let EventKind::Action { action, element, ok, .. } = &self.kind else { return None };
        let element = element.as_deref().map(|line| format!(" on {}", Value::from(line))).unwrap_or_default();
        Some(format!("{}{element}{}", rounded(action), if *ok { "" } else { " (failed)" }))
    }
}

/// An action for people and judges to read. A point that was mapped from a scaled picture has endless decimals.
pub fn rounded(action: &Value) -> Value {
    match action {
        Value::Object(keys) => keys.iter().map(|(key, value)| (key.clone(), rounded(value))).collect(),
        Value::Array(items) => items.iter().map(rounded).collect(),
        _ => match action.as_f64() {
            Some(number) if number.fract() != 0.0 => ((number * 100.0).round() / 100.0).into(),
            _ => action.clone(),
        },
    }
}

/// Images are named by their file, which lies beside `trace.jsonl`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EventKind {
    Observation {
        url: String,
        title: String,
        /// The page as the agent was shown it.
        text: String,
        /// The episode's own text, where the agent was shown another.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        page_text: Option<String>,
        /// Stored even where the agent saw none.
        screenshot: Option<String>,
        /// The area that the screenshot shows, whatever it was scaled to.
        area: Viewport,
        /// The page as the attempt left it, with no set-of-marks. The agent never saw it.
        #[serde(default, rename = "final", skip_serializing_if = "std::ops::Not::not")]
        is_final: bool,
    },
    /// Input to a model that no other event holds: instructions, the task, a reminder, a tool's error.
    Message {
        role: String,
        /// `system`, `user` or `tool`.
        speaker: String,
        text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<String>,
    },
    /// It spans the try that was answered. Tries that failed are `Wait`s.
    ModelCall {
        /// The agent's part that called, which is its lane in a Gantt chart.
        role: String,
        model: String,
        text: String,
        reasoning: String,
        calls: Vec<ToolCall>,
        usage: Usage,
    },
    Action {
        /// The action's name, under `action`, and its arguments.
        action: Value,
        /// The observation's line for the element acted on.
        element: Option<String>,
        /// Where that element is in this turn's screenshot.
        target: Option<Rect>,
        ok: bool,
        result: String,
    },
    Navigation(PageLoad),
    /// What an agent kept of the page for its model, and the screenshot before and after it was cut down.
    Filter {
        parts: Vec<FilteredPart>,
        before: Option<String>,
        after: Option<String>,
    },
    /// Time lost to a provider's fault or a rate limit.
    Wait {
        reason: String,
    },
    Note(Step),
    /// Text that no model is shown: what an outside agent's process printed, or a saved accessibility tree.
    Output {
        stream: String,
        text: String,
    },
}
