//! Reading a run: ours, the Python harness's, one that it began and we continued, or WebVoyager's.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde_json::Value;

use super::attempt::{Attempt, Author, Outcome};
use super::files::read_json;
use super::layout::{ERROR, INVOCATIONS, RESULT, RUN, TRACE_DIR, attempt_dir, task_dir};
use super::truths::Truths;
use super::{FORMAT_VERSION, Invocation, RunRecord, webvoyager};
use crate::dataset::Selection;
use crate::types::{BadInput, Benchmark, Task, TaskId};

/// All attempts in one output folder.
#[derive(Debug)]
pub struct Run {
    pub root: PathBuf,
    /// `None` where `eval` never ran in the folder.
    pub record: Option<RunRecord>,
    /// Oldest first.
    pub invocations: Vec<Invocation>,
    pub tasks: Vec<RunTask>,
    /// What the user should hear before trusting a figure, such as each damaged file.
    pub warnings: Vec<String>,
    pub(super) truths: Truths,
}

#[derive(Debug)]
pub struct RunTask {
    pub task: Task,
    /// One for each repeat that was asked for, whether or not it ran. Never empty.
    pub attempts: Vec<Attempt>,
}

impl Run {
    /// Reads everything but the traces, and writes nothing.
    ///
    /// `task_file` corrects ground truths and metadata. Where another harness ran, which leaves no record of
    /// what it was asked to do, it is also the list of tasks.
    pub fn load(root: &Path, task_file: Option<&[Task]>) -> Result<Self, BadInput> {
        let mut run = Self::read(root).map_err(|error| BadInput::new(format!("{error:#}")))?;
        let selected = run.tasks.len();
        run.add_unlisted_folders().map_err(|error| BadInput::new(format!("{error:#}")))?;
        if run.tasks.is_empty() && run.invocations.is_empty() {
            return Err(BadInput::new(format!(
                "{} holds no run. Name the folder that `webforge eval` or another harness wrote to.",
                root.display()
            )));
        }
        run.truths.apply(run.tasks.iter_mut().map(|entry| &mut entry.task));
        let began_elsewhere = run.invocations.is_empty()
            || run.attempts().any(|(_, attempt)| attempt.author != Author::Webforge);
        match task_file {
            Some(rows) => {
                run.correct_from(rows);
                if began_elsewhere {
                    run.take_task_list(rows, selected);
                }
            }
            None if began_elsewhere => run.warnings.push(
                "another harness wrote here, and left no trace of tasks that it never started. \
                 --task-file adds those, and each task's level and domain."
                    .into(),
            ),
            None => {}
        }
        let damage: Vec<String> = run.attempts().filter_map(|(_, attempt)| attempt.damage.clone()).collect();
        run.warnings.extend(damage);
        Ok(run)
    }

    /// Keeps the selected tasks, and gives the number that there were before.
    pub fn select(&mut self, selection: &Selection) -> Result<usize, BadInput> {
        let before = self.tasks.len();
        let chosen = selection.apply(self.tasks.iter().map(|entry| entry.task.clone()).collect())?;
        let chosen: HashSet<TaskId> = chosen.into_iter().map(|task| task.id).collect();
        self.tasks.retain(|entry| chosen.contains(&entry.task.id));
        Ok(before)
    }

    /// Every attempt, task by task.
    pub fn attempts(&self) -> impl Iterator<Item = (&Task, &Attempt)> {
        self.tasks.iter().flat_map(|entry| entry.attempts.iter().map(|attempt| (&entry.task, attempt)))
    }

    /// The run as its invocations describe it.
    fn read(root: &Path) -> anyhow::Result<Self> {
        if !root.is_dir() {
            bail!("there is no folder {}. Name the output folder of a run.", root.display());
        }
        let record = read_record(root)?;
        let invocations = read_invocations(root)?;
        let mut selected: Vec<(&Task, u32)> = Vec::new();
        let mut places = HashMap::new();
        for invocation in &invocations {
            for row in &invocation.tasks {
                let place = *places.entry(&row.task.id).or_insert(selected.len());
                if place == selected.len() {
                    selected.push((&row.task, 1));
                }
                selected[place] = (&row.task, selected[place].1.max(invocation.repeats));
            }
        }
        let tasks = selected.into_iter().map(|(task, repeats)| RunTask {
            task: task.clone(),
            attempts: (1..=repeats).map(|n| Attempt::read(attempt_dir(root, &task.id, n), n)).collect(),
        });
        let (tasks, truths) = (tasks.collect(), Truths::read(root)?);
        Ok(Self { root: root.into(), record, invocations, tasks, warnings: Vec::new(), truths })
    }

    /// Adds the attempts that no invocation accounts for.
    fn add_unlisted_folders(&mut self) -> anyhow::Result<()> {
        let listed: HashSet<PathBuf> = self.attempts().map(|(_, attempt)| attempt.dir.clone()).collect();
        let mut ids: HashSet<TaskId> = self.tasks.iter().map(|entry| entry.task.id.clone()).collect();
        for dir in entries(&self.root)? {
            if listed.contains(&dir) || dir.ends_with(INVOCATIONS) || !dir.is_dir() {
                continue;
            }
            let found = webvoyager::read_task(&dir).or_else(|| self.unlisted_task(dir));
            self.tasks.extend(found.filter(|entry| ids.insert(entry.task.id.clone())));
        }
        Ok(())
    }

    fn unlisted_task(&self, dir: PathBuf) -> Option<RunTask> {
        let was_begun = [RESULT, ERROR, TRACE_DIR].iter().any(|name| dir.join(name).exists())
            || (self.invocations.is_empty() && entries(&dir).is_ok_and(|inside| inside.is_empty()));
        if !was_begun {
            return None;
        }
        let mut task = bare_task(TaskId::new(dir.file_name()?.to_string_lossy()), Benchmark::Webforge);
        let attempt = Attempt::read(dir, 1);
        if let Some(result) = attempt.result() {
            task.id = result.task_id.clone().unwrap_or(task.id);
            task.prompt = result.task_prompt.clone();
            task.ground_truth = Some(result.ground_truth.clone()).filter(|truth| !truth.is_null());
        }
        Some(RunTask { task, attempts: vec![attempt] })
    }

    fn correct_from(&mut self, rows: &[Task]) {
        let rows: HashMap<&TaskId, &Task> = rows.iter().map(|row| (&row.id, row)).collect();
        let mut reworded = Vec::new();
        for RunTask { task, .. } in &mut self.tasks {
            let Some(&row) = rows.get(&task.id) else { continue };
            // The prompt stays the one that the agent was given.
            if task.prompt.is_empty() {
                task.prompt = row.prompt.clone();
            } else if !task.prompt.split_whitespace().eq(row.prompt.split_whitespace()) {
                reworded.push(task.id.clone());
            }
            task.benchmark = row.benchmark;
            task.metadata.extend(row.metadata.clone());
            if task.url.is_empty() {
                task.url = row.url.clone();
            }
            self.truths.correct(task, row);
        }
        if !reworded.is_empty() {
            self.warnings.push(format!(
                "the task file has another prompt than the agent was given for {}. Is it the file of this run?",
                some_of(&reworded)
            ));
        }
    }

    /// Makes the run the rows, in their order, and the first `selected` tasks, which invocations asked for.
    fn take_task_list(&mut self, rows: &[Task], selected: usize) {
        let places: HashMap<&TaskId, usize> = rows.iter().zip(0..).map(|(row, n)| (&row.id, n)).collect();
        let (kept, left_out): (Vec<_>, Vec<_>) =
            self.tasks.drain(selected..).partition(|entry| places.contains_key(&entry.task.id));
        self.tasks.extend(kept);
        if !left_out.is_empty() {
            let ids: Vec<TaskId> = left_out.into_iter().map(|entry| entry.task.id).collect();
            self.warnings.push(format!("left out, as the task file does not list them: {}", some_of(&ids)));
        }
        let known: HashSet<TaskId> = self.tasks.iter().map(|entry| entry.task.id.clone()).collect();
        for row in rows.iter().filter(|row| !known.contains(&row.id)) {
            let attempt = Attempt::read(task_dir(&self.root, &row.id), 1);
            self.tasks.push(RunTask { task: row.clone(), attempts: vec![attempt] });
        }
        self.tasks.sort_by_key(|entry| places.get(&entry.task.id).copied().unwrap_or(usize::MAX));
    }
}

impl RunTask {
    /// A task of which another harness made one attempt.
    pub(super) fn foreign(task: Task, dir: &Path, author: Author, outcome: Outcome) -> Self {
        Self { task, attempts: vec![Attempt::new(dir.into(), 1, author, outcome)] }
    }
}

pub(super) fn bare_task(id: TaskId, benchmark: Benchmark) -> Task {
    Task {
        id,
        benchmark,
        prompt: String::new(),
        url: String::new(),
        ground_truth: None,
        truth_is_example: false,
        metadata: Default::default(),
    }
}

fn read_record(root: &Path) -> anyhow::Result<Option<RunRecord>> {
    let path = root.join(RUN);
    let Some(record) = read_json::<Value>(&path)? else { return Ok(None) };
    // The version comes first: a newer format may differ in any other key.
    if let Some(version) = record["format_version"].as_u64().filter(|&found| found > FORMAT_VERSION.into()) {
        bail!(
            "{} has format version {version}, which is newer than this webforge reads ({FORMAT_VERSION}). \
             Update webforge.",
            path.display()
        );
    }
    serde_json::from_value(record).with_context(|| format!("{} is damaged", path.display()))
}

/// One that cannot be read is refused: without it, tasks could silently leave the denominator.
fn read_invocations(root: &Path) -> anyhow::Result<Vec<Invocation>> {
    let mut invocations: Vec<Invocation> = Vec::new();
    for path in entries(&root.join(INVOCATIONS))? {
        if path.extension().is_some_and(|extension| extension == "json") {
            invocations.extend(read_json(&path).context(
                "cannot tell which tasks the run has (restore the file, or delete it and repeat its eval command)",
            )?);
        }
    }
    invocations.sort_by_key(|invocation| invocation.started);
    Ok(invocations)
}

/// What a folder holds, by name, without hidden and half-written files.
pub(super) fn entries(dir: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let list = || fs::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>();
    let mut paths = match list() {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        listed => listed.with_context(|| format!("cannot read {}", dir.display()))?,
    };
    paths.retain(|path| path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b".")));
    paths.sort();
    Ok(paths)
}

/// The first few ids, and how many more there are.
pub fn some_of(ids: &[TaskId]) -> String {
    const SHOWN: usize = 5;
    let shown = ids.iter().take(SHOWN).map(TaskId::as_str).collect::<Vec<_>>().join(", ");
    match ids.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
