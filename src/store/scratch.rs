//! An attempt that belongs to no run, and is on disk only while a judge needs its trace.

use anyhow::Context;
use tempfile::TempDir;

use super::attempt::Author;
use super::layout::TRACE_DIR;
use super::{Attempt, AttemptOutcome, AttemptResult, TraceWriter};

/// Dropping it deletes its files.
pub struct ScratchAttempt(TempDir);

impl ScratchAttempt {
    pub fn new() -> anyhow::Result<Self> {
        Ok(Self(TempDir::with_prefix("webforge-episode-").context("cannot make a temporary folder")?))
    }

    pub fn start_trace(&self) -> anyhow::Result<TraceWriter> {
        TraceWriter::start(self.0.path().join(TRACE_DIR))
    }

    pub fn with_result(&self, result: AttemptResult) -> Attempt {
        Attempt::new(self.0.path().into(), 1, Author::Webforge, AttemptOutcome::Result(Box::new(result)))
    }
}
