//! The task files of each benchmark.

mod bundled;
mod operation_code;
mod solution;

use std::path::Path;

pub use bundled::{NOISE_SCRIPT, OPERATION_CODE_SCRIPT, unpack_bundled};
pub use operation_code::operation_code;
pub use solution::{Deed, Pattern, Solution, SolutionStep, Target, Template, Values};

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
