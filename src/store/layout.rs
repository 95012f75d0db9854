//! Where things lie in an output folder.

use std::path::{Path, PathBuf};

use crate::types::TaskId;

pub(super) const RUN: &str = "run.json";
pub(super) const INVOCATIONS: &str = "_invocations";
pub(super) const RESULT: &str = "result.json";
pub(super) const ERROR: &str = "error.json";
pub(super) const VERDICTS: &str = "verdicts.json";
pub(super) const TRACE_DIR: &str = "trace";
pub(super) const TRACE: &str = "trace.jsonl";

/// The folder of a task's attempt `number`, from 1.
pub(super) fn attempt_dir(root: &Path, id: &TaskId, number: u32) -> PathBuf {
    let task_dir = root.join(id.as_str());
    if number == 1 { task_dir } else { task_dir.join(format!("attempt-{number}")) }
}
