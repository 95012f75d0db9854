//! One attempt's folder, as it is read.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::foreign::python_harness;
use super::layout::{ERROR, RESULT, attempt_dir};
use super::{AttemptError, AttemptResult, fingerprint, verdicts};
use crate::files::read_json;
use crate::types::{ErrorCause, FinishReason, Method, Rerun, Step, Task, TaskId, Verdict, parse_as_written};

/// The only release whose results do not name it.
const FIRST_RELEASE: &str = "0.1.0";

#[derive(Debug, Clone)]
pub struct Attempt {
    /// From 1.
    pub number: u32,
    /// `None` for its first result.
    pub rerun: Option<Rerun>,
    /// The folder with its trace, which a missing attempt may lack.
    pub dir: PathBuf,
    /// Its verdicts lie beside this file.
    pub(super) result_file: PathBuf,
    /// Its folder in the run's history. `None` in WebVoyager's folders, which no command resumes.
    pub(super) history_entry: Option<PathBuf>,
    pub outcome: AttemptOutcome,
    /// Oldest first, stale ones included.
    pub(super) verdicts: Vec<Verdict>,
    pub(super) author: Author,
    /// The warning for a file that could not be read.
    pub(super) damage: Option<String>,
}

#[derive(Debug, Clone)]
pub enum AttemptOutcome {
    /// The attempt is completed. `finish_reason` is set, whichever harness ran it.
    Result(Box<AttemptResult>),
    Error(AttemptError),
    /// Another harness's attempt that ended in an infrastructure error, of which only these words are known.
    ForeignError(String),
    /// A file that cannot be parsed, by name and cause.
    Damaged(String),
    /// A file that may well be sound: the disk does not give it, or a later release wrote it.
    Unreadable(String),
    /// A result that was deleted, and of which there is no copy. Its verdicts may be left.
    Lost,
    Missing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    Webforge,
    PythonHarness,
    Webvoyager,
}

impl Attempt {
    pub(super) fn new(dir: PathBuf, number: u32, author: Author, outcome: AttemptOutcome) -> Self {
        Self::with_result_file(dir.join(RESULT), dir, number, (author, outcome))
    }

    fn with_result_file(
        result_file: PathBuf,
        dir: PathBuf,
        number: u32,
        (author, outcome): (Author, AttemptOutcome),
    ) -> Self {
        let (verdicts, damage) = match &outcome {
            AttemptOutcome::Result(result) => verdicts::read(&result_file, result),
            AttemptOutcome::Lost => verdicts::read(&result_file, &AttemptResult::default()),
            AttemptOutcome::Damaged(cause) => (
                Vec::new(),
                Some(format!("{cause}. Restore the file, or delete it and run the attempt again.")),
            ),
            AttemptOutcome::Unreadable(cause) => (Vec::new(), Some(cause.clone())),
            _ => (Vec::new(), None),
        };
        Self { number, rerun: None, dir, result_file, history_entry: None, outcome, verdicts, author, damage }
    }

    pub(super) fn read(dir: PathBuf, number: u32) -> Self {
        let (author, outcome) = outcome_or_damage(&dir.join(RESULT));
        Self::new(dir, number, author, outcome)
    }

    /// A result that the attempt has had.
    pub(super) fn read_kept(dir: PathBuf, result_file: PathBuf, number: u32) -> Self {
        let found = match outcome_or_damage(&result_file) {
            (author, AttemptOutcome::Missing | AttemptOutcome::Error(_)) => (author, AttemptOutcome::Lost),
            found => found,
        };
        Self::with_result_file(result_file, dir, number, found)
    }

    /// The attempt in the place that is a task's own.
    pub(super) fn of(root: &Path, id: &TaskId, number: u32) -> Self {
        let attempt = Self::read(attempt_dir(root, id, number), number);
        match attempt.owner().filter(|&owner| owner != id) {
            Some(owner) => {
                let cause = format!("{} holds an attempt at another task, {owner}", attempt.dir.display());
                Self::new(attempt.dir, number, Author::Webforge, AttemptOutcome::Damaged(cause))
            }
            None => attempt,
        }
    }

    /// The task that the attempt's own files name.
    pub(super) fn owner(&self) -> Option<&TaskId> {
        match &self.outcome {
            AttemptOutcome::Result(result) => result.task_id.as_ref(),
            AttemptOutcome::Error(error) => Some(&error.task_id),
            _ => None,
        }
    }

    pub fn result(&self) -> Option<&AttemptResult> {
        match &self.outcome {
            AttemptOutcome::Result(result) => Some(result),
            _ => None,
        }
    }

    /// The release of webforge that made the result. `None` without a result, and for another harness's.
    pub fn release(&self) -> Option<&str> {
        let result = self.result().filter(|_| self.author == Author::Webforge)?;
        Some(result.webforge_version.as_deref().unwrap_or(FIRST_RELEASE))
    }

    /// The agent's notes. They are most of a result and bear on no figure, so they are read only when asked for.
    pub fn steps(&self) -> Vec<Step> {
        match read_outcome(&self.result_file, Steps::Read) {
            Ok((_, AttemptOutcome::Result(result))) => result.steps,
            _ => Vec::new(),
        }
    }

    /// The verdicts on the present answer and ground truth, newest first. Of a lost result, all that are left.
    pub fn verdicts<'a>(&'a self, task: &Task) -> impl Iterator<Item = &'a Verdict> {
        self.verdicts.iter().rev().filter(move |verdict| {
            self.result().is_none_or(|result| {
                verdict.judged == fingerprint(verdict.method, task, result)
                    || python_harness::had_no_truth(verdict, result)
            })
        })
    }

    /// The newest verdict that is no label, whether or not it is about the present answer.
    pub fn latest_stored_verdict(&self) -> Option<&Verdict> {
        self.verdicts.iter().rfind(|verdict| verdict.method != Method::Label)
    }

    /// The attempt as it would be read if this were its result.
    pub fn with_result(&self, result: AttemptResult) -> Self {
        let outcome = AttemptOutcome::Result(Box::new(result));
        Self { outcome, ..self.clone() }
    }

    pub fn label(&self, task: &Task) -> Option<&Verdict> {
        self.verdicts(task).find(|verdict| verdict.method == Method::Label)
    }

    /// Whether there is, or was, a result.
    pub fn was_completed(&self) -> bool {
        matches!(self.outcome, AttemptOutcome::Result(_) | AttemptOutcome::Lost)
    }
}

#[derive(PartialEq)]
enum Steps {
    Read,
    Skip,
}

fn outcome_or_damage(result_file: &Path) -> (Author, AttemptOutcome) {
    read_outcome(result_file, Steps::Skip).unwrap_or_else(|error| {
        let outcome =
            if error.is::<io::Error>() { AttemptOutcome::Unreadable } else { AttemptOutcome::Damaged };
        (Author::Webforge, outcome(format!("{error:#}")))
    })
}

fn read_outcome(path: &Path, steps: Steps) -> anyhow::Result<(Author, AttemptOutcome)> {
    let (author, outcome) = match read_json::<Map<String, Value>>(path)? {
        Some(keys) => {
            read_result(path, keys, steps).with_context(|| format!("{} is damaged", path.display()))?
        }
        None => (Author::Webforge, AttemptOutcome::Missing),
    };
    if matches!(outcome, AttemptOutcome::Result(_) | AttemptOutcome::Unreadable(_)) {
        return Ok((author, outcome));
    }
    let path = path.with_file_name(ERROR);
    let Some(error) = read_json::<Value>(&path)? else { return Ok((author, outcome)) };
    if is_of_a_later_release::<ErrorCause>(&error["cause"]) {
        return Ok((
            author,
            AttemptOutcome::ForeignError(error["message"].as_str().unwrap_or_default().into()),
        ));
    }
    let error = serde_json::from_value(error).with_context(|| format!("{} is damaged", path.display()))?;
    Ok((author, AttemptOutcome::Error(error)))
}

/// Whether it is a name that this release's `T` lacks.
pub(super) fn is_of_a_later_release<T: DeserializeOwned>(name: &Value) -> bool {
    name.is_string() && T::deserialize(name).is_err()
}

fn read_result(
    path: &Path,
    mut keys: Map<String, Value>,
    steps: Steps,
) -> anyhow::Result<(Author, AttemptOutcome)> {
    // Every key has a default, so `{}` would pass for an attempt that gave no answer, which is wrong.
    ensure!(keys.contains_key("answer"), "it has no `answer`");
    let has_notes = keys.get("steps").and_then(Value::as_array).is_some_and(|notes| !notes.is_empty());
    keys.retain(|key, _| key != "steps" || steps == Steps::Read);
    restore_digits(path, &mut keys)?;
    if keys.get("finish_reason").is_none_or(Value::is_null) {
        return Ok((Author::PythonHarness, python_harness::outcome(keys, has_notes)?));
    }
    if let Some(reason) =
        keys.get("finish_reason").filter(|reason| is_of_a_later_release::<FinishReason>(reason))
    {
        let cause =
            format!("{} ended with {reason}, which only a later webforge knows; update it", path.display());
        return Ok((Author::Webforge, AttemptOutcome::Unreadable(cause)));
    }
    Ok((Author::Webforge, AttemptOutcome::Result(serde_json::from_value(keys.into())?)))
}

/// Reads the answer and the truth again where a float may have changed them, as it does a code of 20 digits.
fn restore_digits(path: &Path, keys: &mut Map<String, Value>) -> anyhow::Result<()> {
    for key in ["answer", "ground_truth"] {
        let Some(value) = keys.get_mut(key).filter(|value| holds_float(value)) else { continue };
        let written: HashMap<String, Box<RawValue>> = read_json(path)?.unwrap_or_default();
        if let Some(json) = written.get(key) {
            *value = parse_as_written(json.get())?;
        }
    }
    Ok(())
}

fn holds_float(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_float),
        Value::Object(keys) => keys.values().any(holds_float),
        other => other.is_f64(),
    }
}
