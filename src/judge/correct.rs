//! Corrections that a reader makes to a run: labels, and tasks left out or taken back.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::labels::{LabelRow, problems, read_labels};
use crate::config::nearest;
use crate::store::{Attempt, Run, RunTask};
use crate::types::{BadInput, TaskId, spreadsheet_text};

const NO_NOTE: &str = "Labelled by a reader.";
/// Each compares against every id.
const MOST_SUGGESTIONS: usize = 20;

#[derive(Default)]
pub struct CorrectionRequest {
    pub labels: Option<PathBuf>,
    pub exclude: Vec<String>,
    pub reason: String,
    pub include: Vec<String>,
}

/// A task's id, the number of its attempt, and that of the rerun.
type ResultKey = (TaskId, u32, u8);

impl CorrectionRequest {
    pub fn is_empty(&self) -> bool {
        self.labels.is_none() && self.exclude.is_empty() && self.include.is_empty()
    }

    /// Stores all of it in the whole run, or nothing if any part is wrong.
    pub fn store(&self, mut run: Run) -> anyhow::Result<()> {
        let mut bad = BadInput::default();
        let exclusions = bad.gather(self.exclusions(&run)).unwrap_or_default();
        // A label waits with its task until that is taken back.
        run.tasks.extend(run.excluded.drain(..).map(|excluded| excluded.entry));
        let labels = self.labels.as_ref().and_then(|path| bad.gather(labels_by_result(path, &run)));
        bad.into_result()?;

        let mut labels = labels.unwrap_or_default();
        for (task, attempt) in run.results_mut() {
            if let Some(label) = labels.remove(&(task.id.clone(), attempt.number, attempt.rerun_number())) {
                let note = if label.note.is_empty() { NO_NOTE } else { without_guard(&label.note) };
                attempt.record_label(task, label.correct, note.into())?;
            }
        }
        run.record_exclusions(&exclusions)
    }

    fn exclusions(&self, run: &Run) -> Result<Vec<(TaskId, Option<String>)>, BadInput> {
        let all = || run.tasks.iter().chain(run.excluded.iter().map(|excluded| &excluded.entry));
        let known: HashSet<&str> = all().map(|entry| entry.task.id.as_str()).collect();
        let mut bad = BadInput::default();
        let named = self
            .exclude
            .iter()
            .map(|id| ("--exclude", id))
            .chain(self.include.iter().map(|id| ("--include", id)));
        for (flag, id) in named.filter(|(_, id)| !known.contains(id.as_str())).take(MOST_SUGGESTIONS) {
            bad.push(format!("{flag}: {}", unknown(id, all())));
        }
        if let Some(id) = self.exclude.iter().find(|id| self.include.contains(id)) {
            bad.push(format!("--exclude and --include both name {id:?}; give one"));
        }
        if !self.exclude.is_empty() && self.reason.trim().is_empty() {
            bad.push("--reason is empty; say why the task is left out, as every report will");
        }
        let is_named = |entry: &RunTask| self.exclude.iter().any(|id| id == entry.task.id.as_str());
        if !self.exclude.is_empty() && self.include.is_empty() && run.tasks.iter().all(is_named) {
            bad.push("--exclude would leave the run with no task");
        }
        let excluded = self.exclude.iter().map(|id| (TaskId::new(id), Some(self.reason.trim().into())));
        bad.into_result()
            .map(|()| excluded.chain(self.include.iter().map(|id| (TaskId::new(id), None))).collect())
    }
}

fn unknown<'a>(id: &str, tasks: impl Iterator<Item = &'a RunTask>) -> String {
    let near = nearest(id, tasks.map(|entry| entry.task.id.as_str()));
    format!(
        "the run has no task {id:?}{}",
        near.map(|near| format!("; the nearest is {near:?}")).unwrap_or_default()
    )
}

fn labels_by_result(path: &Path, run: &Run) -> Result<BTreeMap<ResultKey, LabelRow>, BadInput> {
    let tasks: HashMap<&str, &RunTask> =
        run.tasks.iter().map(|entry| (entry.task.id.as_str(), entry)).collect();
    let mut labels: BTreeMap<ResultKey, LabelRow> = BTreeMap::new();
    let faults = read_labels(path)?.into_iter().filter_map(|row| {
        let line = row.line;
        let add = || {
            let spellings = [&*row.task_id, row.task_id.trim(), without_guard(row.task_id.trim())];
            let entry = spellings.iter().find_map(|id| tasks.get(id));
            let entry = entry.ok_or_else(|| unknown(&row.task_id, run.tasks.iter()))?;
            let result = labelled_result(entry, &row)?;
            let (key, correct) = ((entry.task.id.clone(), result.number, result.rerun_number()), row.correct);
            match labels.insert(key, row).filter(|other| other.correct != correct) {
                Some(other) => {
                    Err(format!("line {} gives the same attempt the opposite label; keep one", other.line))
                }
                None => Ok(()),
            }
        };
        add().err().map(|cause| (line, cause))
    });
    problems(path, faults).into_result().map(|()| labels)
}

/// Without a `rerun`, it is the result that counts.
fn labelled_result<'a>(entry: &'a RunTask, row: &LabelRow) -> Result<&'a Attempt, String> {
    let (id, attempts) = (entry.task.id.as_str(), entry.attempts.len());
    let Some(number) = row.attempt.or((attempts == 1).then_some(1)) else {
        return Err(format!("task {id:?} has {attempts} attempts; say which in the column `attempt`"));
    };
    let is_meant =
        |it: &&Attempt| it.number == number && row.rerun.is_none_or(|n| n == u32::from(it.rerun_number()));
    let rerun = row.rerun.map(|rerun| format!(", rerun {rerun}")).unwrap_or_default();
    let found = entry.results().find(is_meant).filter(|it| it.was_completed());
    let found = found
        .ok_or_else(|| format!("task {id:?} has no result of attempt {number}{rerun}; remove the row"))?;
    let was_labelled = |it: &Attempt| found.is_rerun_after(it) && it.label(&entry.task).is_some();
    if row.rerun.is_none() && entry.uncounted.iter().any(was_labelled) {
        let latest = found.rerun_number();
        return Err(format!(
            "task {id:?} was rerun after it was labelled; remove the row, or write {latest} in a column `rerun` for \
             the new result"
        ));
    }
    Ok(found)
}

/// Takes off the apostrophe that keeps a spreadsheet from running the cell as a formula.
fn without_guard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| spreadsheet_text(text) == cell).unwrap_or(cell)
}
