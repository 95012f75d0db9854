//! Online-Mind2Web's first form: lists of actions and of thoughts, and screenshots that go by their numbers.

use serde_json::json;

use super::{Exported, file_name};
use crate::store::{Attempt, AttemptResult, action_history};
use crate::types::{Event, Task};

/// Marks a folder as one that a later export may replace.
pub const EXPORTED_BY: &str = "webforge";

pub(super) fn of(task: &Task, attempt: &Attempt, result: &AttemptResult, events: &[Event]) -> Exported {
    // The scripts pair the two lists by position.
    let (actions, thoughts): (Vec<_>, Vec<_>) = action_history(attempt, events).into_iter().unzip();
    let images = events.iter().filter_map(Event::screenshot).enumerate();
    Exported {
        result: json!({
            "task_id": task.id,
            "task": result.prompt(task),
            "action_history": actions,
            "thoughts": thoughts,
            "final_result_response": result.answer,
            "exported_by": EXPORTED_BY,
        }),
        screenshots: images
            .map(|(n, image)| (file_name(&format!("{n}_screenshot"), image), image.into()))
            .collect(),
    }
}
