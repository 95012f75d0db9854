//! A row's `storage_state`: the name of a file beside the task file, or the state itself.

use std::path::Path;
use std::sync::Once;

use serde_json::Value;

use crate::config::keep_private;
use crate::types::{MASK, StorageSource, Task};

const KEY: &str = "storage_state";

/// The metadata, which runs store and reports show, keeps no more than the file's name.
pub fn take_storage_state(task: &mut Task, task_file: &Path) {
    task.storage_state = match task.metadata.get_mut(KEY) {
        Some(Value::String(name)) if !name.trim().is_empty() && !name.trim().starts_with(['{', '[']) => {
            let path = task_file.with_file_name("").join(name.trim());
            keep_private(&path);
            Some(StorageSource::File(path))
        }
        // What is not in the format is refused later, and may hold a secret all the same.
        Some(state) if ["cookies", "origins", "value"].iter().any(|key| state.to_string().contains(key)) => {
            let state = std::mem::replace(state, MASK.into());
            // A table keeps an object as text.
            let parsed = state.as_str().and_then(|text| serde_json::from_str(text).ok());
            Some(StorageSource::Inline(parsed.unwrap_or(state)))
        }
        Some(Value::Object(_) | Value::Array(_)) => {
            static WARNED: Once = Once::new();
            let id = task.id.as_str();
            WARNED.call_once(|| {
                tracing::warn!("`{KEY}` of task {id:?} signs nobody in. It must be a file's name, or a state")
            });
            None
        }
        _ => None,
    };
}
