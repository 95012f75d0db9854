//! `solutions/<id>.json`: how a task is solved, without its answer. `docs/solutions.md` is the format's manual.

mod flow;
mod parse;
mod pattern;
mod rows;
mod step;
mod template;

use std::path::{Path, PathBuf};

pub use flow::ValueSource;
pub use pattern::SolutionPattern;
pub use step::{ElementLocator, SolutionAction, SolutionStep};
pub use template::{SolutionTemplate, SolutionValues};

use super::read::MAX_FILE_MIB;
use crate::files::read_text;
use crate::types::{BadInput, TaskId};

#[derive(Debug, Clone)]
pub struct Solution {
    /// Labels that are clicked whenever they show, since a pop-up may come between any two steps.
    pub dismiss: Vec<String>,
    pub steps: Vec<SolutionStep>,
    /// `None` for a task whose check needs none.
    pub answer: Option<SolutionTemplate>,
    /// The JSON as it was written.
    pub source: String,
}

impl Solution {
    /// Whether the answer rests on a value that a `look` step states.
    pub fn states_answer(&self) -> bool {
        let mut stated = Vec::new();
        for step in &self.steps {
            let is_derived = matches!(step.action, SolutionAction::Compute { .. })
                && step.action.uses().iter().any(|name| stated.contains(name));
            if is_derived || matches!(step.action, SolutionAction::Look { .. }) {
                stated.extend(step.action.sets());
            }
        }
        self.answer.iter().flat_map(SolutionTemplate::names).any(|name| stated.contains(&name))
    }

    pub fn folder(task_file: &Path) -> PathBuf {
        task_file.with_file_name("solutions")
    }

    /// The solution that lies beside the task file, if the task has one.
    pub fn load(task_file: &Path, id: &TaskId) -> Result<Option<Self>, BadInput> {
        if id.as_str().contains(['/', '\\', '\0']) {
            return Ok(None);
        }
        let path = Self::folder(task_file).join(format!("{id}.json"));
        if matches!(path.try_exists(), Ok(false)) {
            return Ok(None);
        }
        let text = read_text(&path, "solution", MAX_FILE_MIB)?;
        Self::parse(&text).map(Some).map_err(|bad| BadInput {
            problems: bad.problems.iter().map(|problem| format!("{}: {problem}", path.display())).collect(),
        })
    }
}
