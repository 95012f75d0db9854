//! One attempt's folder, as it is written.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;

use super::files::{remove, remove_partials, write_json};
use super::layout::{ARTIFACT_DIR, DAMAGED_RESULT, ERROR, RESULT, TRACE_DIR, VERDICTS, attempt_dir};
use super::locks::Lock;
use super::membership::Membership;
use super::scrub::scrubbed;
use super::{Attempt, AttemptError, AttemptResult, Outcome, TraceWriter};
use crate::types::TaskId;

/// The sole right to run an attempt, until it is dropped.
pub struct Claim {
    run: Arc<Membership>,
    dir: PathBuf,
    /// What the folder held when it was claimed.
    pub found: Outcome,
    _lock: Lock,
}

impl Claim {
    pub(super) fn new(run: Arc<Membership>, id: &TaskId, number: u32, lock: Lock) -> anyhow::Result<Self> {
        run.confirm()?;
        let dir = attempt_dir(&run.root, id, number);
        // Listing a folder also makes NFS forget that a file, since written by another machine, was absent.
        remove_partials(&dir)?;
        let found = Attempt::of(&run.root, id, number).outcome;
        Ok(Self { run, dir, found, _lock: lock })
    }

    /// Removes what an earlier try left, but for its error, which counts the tries.
    pub fn clear(&self) -> anyhow::Result<()> {
        self.run.confirm()?;
        let result = self.dir.join(RESULT);
        if let Outcome::Damaged(cause) = &self.found
            && result.exists()
        {
            tracing::warn!("{cause}. It is kept as {DAMAGED_RESULT}, and the attempt runs again.");
            std::fs::rename(&result, self.dir.join(DAMAGED_RESULT))
                .with_context(|| format!("cannot move {}", result.display()))?;
        }
        [TRACE_DIR, ARTIFACT_DIR, VERDICTS].iter().try_for_each(|name| remove(&self.dir.join(name)))
    }

    pub fn start_trace(&self) -> anyhow::Result<TraceWriter> {
        TraceWriter::start(self.dir.join(TRACE_DIR))
    }

    /// Where an outside agent may leave files. The path is absolute, and the folder is not made.
    pub fn artifact_dir(&self) -> PathBuf {
        let dir = self.dir.join(ARTIFACT_DIR);
        std::path::absolute(&dir).unwrap_or(dir)
    }

    pub fn write_result(&self, result: &AttemptResult) -> anyhow::Result<()> {
        self.run.confirm()?;
        write_json(&self.dir.join(RESULT), &scrubbed(result)?)?;
        remove(&self.dir.join(ERROR))
    }

    pub fn write_error(&self, error: &AttemptError) -> anyhow::Result<()> {
        self.run.confirm()?;
        write_json(&self.dir.join(ERROR), &scrubbed(error)?)?;
        // The Python harness stores its errors as results.
        remove(&self.dir.join(RESULT))
    }
}
