//! `_exclusions.json`: the tasks that were left out of the run, and taken back, in the order in which it was done.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::verdicts::Versioned;
use super::{Run, RunTask};
use crate::files::{read_json, write_json};
use crate::types::{BadInput, TaskId};

const EXCLUSIONS: &str = "_exclusions.json";

#[derive(Debug)]
pub struct ExcludedTask {
    pub entry: RunTask,
    pub reason: String,
}

/// Entries are only ever added. They stay as they were read, with any key of a later release.
#[derive(Default, Serialize, Deserialize)]
struct ExclusionLog<T> {
    changes: Vec<T>,
}

#[derive(Serialize, Deserialize)]
struct Change {
    task_id: TaskId,
    /// Why it is excluded. `None` takes it back.
    reason: Option<String>,
    time: jiff::Timestamp,
}

/// The tasks that are excluded now, each with the reason.
pub fn exclusions(root: &Path) -> Result<HashMap<TaskId, String>, BadInput> {
    if !root.is_dir() {
        return Ok(HashMap::new());
    }
    let log: Option<ExclusionLog<Change>> = read_json(&root.join(EXCLUSIONS))
        .context(
            "cannot tell which tasks are excluded (restore the file, or delete it and exclude them again)",
        )
        .map_err(BadInput::from_error)?;
    let changes = log.into_iter().flat_map(|log| log.changes);
    let latest: HashMap<_, _> = changes.map(|change| (change.task_id, change.reason)).collect();
    Ok(latest.into_iter().filter_map(|(id, reason)| Some((id, reason?))).collect())
}

impl Run {
    pub(super) fn take_out_excluded(&mut self) -> Result<(), BadInput> {
        let mut reasons = exclusions(&self.root)?;
        for entry in std::mem::take(&mut self.tasks) {
            match reasons.remove(&entry.task.id) {
                Some(reason) => self.excluded.push(ExcludedTask { entry, reason }),
                None => self.tasks.push(entry),
            }
        }
        Ok(())
    }

    /// Excludes each task that comes with a reason, and takes back each other. Load the run again to see it.
    pub fn record_exclusions(&self, changes: &[(TaskId, Option<String>)]) -> anyhow::Result<()> {
        let (path, now) = (self.root.join(EXCLUSIONS), exclusions(&self.root)?);
        let mut log: ExclusionLog<serde_json::Value> = read_json(&path)?.unwrap_or_default();
        let before = log.changes.len();
        for (id, reason) in changes.iter().filter(|(id, reason)| now.get(id) != reason.as_ref()) {
            let change = Change { task_id: id.clone(), reason: reason.clone(), time: jiff::Timestamp::now() };
            log.changes.push(serde_json::to_value(change)?);
        }
        if log.changes.len() > before { write_json(&path, &Versioned::new(log)) } else { Ok(()) }
    }
}
