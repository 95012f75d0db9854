//! `_history/<task>~<attempt>~<rerun>/`: every result that an attempt has had.
//!
//! The attempt's own folder holds the latest. A copy of each result and of its verdicts goes here as soon as it is
//! written, so that deleting a result, or its whole folder, cannot take it out of the score. When the attempt runs
//! again, its trace follows, with a note of the reason.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::layout::{HISTORY, LEFT_BY_A_TRY, RESULT, VERDICTS, attempt_dir, folder_name};
use super::read::entries;
use super::{Attempt, AttemptOutcome, Run, RunTask, verdicts};
use crate::files::{read_json, remove, write_derived, write_json, write_whole};
use crate::types::{CheckResult, FinishReason, Method, Rerun, RerunReason, TaskId, some_of};

/// Not `result.json`, so that a search for results finds each attempt once.
const KEPT_RESULT: &str = "kept.json";
const RERUN_NOTE: &str = "rerun.json";

/// It lies with a result after which the attempt ran again.
#[derive(Serialize, Deserialize)]
struct RerunNote {
    reason: RerunReason,
    started: jiff::Timestamp,
}

pub(super) struct History {
    root: PathBuf,
    id: TaskId,
    attempt: u32,
}

impl History {
    pub fn of(root: &Path, id: &TaskId, attempt: u32) -> Self {
        Self { root: root.into(), id: id.clone(), attempt }
    }

    fn entry(&self, rerun: u8) -> PathBuf {
        self.root.join(HISTORY).join(format!("{}~{}~{rerun}", folder_name(&self.id), self.attempt))
    }

    fn dir(&self) -> PathBuf {
        attempt_dir(&self.root, &self.id, self.attempt)
    }

    pub fn has_begun(&self) -> bool {
        self.entry(0).exists()
    }

    /// The reruns that were begun, oldest first. Where a note is damaged, the rerun does not count.
    fn reruns(&self) -> Vec<Rerun> {
        let rerun = |number: u8| match read_json::<RerunNote>(&self.entry(number - 1).join(RERUN_NOTE)) {
            Ok(note) => Some(Rerun { number, reason: note?.reason }),
            Err(_) => Some(Rerun { number, reason: RerunReason::Deleted }),
        };
        (1..=u8::MAX).map_while(rerun).collect()
    }

    /// The rerun that the attempt's own folder is for. `None` until there has been one.
    pub fn current(&self) -> Option<Rerun> {
        self.reruns().pop()
    }

    /// Whether the attempt's folder has had a result since it was last cleared. Of a result that was never copied
    /// here, as release 0.1.0 copied none, its verdicts tell.
    pub fn has_had_result(&self) -> bool {
        self.has_had_result_in(self.current())
    }

    fn has_had_result_in(&self, current: Option<Rerun>) -> bool {
        self.entry(number(current)).join(KEPT_RESULT).exists()
            || (current.is_none() && self.dir().join(VERDICTS).exists())
    }

    /// All results, oldest first, and last whatever the attempt's own folder holds.
    pub fn read(&self) -> Vec<Attempt> {
        let mut reruns = self.reruns();
        // Asked first: a running command writes the result before its copy.
        let has_had_result = self.has_had_result_in(reruns.last().copied());
        let mut latest = Attempt::of(&self.root, &self.id, self.attempt);
        let noted = reruns.len();
        let is_deleted = has_had_result && !latest.has_result_file();
        // A result names its rerun too, so that one which has lost its history does not pass for a first.
        let named = latest.result().and_then(|result| result.rerun);
        let lost = reruns.len() as u8..named.map_or(0, |rerun| rerun.number);
        let deleted = |before: u8| Rerun { number: before.saturating_add(1), reason: RerunReason::Deleted };
        reruns
            .extend(lost.map(|before| named.filter(|it| it.number == before + 1).unwrap_or(deleted(before))));
        reruns.extend(is_deleted.then(|| deleted(noted as u8)));

        let firsts = std::iter::once(None).chain(reruns.iter().copied().map(Some));
        let mut all: Vec<Attempt> = (firsts.take(reruns.len()).enumerate())
            .map(|(place, rerun)| self.earlier(rerun, is_deleted && place == noted))
            .collect();
        latest.rerun = reruns.last().copied();
        self.adopt(&mut latest);
        all.push(latest);
        all
    }

    /// Ties what the attempt's own folder holds to its entry here, from which it gets back verdicts that it has lost.
    pub fn adopt(&self, latest: &mut Attempt) {
        let entry = self.entry(number(latest.rerun));
        let is_deleted = !latest.result_file.with_file_name(VERDICTS).exists();
        if let Some(result) = latest.result().filter(|_| is_deleted || latest.verdicts.is_empty())
            && entry.join(VERDICTS).exists()
        {
            latest.verdicts = verdicts::read(&entry.join(KEPT_RESULT), result).0;
            // A damaged file is replaced only by judging again, which cannot bring back a label.
            latest.verdicts.retain(|verdict| is_deleted || verdict.method == Method::Label);
        }
        latest.history_entry = Some(entry);
    }

    /// `is_unmoved` where what is left of it still lies in the attempt's own folder.
    fn earlier(&self, rerun: Option<Rerun>, is_unmoved: bool) -> Attempt {
        let entry = self.entry(number(rerun));
        let dir = if is_unmoved { self.dir() } else { entry.clone() };
        let kept = entry.join(KEPT_RESULT);
        let result_file = if is_unmoved && !kept.exists() { dir.join(RESULT) } else { kept };
        Attempt { rerun, history_entry: Some(entry), ..Attempt::read_kept(dir, result_file, self.attempt) }
    }

    /// Copies the result that was just written.
    pub fn keep_result(&self) -> anyhow::Result<()> {
        copy(&self.dir().join(RESULT), &self.entry(number(self.current())).join(KEPT_RESULT))
    }

    /// Empties the attempt's folder for a rerun. If this is cut short, the result reads as unchanged or as deleted.
    pub fn supersede(&self, reason: RerunReason) -> anyhow::Result<()> {
        let (dir, current) = (self.dir(), number(self.current()));
        anyhow::ensure!(current < u8::MAX, "{} cannot be rerun any more often", self.id);
        let entry = self.entry(current);
        fs::create_dir_all(&entry).with_context(|| format!("cannot write {}", entry.display()))?;
        if reason != RerunReason::Deleted {
            write_whole(&entry.join(KEPT_RESULT), &read(&dir.join(RESULT))?)?;
        }
        for name in LEFT_BY_A_TRY.into_iter().filter(|name| dir.join(name).symlink_metadata().is_ok()) {
            let (from, to) = (dir.join(name), entry.join(name));
            if name == VERDICTS && reason == RerunReason::Deleted && to.exists() {
                // Since the result was deleted, a judge has written only here.
                remove(&from)?;
            } else if !to.is_dir() {
                fs::rename(&from, &to).with_context(|| format!("cannot move {}", from.display()))?;
            }
        }
        remove(&dir.join(RESULT))?;
        write_json(&entry.join(RERUN_NOTE), &RerunNote { reason, started: jiff::Timestamp::now() })
    }
}

pub(super) fn number(rerun: Option<Rerun>) -> u8 {
    rerun.map_or(0, |rerun| rerun.number)
}

fn copy(from: &Path, to: &Path) -> anyhow::Result<()> {
    write_derived(to, &read(from)?)
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

impl Attempt {
    /// 0 for an attempt's first result.
    pub fn rerun_number(&self) -> u8 {
        number(self.rerun)
    }

    /// Whether what it is scored by differs from the copy. It reads that file.
    pub fn was_edited(&self) -> bool {
        /// The rest of the file, which is most of it, is skipped.
        #[derive(Deserialize)]
        struct Scored {
            answer: String,
            success: bool,
            finish_reason: Option<FinishReason>,
            check: Option<CheckResult>,
        }

        let kept = || read_json::<Scored>(&self.history_entry.as_ref()?.join(KEPT_RESULT)).ok()?;
        self.result().filter(|result| !result.is_imported()).is_some_and(|is| {
            kept().is_some_and(|was| {
                (&was.answer, was.success, was.finish_reason, &was.check)
                    != (&is.answer, is.success, is.finish_reason, &is.check)
            })
        })
    }

    /// Copies a first result that was written without a copy, as by release 0.1.0 or the Python harness. In a
    /// folder that cannot be written to, nothing can be deleted either.
    pub fn keep_if_uncopied(&self) {
        let is_first = self.result().is_some_and(|result| result.rerun.is_none()) && self.rerun.is_none();
        let Some(entry) = self.history_entry.as_ref().filter(|entry| is_first && !entry.exists()) else {
            return;
        };
        let _ = copy(&self.result_file, &entry.join(KEPT_RESULT)).and_then(|()| self.keep_verdicts());
    }

    /// Copies its verdicts to where its result is kept, unless they lie there.
    pub(super) fn keep_verdicts(&self) -> anyhow::Result<()> {
        let path = self.result_file.with_file_name(VERDICTS);
        let entry = self.history_entry.as_ref().filter(|entry| entry.is_dir() && !path.starts_with(entry));
        entry.map_or(Ok(()), |entry| copy(&path, &entry.join(VERDICTS)))
    }

    /// Of two results of one task.
    pub fn is_rerun_after(&self, other: &Self) -> bool {
        self.number == other.number && self.rerun_number() > other.rerun_number()
    }

    fn has_result_file(&self) -> bool {
        matches!(
            self.outcome,
            AttemptOutcome::Result(_) | AttemptOutcome::Damaged(_) | AttemptOutcome::Unreadable(_)
        )
    }
}

impl Run {
    /// A task leaves a run without a trace only if its folder and its invocations are both deleted.
    pub(super) fn warn_of_vanished_tasks(&mut self) -> anyhow::Result<()> {
        let results = self.tasks.iter().flat_map(RunTask::results);
        let known: HashSet<&PathBuf> = results.filter_map(|it| it.history_entry.as_ref()).collect();
        let entries = entries(&self.root.join(HISTORY))?;
        let unknown = entries.iter().filter(|entry| !known.contains(entry));
        let names: Vec<TaskId> =
            unknown.filter_map(|entry| Some(TaskId::new(entry.file_name()?.to_string_lossy()))).collect();
        if !names.is_empty() {
            self.warnings.push(format!(
                "{HISTORY} holds results that are not counted, as files of the run were deleted: {}",
                some_of(&names)
            ));
        }
        Ok(())
    }
}
