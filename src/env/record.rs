//! Stores an attempt in its run: the trace of each try, and at the end a result or an infrastructure error.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::task::block_in_place;

use super::{Episode, Journal, JournalEntry};
use crate::store::{AttemptClaim, AttemptError, AttemptResult, RunWriter, TraceWriter};
use crate::types::{ErrorCause, TaskId, Usage};

pub struct AttemptRecorder {
    output: Arc<RunWriter>,
    task_id: TaskId,
    /// Among the attempts at the task, from 1.
    number: u32,
    state: Mutex<State>,
}

struct State {
    claim: AttemptClaim,
    /// How many tries were begun, over all commands. Every one but the latest ended in an infrastructure error.
    tries: u32,
    latest: Option<Journal>,
}

impl AttemptRecorder {
    /// `failures` is how often the attempt has ended in an infrastructure error before.
    pub fn new(
        output: Arc<RunWriter>,
        claim: AttemptClaim,
        task_id: TaskId,
        number: u32,
        failures: u32,
    ) -> Self {
        Self { output, task_id, number, state: Mutex::new(State { claim, tries: failures, latest: None }) }
    }

    /// Sets aside what an earlier try left, and gives the journal for a new one.
    pub fn begin_try(
        &self,
        keeps_trace: bool,
        listener: impl Fn(JournalEntry<'_>) + Send + Sync + 'static,
    ) -> anyhow::Result<Journal> {
        let mut state = self.state.lock();
        if state.claim.rerun_reason.is_some() {
            // The task's result is about to move, and then only this command may list the task.
            self.join_the_run()?;
        }
        block_in_place(|| state.claim.clear())?;
        let trace = if keeps_trace { state.claim.start_trace()? } else { TraceWriter::disabled() };
        state.tries = state.tries.saturating_add(1);
        Ok(state.latest.insert(Journal::new(self.number, trace, listener)).clone())
    }

    /// Runs the try whose journal this is, and waits until its trace is stored. Work that cannot be traced is
    /// given up at once.
    pub async fn traced<T>(
        &self,
        journal: &Journal,
        work: impl Future<Output = Option<T>>,
    ) -> anyhow::Result<Option<T>> {
        let done = tokio::select! {
            done = work => done,
            () = journal.trace().failed() => None,
        };
        if let Err(error) = journal.trace().finish().await {
            // A run that was moved or deleted is the cause that the user needs to hear of.
            self.state.lock().claim.confirm()?;
            return Err(error);
        }
        if let Some(log) = journal.server_log() {
            block_in_place(|| self.state.lock().claim.write_server_log(&log))?;
        }
        Ok(done)
    }

    /// Copies into the run what an agent with its own browser left. That happens when the guard is dropped, and
    /// so also after a signal. The guard must go before the episode, whose folder holds the files.
    pub fn keep_artifacts<'a>(&'a self, episode: &Episode) -> Option<impl Drop + use<'a>> {
        Some(Artifacts(self, episode.own_browser()?.artifact_dir.as_path().into()))
    }

    pub fn store_result(&self, result: AttemptResult) -> anyhow::Result<AttemptResult> {
        let state = self.state.lock();
        let (rerun, restarts) = (state.claim.rerun(), state.tries - 1);
        let result = AttemptResult { attempt: Some(self.number), rerun, restarts, ..result };
        self.join_the_run()?;
        block_in_place(|| state.claim.write_result(&result)).map(|()| result)
    }

    pub fn store_error(&self, cause: ErrorCause, message: String) -> anyhow::Result<AttemptError> {
        let state = self.state.lock();
        let error = AttemptError {
            task_id: self.task_id.clone(),
            attempt: self.number,
            cause,
            message,
            failures: state.tries,
            usage: state.latest.as_ref().map_or_else(Usage::default, |journal| journal.totals().usage()),
        };
        self.join_the_run()?;
        block_in_place(|| state.claim.write_error(&error)).map(|()| error)
    }

    /// With its first result or error, a command's selection becomes part of the run.
    fn join_the_run(&self) -> anyhow::Result<()> {
        self.output.update_totals(|totals| totals.produced_nothing = false)
    }
}

struct Artifacts<'a>(&'a AttemptRecorder, Box<Path>);

impl Drop for Artifacts<'_> {
    fn drop(&mut self) {
        block_in_place(|| self.0.state.lock().claim.take_artifacts(&self.1));
    }
}
