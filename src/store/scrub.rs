//! Keeps secrets out of stored files.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;

use crate::config::redact;

/// The value as JSON with no secret in any string. Masking the finished text instead could break its syntax.
pub(super) fn scrubbed(value: &impl Serialize) -> serde_json::Result<Value> {
    let mut json = serde_json::to_value(value)?;
    scrub(&mut json);
    Ok(json)
}

fn scrub(json: &mut Value) {
    match json {
        Value::String(text) => {
            if let Cow::Owned(clean) = redact(text) {
                *text = clean;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(scrub),
        // An id that happens to hold a made-up key such as `test-key` must still name its task.
        Value::Object(keys) => {
            keys.iter_mut().filter(|(key, _)| *key != "task_id").for_each(|(_, value)| scrub(value));
        }
        _ => {}
    }
}
