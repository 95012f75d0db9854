//! A row's `storage_state`: the name of a file beside the task file, or the state itself.

use std::path::Path;

use serde_json::Value;

use crate::config::keep_private;
use crate::types::{MASK, StorageSource, Task};

const KEY: &str = "storage_state";

/// The metadata, which runs store and reports show, keeps no more than the file's name.
pub fn take_storage_state(task: &mut Task, task_file: &Path) {
    task.storage_state = match task.metadata.get_mut(KEY) {
        Some(Value::String(name)) if !name.trim().is_empty() => {
            let path = task_file.with_file_name("").join(name.trim());
            keep_private(&path);
            Some(StorageSource::File(path))
        }
        Some(state) if state.get("cookies").or(state.get("origins")).is_some() => {
            Some(StorageSource::Inline(std::mem::replace(state, MASK.into())))
        }
        _ => None,
    };
}
