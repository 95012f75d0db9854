//! `_ground_truths.json`: truths that were corrected or attached after the run.
//!
//! They are kept so that a later command, without the same flags, scores against the same truths.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Run;
use super::verdicts::Versioned;
use crate::dataset;
use crate::files::{read_json, write_json};
use crate::types::{BadInput, Task, TaskId};

pub const TRUTHS: &str = "_ground_truths.json";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Truth {
    ground_truth: Option<Value>,
    is_example: bool,
}

impl Truth {
    fn of(task: &Task) -> Self {
        Self { ground_truth: task.ground_truth.clone(), is_example: task.truth_is_example }
    }

    /// `2` and `"2"` are one truth.
    fn is_that_of(&self, task: &Task) -> bool {
        let mut ours = task.clone();
        self.give_to(&mut ours);
        (ours.truth_text(), self.is_example) == (task.truth_text(), task.truth_is_example)
    }

    fn give_to(&self, task: &mut Task) {
        task.ground_truth = self.ground_truth.clone();
        task.truth_is_example = self.is_example;
    }
}

/// It holds only while the run itself has the truth that it replaced.
#[derive(Debug, Serialize, Deserialize)]
struct Correction {
    from: Truth,
    to: Truth,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Truths {
    corrections: BTreeMap<TaskId, Correction>,
    #[serde(skip)]
    unsaved: bool,
    /// Those of a later release.
    #[serde(flatten)]
    other_keys: Map<String, Value>,
}

impl Truths {
    pub(super) fn read(root: &Path) -> anyhow::Result<Self> {
        let mut truths: Self = read_json(&root.join(TRUTHS))?.unwrap_or_default();
        truths.other_keys.remove("format_version");
        Ok(truths)
    }

    pub(super) fn apply(&mut self, task: &mut Task) {
        match self.corrections.get(&task.id) {
            Some(correction) if correction.from.is_that_of(task) => correction.to.give_to(task),
            _ => drop(self.corrections.remove(&task.id)),
        }
    }

    /// Gives the task the row's truth, if the row has one.
    pub(super) fn correct(&mut self, task: &mut Task, row: &Task) {
        let to = Truth::of(row);
        if row.ground_truth.is_none() || to.is_that_of(task) {
            return;
        }
        let from = self.corrections.remove(&task.id).map_or_else(|| Truth::of(task), |earlier| earlier.from);
        to.give_to(task);
        if !from.is_that_of(task) {
            self.corrections.insert(task.id.clone(), Correction { from, to });
        }
        self.unsaved = true;
    }
}

impl Run {
    /// Takes WebVoyager's reference answers as ground truths.
    pub(super) fn attach_answers(&mut self, path: &Path) -> Result<(), BadInput> {
        let mut rows: Vec<Task> = self.tasks.iter().map(|entry| entry.task.clone()).collect();
        dataset::attach_answers(path, &mut rows)?;
        for (entry, row) in self.tasks.iter_mut().zip(&rows) {
            self.truths.correct(&mut entry.task, row);
        }
        Ok(())
    }

    /// The tasks whose ground truth is not the one that they ran with.
    pub fn corrected_truths(&self) -> Vec<TaskId> {
        let ids = self.tasks.iter().map(|entry| &entry.task.id);
        ids.filter(|id| self.truths.corrections.contains_key(id)).cloned().collect()
    }

    pub fn save_truths(&self) -> anyhow::Result<()> {
        if self.truths.unsaved {
            write_json(&self.root.join(TRUTHS), &Versioned::new(&self.truths))?;
        }
        Ok(())
    }
}
