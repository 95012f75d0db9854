//! `solutions/<id>.json`: how a task is solved, without its answer. `docs/solutions.md` is the format's manual.

mod parse;
mod pattern;
mod rows;
mod step;
mod template;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub use pattern::Pattern;
pub use step::{Deed, SolutionStep, Target};
pub use template::{Template, Values};

use crate::types::{BadInput, TaskId};

#[derive(Debug, Clone)]
pub struct Solution {
    /// Labels that are clicked whenever they show, since a pop-up may come between any two steps.
    pub dismiss: Vec<String>,
    pub steps: Vec<SolutionStep>,
    pub answer: Template,
}

impl Solution {
    pub fn folder(task_file: &Path) -> PathBuf {
        task_file.with_file_name("solutions")
    }

    /// The solution that lies beside the task file, if the task has one.
    pub fn load(task_file: &Path, id: &TaskId) -> Result<Option<Self>, BadInput> {
        if id.as_str().contains(['/', '\\', '\0']) {
            return Ok(None);
        }
        let path = Self::folder(task_file).join(format!("{id}.json"));
        let text = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => {
                read.map_err(|error| BadInput::new(format!("cannot read {}: {error}", path.display())))?
            }
        };
        Self::parse(&text).map(Some).map_err(|bad| BadInput {
            problems: bad.problems.iter().map(|problem| format!("{}: {problem}", path.display())).collect(),
        })
    }
}
