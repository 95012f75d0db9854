//! The task files of each benchmark.

use std::path::Path;

use crate::types::{BadInput, Task};

/// Reads a task file, in the file's order.
pub fn read_tasks(_path: &Path) -> Result<Vec<Task>, BadInput> {
    todo!()
}

/// The part of a task list that a command works on.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub ids: Vec<String>,
    /// Keys and the values that they must have.
    pub filters: Vec<(String, String)>,
    pub limit: Option<usize>,
}

impl Selection {
    pub fn apply(&self, _tasks: Vec<Task>) -> Result<Vec<Task>, BadInput> {
        todo!()
    }
}
