//! Runs jobs side by side, and decides when no more may start. The caller decides which jobs those are.

use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use parking_lot::Mutex;
use tokio::task::JoinSet;
use tokio::time::{Interval, MissedTickBehavior, interval};
use tokio_util::sync::CancellationToken;

use super::{Breaker, ProgressDisplay, Signal, Signals};

const TICK: Duration = Duration::from_millis(250);

/// Why a command stopped before its work was done.
#[derive(Debug)]
pub enum StopReason {
    Signal(Signal),
    /// No job can succeed, or be stored, until the user does something.
    Fatal(anyhow::Error),
    /// The limit that was reached, in words.
    Budget(String),
    /// Too many jobs in a row ended in an infrastructure error. This is the last one's message.
    Errors(String),
    /// In each of the run's first results the agent did nothing. This is the likely cause.
    Idle(&'static str),
    /// The model's coordinates look misread. It holds why.
    Coordinates(String),
}

impl StopReason {
    /// Whether running jobs are cancelled. They are paid for, so otherwise they may finish.
    pub fn is_urgent(&self) -> bool {
        matches!(self, Self::Signal(_) | Self::Fatal(_))
    }
}

/// Stops the dispatcher, also from inside a job. Clones stop the same one.
#[derive(Clone, Default)]
pub struct Stopper {
    reason: Arc<Mutex<Option<StopReason>>>,
    cancel: CancellationToken,
}

impl Stopper {
    pub fn stop(&self, reason: StopReason) {
        // Locked first, so that whoever sees a job cancelled also finds the reason.
        let mut kept = self.reason.lock();
        if reason.is_urgent() {
            self.cancel.cancel();
        }
        // Ctrl-C in a terminal also reaches child processes, whose death may be heard first.
        let outranks = |earlier: &StopReason| {
            matches!(reason, StopReason::Signal(_)) || (reason.is_urgent() && !earlier.is_urgent())
        };
        if kept.as_ref().is_none_or(outranks) {
            *kept = Some(reason);
        }
    }

    /// `None` if an urgent stop came first. A job wraps its long waits in this, and tidies up afterwards.
    pub async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        self.cancel.run_until_cancelled(work).await
    }
}

pub struct Dispatcher<T> {
    pub stopper: Stopper,
    pub progress: Arc<ProgressDisplay>,
    running: JoinSet<anyhow::Result<Option<T>>>,
    max_workers: usize,
    signals: Signals,
    breaker: Breaker,
    tick: Interval,
}

impl<T: Send + 'static> Dispatcher<T> {
    pub fn new(max_workers: usize, signals: &Signals, progress: ProgressDisplay) -> Self {
        let mut tick = interval(TICK);
        tick.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self {
            stopper: Stopper::default(),
            progress: Arc::new(progress),
            running: JoinSet::new(),
            max_workers,
            signals: signals.clone(),
            breaker: Breaker::default(),
            tick,
        }
    }

    pub fn running(&self) -> usize {
        self.running.len()
    }

    pub fn is_stopped(&self) -> bool {
        self.stopper.reason.lock().is_some()
    }

    pub fn has_room(&self) -> bool {
        !self.is_stopped() && self.running() < self.max_workers
    }

    /// The job gives `None` if it was cancelled. Its error is fatal.
    pub fn spawn(&mut self, job: impl Future<Output = anyhow::Result<Option<T>>> + Send + 'static) {
        self.running.spawn(job);
    }

    /// Waits for a job's outcome. `None` comes after anything else, and at least once a tick, so that the caller
    /// can look for more work.
    pub async fn next(&mut self) -> Option<T> {
        let is_interrupted = matches!(*self.stopper.reason.lock(), Some(StopReason::Signal(_)));
        let reason = tokio::select! {
            biased;
            signal = self.signals.wait(), if !is_interrupted => StopReason::Signal(signal),
            Some(ended) = self.running.join_next() => match ended {
                Ok(Ok(outcome)) => return outcome,
                Ok(Err(error)) => StopReason::Fatal(error),
                Err(panic) => StopReason::Fatal(anyhow!("a worker met a bug in webforge: {panic}")),
            },
            _ = self.tick.tick() => return None,
        };
        self.stopper.stop(reason);
        None
    }

    pub fn count_success(&mut self) {
        self.breaker.succeeded();
    }

    /// Counts an infrastructure error. Too many in a row stop the dispatcher.
    pub fn count_error(&mut self, message: &str) {
        if self.breaker.failed() {
            self.stopper.stop(StopReason::Errors(message.into()));
        }
    }

    pub fn into_stop_reason(self) -> Option<StopReason> {
        self.stopper.reason.lock().take()
    }
}
