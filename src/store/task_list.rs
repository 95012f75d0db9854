//! Which tasks a run has beyond those of its invocations, and what a task file adds to them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::attempt::{Attempt, AttemptOutcome, Author};
use super::foreign::webvoyager;
use super::history::History;
use super::layout::{ERROR, RESULT, TRACE_DIR, task_dir};
use super::read::{bare_task, entries};
use super::{Run, RunTask};
use crate::types::{BadInput, Benchmark, Task, TaskId, some_of};

impl Run {
    /// Adds the attempts that no invocation accounts for, and warns of those that are not this run's.
    pub(super) fn add_unlisted_folders(&mut self) -> anyhow::Result<()> {
        let results = self.tasks.iter().flat_map(RunTask::results);
        let listed: HashSet<PathBuf> = results.map(|attempt| attempt.dir.clone()).collect();
        let mut ids: HashSet<TaskId> = self.tasks.iter().map(|entry| entry.task.id.clone()).collect();
        let mut strays = Vec::new();
        for dir in entries(&self.root)?.into_iter().filter(|dir| !listed.contains(dir) && dir.is_dir()) {
            let name = TaskId::new(dir.file_name().unwrap_or_default().to_string_lossy());
            let Some(found) = webvoyager::read_task(&dir).or_else(|| self.unlisted_task(&dir, &name)) else {
                continue;
            };
            if !self.is_stray(&found, &dir) && ids.insert(found.task.id.clone()) {
                self.tasks.push(found);
            } else if found.attempts.iter().any(|attempt| attempt.result().is_some()) {
                strays.push(name);
            }
        }
        if !strays.is_empty() {
            let names = some_of(&strays);
            self.warnings.push(format!("not counted, as they are copies or no task of this run: {names}"));
        }
        Ok(())
    }

    fn unlisted_task(&self, dir: &Path, name: &TaskId) -> Option<RunTask> {
        // The Python harness makes a task's folder before it has anything to put there.
        let was_begun = [RESULT, ERROR, TRACE_DIR].iter().any(|file| dir.join(file).exists())
            || (!name.as_str().starts_with('_') && entries(dir).is_ok_and(|inside| inside.is_empty()));
        if !was_begun {
            return None;
        }
        let repeats = (2..).map(|number| (dir.join(format!("attempt-{number}")), number));
        let dirs = std::iter::once((dir.into(), 1)).chain(repeats.take_while(|(dir, _)| dir.is_dir()));
        let mut attempts: Vec<Attempt> = dirs.map(|(dir, number)| Attempt::read(dir, number)).collect();
        let id = attempts.iter().find_map(Attempt::owner).unwrap_or(name);
        let mut task = bare_task(id.clone(), Benchmark::Webforge);
        attempts.iter_mut().for_each(|it| History::of(&self.root, &task.id, it.number).adopt(it));
        if let Some(result) = attempts.iter().find_map(Attempt::result) {
            task.prompt = result.task_prompt.clone();
            task.ground_truth = Some(result.ground_truth.clone()).filter(|truth| !truth.is_null());
        }
        Some(RunTask { task, attempts, uncounted: Vec::new() })
    }

    /// `eval` writes only to the folders of the tasks that it selected.
    fn is_stray(&self, found: &RunTask, dir: &Path) -> bool {
        let is_ours = |attempt: &Attempt| {
            attempt.author == Author::Webforge
                && !matches!(attempt.outcome, AttemptOutcome::Damaged(_) | AttemptOutcome::Unreadable(_))
        };
        let is_copy = found.attempts.iter().any(|attempt| attempt.owner().is_some())
            && task_dir(&self.root, &found.task.id) != dir;
        is_copy || (!self.invocations.is_empty() && found.attempts.iter().all(is_ours))
    }

    pub(super) fn correct_from(&mut self, rows: &[Task]) -> Result<(), BadInput> {
        let rows: HashMap<&TaskId, &Task> = rows.iter().map(|row| (&row.id, row)).collect();
        self.refuse_other_tasks(&rows)?;
        if !self.tasks.iter().any(|entry| rows.contains_key(&entry.task.id)) {
            self.warnings
                .push("the task file has none of the run's tasks. Is it the file of this run?".into());
        }
        for RunTask { task, attempts, .. } in &mut self.tasks {
            let Some(&row) = rows.get(&task.id) else { continue };
            if task.url.is_empty() && attempts.iter().all(|attempt| attempt.result().is_none()) {
                // Only its id was known, so there is nothing to correct.
                *task = row.clone();
            }
            if task.prompt.is_empty() {
                task.prompt = row.prompt.clone();
            }
            task.benchmark = row.benchmark;
            task.metadata.extend(row.metadata.clone());
            if task.url.is_empty() {
                task.url = row.url.clone();
            }
            self.truths.correct(task, row);
        }
        Ok(())
    }

    /// A row with a task's id and another prompt is another task, whose truth would misjudge the answer.
    fn refuse_other_tasks(&self, rows: &HashMap<&TaskId, &Task>) -> Result<(), BadInput> {
        let is_other = |task: &&Task| {
            rows.get(&task.id).is_some_and(|row| {
                // Of a WebVoyager run whose first message was reworded, only that whole message is known.
                let is_quoted = task.benchmark == Benchmark::Webvoyager && task.url.is_empty();
                [&task.prompt, task.original_prompt()]
                    .iter()
                    .all(|ours| Task::prompts_differ(ours, &row.prompt))
                    && !(is_quoted && task.prompt.contains(&row.prompt))
            })
        };
        let others = self.tasks.iter().map(|entry| &entry.task).filter(is_other);
        let ids: Vec<TaskId> = others.map(|task| task.id.clone()).collect();
        if ids.is_empty() {
            return Ok(());
        }
        Err(BadInput::new(format!(
            "--task-file has another prompt than the agent was given for {}. Name the file of this run, or give \
             these rows the prompts that they ran with.",
            some_of(&ids)
        )))
    }

    /// Makes the run the rows, in their order, and the first `selected` tasks, which invocations asked for.
    pub(super) fn take_task_list(&mut self, rows: &[Task], selected: usize) {
        let places: HashMap<&TaskId, usize> = rows.iter().zip(0..).map(|(row, n)| (&row.id, n)).collect();
        let (kept, left_out): (Vec<_>, Vec<_>) =
            self.tasks.drain(selected..).partition(|entry| places.contains_key(&entry.task.id));
        self.tasks.extend(kept);
        self.is_subset = left_out.iter().flat_map(|entry| &entry.attempts).any(|it| it.result().is_some());
        if !left_out.is_empty() {
            let ids: Vec<TaskId> = left_out.into_iter().map(|entry| entry.task.id).collect();
            self.warnings.push(format!("left out, as the task file does not list them: {}", some_of(&ids)));
        }
        let known: HashSet<TaskId> = self.tasks.iter().map(|entry| entry.task.id.clone()).collect();
        for row in rows.iter().filter(|row| !known.contains(&row.id)) {
            self.tasks.push(RunTask::read(&self.root, row.clone(), 1));
        }
        self.tasks.sort_by_key(|entry| places.get(&entry.task.id).copied().unwrap_or(usize::MAX));
    }
}
