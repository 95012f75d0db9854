//! One attempt's folder, as it is written.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::bail;

use super::earlier::{keep_damaged, set_aside};
use super::history::{self, History};
use super::layout::{ARTIFACT_DIR, ERROR, RESULT, SERVER_LOG, TRACE_DIR, attempt_dir};
use super::membership::RunMembership;
use super::{Attempt, AttemptError, AttemptOutcome, AttemptResult, TraceWriter, artifacts};
use crate::config::{redact, redacted_json};
use crate::files::{NamedLock, remove, remove_partials, write_derived, write_json};
use crate::types::{Rerun, RerunReason, TaskId};

/// The sole right to run an attempt, until it is dropped.
pub struct AttemptClaim {
    run: Arc<RunMembership>,
    dir: PathBuf,
    /// What the folder held when it was claimed, until it is cleared.
    pub found: AttemptOutcome,
    /// Why the result that was found is to make way. Without it, a completed attempt is never cleared.
    pub rerun_reason: Option<RerunReason>,
    history: History,
    _lock: NamedLock,
}

impl AttemptClaim {
    pub(super) fn new(
        run: Arc<RunMembership>,
        id: &TaskId,
        number: u32,
        lock: NamedLock,
    ) -> anyhow::Result<Self> {
        run.confirm()?;
        let dir = attempt_dir(&run.root, id, number);
        // Listing a folder also makes NFS forget that a file, since written by another machine, was absent.
        remove_partials(&dir)?;
        let found = Attempt::of(&run.root, id, number).outcome;
        let history = History::of(&run.root, id, number);
        Ok(Self { run, dir, found, rerun_reason: None, history, _lock: lock })
    }

    /// Lets the result of this number make way, unless another command has rerun the attempt meanwhile.
    pub fn ask_for_rerun(&mut self, result: u8, reason: RerunReason) {
        let AttemptOutcome::Result(found) = &self.found else { return };
        if history::number(found.rerun) == result {
            (self.found, self.rerun_reason) = (AttemptOutcome::Missing, Some(reason));
        }
    }

    /// The rerun that the attempt's folder is for. `None` until there has been one.
    pub fn rerun(&self) -> Option<Rerun> {
        self.history.current()
    }

    /// Sets aside what an earlier try left. Its error stays too, since that counts the tries.
    pub fn clear(&mut self) -> anyhow::Result<()> {
        self.run.confirm()?;
        let mut to_copy = vec![(ERROR, "failure.json")];
        match std::mem::replace(&mut self.found, AttemptOutcome::Missing) {
            AttemptOutcome::Unreadable(cause) => bail!("{cause}. The attempt is left as it is."),
            AttemptOutcome::Damaged(cause) if self.dir.join(RESULT).exists() => {
                let kept = keep_damaged(&self.dir.join(RESULT))?;
                tracing::warn!("{cause}. It is kept as {}, and the attempt runs again.", kept.display());
            }
            AttemptOutcome::ForeignError(_) => to_copy.push((RESULT, "result.replaced")),
            _ => {}
        }
        let deleted = || self.history.has_had_result().then_some(RerunReason::Deleted);
        if let Some(reason) = self.rerun_reason.take().or_else(deleted) {
            self.history.supersede(reason)?;
        }
        set_aside(&self.dir, &to_copy)
    }

    /// Fails if the folder is no longer the run that this command joined.
    pub fn confirm(&self) -> anyhow::Result<()> {
        self.run.confirm()
    }

    pub fn start_trace(&self) -> anyhow::Result<TraceWriter> {
        TraceWriter::start(self.dir.join(TRACE_DIR))
    }

    /// Copies what an outside agent left in `dir`, with keys masked.
    pub fn take_artifacts(&self, dir: &Path) {
        if self.run.confirm().is_ok() {
            artifacts::take(dir, &self.dir.join(ARTIFACT_DIR));
        }
    }

    pub fn write_server_log(&self, log: &str) -> anyhow::Result<()> {
        self.run.confirm()?;
        write_derived(&self.dir.join(SERVER_LOG), redact(log).as_bytes())
    }

    pub fn write_result(&self, result: &AttemptResult) -> anyhow::Result<()> {
        self.run.confirm()?;
        write_json(&self.dir.join(RESULT), &redacted_json(result)?)?;
        self.history.keep_result()?;
        remove(&self.dir.join(ERROR))
    }

    pub fn write_error(&self, error: &AttemptError) -> anyhow::Result<()> {
        self.run.confirm()?;
        write_json(&self.dir.join(ERROR), &redacted_json(error)?)?;
        // The Python harness stores its errors as results.
        remove(&self.dir.join(RESULT))
    }
}
