//! A list of tasks inside one object, as in `{"version": 2, "tasks": [...]}`.

use serde_json::value::RawValue;

use super::read::FORMATS;
use super::row::entries_of;
use super::rows::{JsonRows, without_python_floats};
use crate::types::plain_name;

/// The rows of a JSON task file, whether or not they are wrapped.
pub fn unwrapped(text: &str) -> Result<JsonRows<'_>, String> {
    let mut rows = JsonRows::new(text);
    let only = match (rows.next(), rows.next()) {
        (Some((_, Ok(only))), None) if !is_task(only) => only,
        _ => return Ok(JsonRows::new(text)),
    };
    let holds_tasks = |list: &RawValue| {
        list.get().starts_with('[') && JsonRows::new(list.get()).any(|(_, row)| row.is_ok_and(is_task))
    };
    let mut lists = entries_of(only).unwrap_or_default();
    lists.retain(|(_, list)| holds_tasks(list));
    match lists.as_slice() {
        [] => Ok(JsonRows::new(text)),
        [(_, list)] => Ok(JsonRows::of_part(text, list.get())),
        several => {
            let keys: Vec<_> = several.iter().map(|(key, _)| format!("`{key}`")).collect();
            Err(format!("has several lists of tasks ({}); give each a file of its own", keys.join(", ")))
        }
    }
}

/// Whether a row can be added at the end of a task file, as it cannot to an array, a wrapper or a table.
pub fn takes_more_rows(text: &str) -> bool {
    let text = without_python_floats(text);
    !text.trim_start().starts_with('[') && JsonRows::new(&text).all(|(_, row)| row.is_ok_and(is_task))
}

/// Only a `setup` can stand in for a prompt.
fn is_task(json: &RawValue) -> bool {
    let keys = FORMATS.map(|format| plain_name(format.prompt_key));
    let is_prompt = |key: &str| key == "setup" || keys.contains(&plain_name(key));
    entries_of(json).is_some_and(|entries| entries.iter().any(|(key, _)| is_prompt(key)))
}
