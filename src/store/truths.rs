//! `_ground_truths.json`: truths that were corrected or attached after the run.
//!
//! They are kept so that a later command, without the same flags, scores against the same truths.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Run;
use super::files::{read_json, write_json};
use crate::types::{BadInput, Task, TaskId};

const TRUTHS: &str = "_ground_truths.json";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Truth {
    ground_truth: Option<Value>,
    #[serde(default)]
    is_example: bool,
}

impl Truth {
    fn of(task: &Task) -> Self {
        Self { ground_truth: task.ground_truth.clone(), is_example: task.truth_is_example }
    }

    fn give_to(&self, task: &mut Task) {
        task.ground_truth = self.ground_truth.clone();
        task.truth_is_example = self.is_example;
    }
}

#[derive(Debug)]
pub(super) struct Truths {
    by_task: BTreeMap<TaskId, Truth>,
    unsaved: bool,
}

impl Truths {
    pub(super) fn read(root: &Path) -> anyhow::Result<Self> {
        Ok(Self { by_task: read_json(&root.join(TRUTHS))?.unwrap_or_default(), unsaved: false })
    }

    pub(super) fn apply<'a>(&self, tasks: impl Iterator<Item = &'a mut Task>) {
        for task in tasks {
            if let Some(truth) = self.by_task.get(&task.id) {
                truth.give_to(task);
            }
        }
    }

    /// Gives the task the row's truth, if the row has one.
    pub(super) fn correct(&mut self, task: &mut Task, row: &Task) {
        let differs = (row.truth_text(), row.truth_is_example) != (task.truth_text(), task.truth_is_example);
        if row.ground_truth.is_some() && differs {
            let truth = Truth::of(row);
            truth.give_to(task);
            self.by_task.insert(task.id.clone(), truth);
            self.unsaved = true;
        }
    }
}

impl Run {
    /// Takes the ground truths that `attach` gives the tasks.
    pub fn attach_truths(
        &mut self,
        attach: impl FnOnce(&mut [Task]) -> Result<(), BadInput>,
    ) -> Result<(), BadInput> {
        let mut rows: Vec<Task> = self.tasks.iter().map(|entry| entry.task.clone()).collect();
        attach(&mut rows)?;
        for (entry, row) in self.tasks.iter_mut().zip(&rows) {
            self.truths.correct(&mut entry.task, row);
        }
        Ok(())
    }

    /// The tasks whose ground truth is not the one that they ran with.
    pub fn corrected_truths(&self) -> Vec<TaskId> {
        let ids = self.tasks.iter().map(|entry| &entry.task.id);
        ids.filter(|id| self.truths.by_task.contains_key(id)).cloned().collect()
    }

    pub fn save_truths(&self) -> anyhow::Result<()> {
        if self.truths.unsaved { write_json(&self.root.join(TRUTHS), &self.truths.by_task) } else { Ok(()) }
    }
}
