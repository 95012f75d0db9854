//! `online-mind2web-v2`: an entry for each step, with the screenshot on which its action was chosen. The schema
//! allows no keys of ours.

use serde_json::{Value, json};

use super::{Exported, file_name};
use crate::store::actions::thoughts;
use crate::store::{Attempt, AttemptResult, action_history};
use crate::types::{Event, EventKind, Rect, Task};

const SCHEMA_VERSION: &str = "online-mind2web-v2";

#[derive(Clone, Copy, Default)]
struct Seen<'a> {
    url: &'a str,
    image: Option<&'a str>,
}

struct ExportedStep<'a> {
    seen: Seen<'a>,
    action: String,
    status: Option<&'static str>,
    thought: Option<String>,
}

pub(super) fn of(task: &Task, attempt: &Attempt, result: &AttemptResult, events: &[Event]) -> Exported {
    let thoughts = thoughts(events);
    let thought = |turn: u32| thoughts.get(&turn).map(|&thought| thought.to_owned());
    let (mut steps, mut seen) = (Vec::new(), Seen::default());
    for event in events {
        match &event.kind {
            EventKind::Observation { url, screenshot, .. } => {
                seen = Seen { url, image: screenshot.as_deref().or(seen.image) };
            }
            EventKind::Action { action, element, target, ok, .. } => {
                let status = if *ok { "SUCCESS" } else { "FAILED" };
                steps.push(ExportedStep {
                    // That of a step which opens an address is where it leads.
                    seen: Seen { url: action["url"].as_str().unwrap_or(seen.url), ..seen },
                    action: format!("{} | {status}", in_their_grammar(action, element.as_deref(), *target)),
                    status: Some(status),
                    thought: thought(event.turn),
                });
            }
            _ => {}
        }
    }
    // Of an agent that drove the browser itself, there are only the steps that it reported, and the last page.
    if steps.is_empty() {
        let reported = action_history(attempt, events).into_iter();
        steps.extend(reported.map(|(action, thought)| {
            let thought = Some(thought).filter(|thought| !thought.is_empty());
            ExportedStep { seen: Seen { url: "", ..seen }, action, status: None, thought }
        }));
    }
    // The judge drops the last step's action, so there must be one that does nothing.
    let answer = Some(result.answer.trim()).filter(|answer| !answer.is_empty());
    steps.push(ExportedStep {
        seen,
        action: format!("TASK_COMPLETE -> ANSWER: {}", answer.unwrap_or_default()).trim_end().into(),
        status: None,
        thought: answer.and(events.iter().map(|event| event.turn).max()).and_then(thought),
    });

    let (mut history, mut screenshots) = (Vec::new(), Vec::new());
    for (number, step) in steps.into_iter().enumerate() {
        let Some(image) = step.seen.image.or(seen.image) else { break };
        let file = file_name(&format!("{number:04}"), image);
        history.push(json!({
            "step": number,
            "screenshot": file,
            "url": Some(step.seen.url).filter(|url| !url.is_empty()),
            "action": step.action,
            "action_status": step.status,
            "thought": step.thought,
        }));
        screenshots.push((file, image.into()));
    }
    let result = json!({
        "schema_version": SCHEMA_VERSION,
        "task": result.prompt(task),
        "task_id": task.id,
        "agent_final_answer": answer,
        "reference_length": task.metadata.get("reference_length"),
        "action_history": history,
    });
    Exported { result, screenshots }
}

/// As in `CLICK coords(10, 20) -> click_element on [3]<a>Help`. It states what was done, and claims nothing.
fn in_their_grammar(action: &Value, element: Option<&str>, target: Option<Rect>) -> String {
    let name = action["action"].as_str().unwrap_or_default();
    let arguments = action
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !["action", "index", "exact"].contains(&&***key));
    let words = [name.to_owned()].into_iter().chain(arguments.map(|(key, value)| format!("{key}={value}")));
    let words = Vec::from_iter(words.chain(element.map(|line| format!("on {line}")))).join(" ");
    // These would read as the grammar's own marks.
    let what = words.replace(char::is_control, " ").replace("->", "→").replace('|', "/");
    let verb = match name {
        "go_to_url" | "open_tab" | "switch_tab" | "close_tab" => {
            return format!("page -> NAVIGATE -> {what}");
        }
        "go_back" => return format!("page -> GO_BACK -> {what}"),
        "click_element" | "click_at" | "drag" | "get_dropdown_options" => "CLICK".into(),
        "input_text" => "TYPE".into(),
        "select_dropdown_option" => "SELECT".into(),
        "scroll_down" | "scroll_up" | "scroll_to_text" => "SCROLL".into(),
        "send_keys" => "PRESS_KEY".into(),
        other => other.to_uppercase(),
    };
    let middle = |it: Rect| format!("coords({:.0}, {:.0})", it.x + it.width / 2.0, it.y + it.height / 2.0);
    format!("{verb} {} -> {what}", target.map_or("page".into(), middle))
}
