//! `online-mind2web-v2`: an entry for each step, with the screenshot on which its action was chosen. The schema
//! allows no keys of ours.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Exported, file_name};
use crate::store::actions::thoughts;
use crate::store::{Attempt, AttemptResult, action_history, chosen_on};
use crate::types::{Action, Event, EventKind, Point, Rect, Task, Viewport, rounded};

const SCHEMA_VERSION: &str = "online-mind2web-v2";

#[derive(Clone, Copy, Default)]
struct Seen<'a> {
    url: &'a str,
    image: Option<&'a str>,
    area: Option<Viewport>,
}

impl Seen<'_> {
    /// The screenshot's pixels for each CSS pixel, across and down.
    fn scale(self, attempt: &Attempt) -> Option<(f64, f64)> {
        let area = self.area.filter(|area| area.width > 0 && area.height > 0)?;
        let (width, height) = attempt.image(self.image?).ok()?.size()?;
        Some((f64::from(width) / f64::from(area.width), f64::from(height) / f64::from(area.height)))
    }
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
    let mut observations = HashMap::new();
    for ((place, event), chosen_on) in events.iter().enumerate().zip(chosen_on(events)) {
        match &event.kind {
            EventKind::Observation { url, screenshot, area, .. } => {
                seen = Seen { url, image: screenshot.as_deref().or(seen.image), area: Some(*area) };
                observations.insert(Some(place), seen);
            }
            EventKind::Action { action, element, target, ok, .. } => {
                let seen = observations.get(&chosen_on).copied().unwrap_or_default();
                let scale = seen.scale(attempt).unwrap_or((1.0, 1.0));
                let status = if *ok { "SUCCESS" } else { "FAILED" };
                steps.push(ExportedStep {
                    // That of a step which opens an address is where it leads.
                    seen: Seen { url: action["url"].as_str().unwrap_or(seen.url), ..seen },
                    action: format!(
                        "{} | {status}",
                        in_their_grammar(action, element.as_deref(), *target, scale)
                    ),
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

/// As in `CLICK coords(10, 20) -> click_element on [3]<a>Help`. It states what was done, and claims nothing. Points
/// are in the pixels of the step's screenshot, since that is all their reader has.
fn in_their_grammar(
    action: &Value,
    element: Option<&str>,
    target: Option<Rect>,
    (across, down): (f64, f64),
) -> String {
    let name = action["action"].as_str().unwrap_or_default();
    let points = points(action, target);
    let mut coords = points.iter().map(|at| format!("coords({:.0}, {:.0})", at.x * across, at.y * down));
    let place = coords.next().unwrap_or("page".into());
    let is_left_out = |key: &str| {
        ["action", "index", "exact"].contains(&key)
            || (!points.is_empty() && ["x", "y", "width", "height", "scale", "path"].contains(&key))
    };
    let arguments = action.as_object().into_iter().flatten().filter(|(key, _)| !is_left_out(key));
    let mut words = vec![name.to_owned()];
    words.extend(arguments.map(|(key, value)| format!("{key}={}", rounded(value))));
    words.extend(element.map(|line| format!("on {line}")));
    words.extend(coords.map(|next| format!("to {next}")));
    let words = words.join(" ");
    // These would read as the grammar's own marks.
    let what = words.replace(char::is_control, " ").replace("->", "→").replace('|', "/");
    let verb = match name {
        "go_to_url" | "open_tab" | "switch_tab" | "close_tab" => {
            return format!("page -> NAVIGATE -> {what}");
        }
        "go_back" => return format!("page -> GO_BACK -> {what}"),
        "go_forward" => return format!("page -> GO_FORWARD -> {what}"),
        "reload" => return format!("page -> REFRESH -> {what}"),
        "click_element" | "click_at" | "drag" | "get_dropdown_options" => "CLICK".into(),
        "mouse_click" | "mouse_down" | "mouse_up" | "mouse_drag" => "CLICK".into(),
        "mouse_move" => "HOVER".into(),
        "input_text" | "type_text" => "TYPE".into(),
        "select_dropdown_option" => "SELECT".into(),
        "scroll_down" | "scroll_up" | "scroll_to_text" | "mouse_wheel" => "SCROLL".into(),
        "send_keys" | "press_keys" => "PRESS_KEY".into(),
        // Their verb for a step that only looks.
        "zoom" => "WAIT".into(),
        other => other.to_uppercase(),
    };
    format!("{verb} {place} -> {what}")
}

/// The middle of the element, the pointer's way, or the corners of a zoom.
fn points(action: &Value, target: Option<Rect>) -> Vec<Point> {
    match (target, Action::deserialize(action)) {
        (Some(it), _) => vec![Point { x: it.x + it.width / 2.0, y: it.y + it.height / 2.0 }],
        (None, Ok(Action::Zoom { region, .. })) => region.corners().into(),
        (None, action) => action.map(|action| action.points()).unwrap_or_default(),
    }
}
