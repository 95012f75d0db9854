//! Reading a run: ours, the Python harness's, one that it began and we resumed, or WebVoyager's.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde_json::Value;

use super::attempt::{Attempt, Author};
use super::layout::RUN;
use super::ledger::{invocation_files, read_invocation};
use super::resume::plain_truth;
use super::truths::Truths;
use super::{ExcludedTask, FORMAT_VERSION, Invocation, RunRecord, RunTask, ScoringSettings, selections};
use crate::config::{AgentType, note_secrets_of_settings, note_secrets_of_tasks};
use crate::dataset::{self, Selection};
use crate::files::read_json;
use crate::types::{BadInput, Benchmark, Task, TaskId, some_of};

/// All attempts in one output folder.
#[derive(Debug)]
pub struct Run {
    pub root: PathBuf,
    /// `None` where `eval` never ran in the folder.
    pub record: Option<RunRecord>,
    /// `None` until `judge` has scored the whole run, and in a folder that only 0.1.0 has judged.
    pub scoring: Option<ScoringSettings>,
    /// Oldest first. Their tasks have moved to `tasks`.
    pub invocations: Vec<Invocation>,
    pub tasks: Vec<RunTask>,
    /// They are in no figure, and no selection narrows them.
    pub excluded: Vec<ExcludedTask>,
    /// Whether the folder holds more than `tasks`, which a selection or a task file has narrowed.
    pub is_subset: bool,
    /// What the user should hear before trusting a figure, such as each damaged file.
    pub warnings: Vec<String>,
    pub(super) truths: Truths,
}

impl Run {
    /// The selected part of the run that a command's flags name, and the number of all its tasks.
    pub fn open(
        root: &Path,
        task_file: Option<&Path>,
        answers: Option<&Path>,
        selection: &Selection,
    ) -> Result<(Self, usize), BadInput> {
        let rows = task_file.map(dataset::read_tasks).transpose()?;
        let mut run = Self::load(root, rows.as_deref())?;
        if let Some(path) = answers {
            run.attach_answers(path)?;
        }
        let all_tasks = run.select(selection)?;
        Ok((run, all_tasks))
    }

    /// Reads everything but the traces, and writes nothing.
    ///
    /// `task_file` corrects ground truths and metadata. Where another harness ran, which leaves no record of
    /// what it was asked to do, it is also the list of tasks.
    pub fn load(root: &Path, task_file: Option<&[Task]>) -> Result<Self, BadInput> {
        let mut run = Self::read(root).map_err(BadInput::from_error)?;
        let selected = run.tasks.len();
        run.add_unlisted_folders().map_err(BadInput::from_error)?;
        if run.tasks.is_empty() && run.invocations.is_empty() {
            return Err(BadInput::new(format!(
                "{} holds no run. Name the folder that `webforge eval` or another harness wrote to.",
                root.display()
            )));
        }
        run.scoring = ScoringSettings::read(root).map_err(BadInput::from_error)?;
        run.take_edited_truths();
        run.tasks.iter_mut().for_each(|entry| run.truths.apply(&mut entry.task));
        let has_foreign = run.attempts().any(|(_, attempt)| attempt.author != Author::Webforge);
        let began_elsewhere = has_foreign || run.invocations.is_empty();
        match task_file {
            Some(rows) => {
                run.correct_from(rows)?;
                if began_elsewhere {
                    run.take_task_list(rows, selected);
                }
            }
            None if began_elsewhere => run.warnings.push(
                "the folder has no full list of its tasks, so any that never started are not counted. \
                 --task-file adds those, and each task's level and domain."
                    .into(),
            ),
            None => {}
        }

        note_secrets_of_tasks(run.tasks.iter().map(|entry| &entry.task));
        if !run.is_subset {
            run.warn_of_vanished_tasks().map_err(BadInput::from_error)?;
        }
        run.take_out_excluded()?;
        run.warn_of_mixed_authors();
        let results = run.tasks.iter().flat_map(RunTask::results);
        let mut damage: Vec<String> = results.filter_map(|attempt| attempt.damage.clone()).collect();
        damage.dedup();
        run.warnings.extend(damage);
        Ok(run)
    }

    /// Keeps the selected tasks, and gives the number that there were before.
    pub fn select(&mut self, selection: &Selection) -> Result<usize, BadInput> {
        let before = self.tasks.len();
        if before > 0 && *selection == Selection::default() {
            return Ok(before);
        }
        let is_named = |it: &&ExcludedTask| selection.ids.iter().any(|id| id == it.entry.task.id.as_str());
        if let Some(ExcludedTask { entry, reason }) = self.excluded.iter().find(is_named) {
            let id = entry.task.id.as_str();
            return Err(BadInput::new(format!(
                "task {id:?} is excluded ({reason}). `judge --include` takes it back."
            )));
        }
        // A sample is drawn from all tasks, as `eval` draws it, so that none takes an excluded one's place.
        let excluded = self.excluded.iter().map(|it| &it.entry).filter(|_| selection.sample.is_some());
        let chosen =
            selection.apply(self.tasks.iter().chain(excluded).map(|it| it.task.clone()).collect())?;
        let chosen: HashSet<TaskId> = chosen.into_iter().map(|task| task.id).collect();
        self.tasks.retain(|entry| chosen.contains(&entry.task.id));
        if self.tasks.is_empty() {
            return Err(BadInput::new("every selected task is excluded. Select more."));
        }
        self.is_subset |= self.tasks.len() < before;
        Ok(before)
    }

    /// Whether the agent says if it has succeeded. WebVoyager's only answers, in its own harness and in ours.
    pub fn has_claims(&self, attempt: &Attempt) -> bool {
        let agent = self.record.as_ref().and_then(|record| record.setting("agent", "type"));
        attempt.author != Author::Webvoyager && agent != Some(&serde_json::json!(AgentType::Webvoyager))
    }

    /// Whether the episode server made it, which retries no attempt.
    pub fn was_served(&self) -> bool {
        self.invocations.iter().any(|invocation| invocation.is_open_ended)
    }

    /// Every attempt, task by task.
    pub fn attempts(&self) -> impl Iterator<Item = (&Task, &Attempt)> {
        self.tasks.iter().flat_map(|entry| entry.attempts.iter().map(|attempt| (&entry.task, attempt)))
    }

    /// First those of [`Self::attempts`], and then the results that do not count.
    pub fn results_mut(&mut self) -> impl Iterator<Item = (&Task, &mut Attempt)> {
        let lists =
            self.tasks.iter_mut().map(|it| ((&it.task, &mut it.attempts), (&it.task, &mut it.uncounted)));
        let (counted, uncounted): (Vec<_>, Vec<_>) = lists.unzip();
        counted.into_iter().chain(uncounted).flat_map(|(task, all)| all.iter_mut().map(move |it| (task, it)))
    }

    /// The run as its invocations describe it.
    pub(super) fn read(root: &Path) -> anyhow::Result<Self> {
        if !root.is_dir() {
            bail!("there is no folder {}. Name the output folder of a run.", root.display());
        }
        let record = read_record(root)?;
        let mut invocations = read_invocations(root)?;
        // Release 0.1.0 stored a start URL's password, and a later row hides that its traces hold it.
        note_secrets_of_tasks(
            invocations.iter().flat_map(|invocation| &invocation.tasks).map(|row| &row.task),
        );
        let selected = selections::union(root, &mut invocations);
        let tasks = selected.into_iter().map(|(task, repeats)| RunTask::read(root, task, repeats));
        let (tasks, truths) = (tasks.collect(), Truths::read(root)?);
        Ok(Self {
            root: root.into(),
            record,
            scoring: None,
            invocations,
            tasks,
            excluded: Vec::new(),
            is_subset: false,
            warnings: Vec::new(),
            truths,
        })
    }

    /// Reports name a run by its `run.json`, which says nothing of results that were there before it.
    fn warn_of_mixed_authors(&mut self) {
        let foreign = self.attempts().filter(|(_, attempt)| attempt.author != Author::Webforge);
        let ids: Vec<TaskId> =
            foreign.filter_map(|(task, attempt)| attempt.result().map(|_| task.id.clone())).collect();
        if self.record.is_some() && !ids.is_empty() {
            self.warnings.push(format!(
                "another harness ran these, perhaps not with the model and settings in {RUN}: {}",
                some_of(&ids)
            ));
        }
    }

    /// The Python harness judges against the truth in `result.json`, so that is where its users correct one.
    fn take_edited_truths(&mut self) {
        let mut edited = Vec::new();
        for RunTask { task, attempts, uncounted } in &mut self.tasks {
            let ours =
                attempts.iter().chain(&*uncounted).filter(|attempt| attempt.author == Author::Webforge);
            let truths = ours.filter_map(Attempt::result).map(|result| &result.ground_truth);
            let mut truths = truths.filter(|&truth| !truth.is_null() && truth != "");
            let of_row = task.ground_truth.as_ref().map(plain_truth);
            if let Some(truth) = truths.find(|&truth| Some(plain_truth(truth)) != of_row) {
                task.ground_truth = Some(truth.clone());
                edited.push(task.id.clone());
            }
        }
        if !edited.is_empty() {
            let ids = some_of(&edited);
            self.warnings
                .push(format!("the ground truth in result.json was changed after the run, for {ids}"));
        }
    }
}

pub(super) fn bare_task(id: TaskId, benchmark: Benchmark) -> Task {
    Task { id, benchmark, ..Task::default() }
}

pub(super) fn read_record(root: &Path) -> anyhow::Result<Option<RunRecord>> {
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
    // Release 0.1.0 recorded a key in a command or in `extra_body` as it was.
    note_secrets_of_settings(&record["settings"]);
    serde_json::from_value(record).with_context(|| format!("{} is damaged", path.display()))
}

/// One that cannot be read is refused: without it, tasks could silently leave the denominator.
pub(super) fn read_invocations(root: &Path) -> anyhow::Result<Vec<Invocation>> {
    let mut invocations: Vec<Invocation> = Vec::new();
    for path in invocation_files(root)? {
        invocations.extend(read_invocation(&path).context(
            "cannot tell which tasks the run has (restore the file, or delete it and repeat its eval command)",
        )?);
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
