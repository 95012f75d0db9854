//! The time that counts toward `agent.task_timeout_seconds`: only what is known to be the agent's.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use tokio::time::{Instant, sleep};

/// How often a stopwatch that is waited on is read.
const TICK: Duration = Duration::from_millis(50);
/// A longer gap between two readings means that this process was suspended, or got no core.
const LONGEST_GAP: Duration = Duration::from_millis(500);

/// It runs while [`Self::reaches`] is awaited. Clones are the same stopwatch.
#[derive(Clone, Default)]
pub struct Stopwatch(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    read_at: Option<Instant>,
    charged: Duration,
    /// Time that passed during waits that are still open, by their numbers.
    in_doubt: Vec<(Duration, Vec<u64>)>,
    /// The waits that are open. Whose time one is shows only when it ends.
    open: BTreeSet<u64>,
    waits: u64,
}

impl State {
    fn read(&mut self) {
        let now = Instant::now();
        let Some(before) = self.read_at.as_mut().map(|read_at| std::mem::replace(read_at, now)) else {
            return;
        };
        let passed = Some(now - before).filter(|gap| *gap <= LONGEST_GAP).unwrap_or_default();
        let open: Vec<u64> = self.open.iter().copied().collect();
        match self.in_doubt.last_mut() {
            _ if open.is_empty() => self.charged += passed,
            Some((time, waits)) if *waits == open => *time += passed,
            _ => self.in_doubt.push((passed, open)),
        }
    }
}

/// A wait whose time does not count unless it is [charged](Self::charge).
#[must_use]
pub struct PendingTime {
    stopwatch: Stopwatch,
    number: u64,
}

impl Stopwatch {
    fn read(&self) -> MutexGuard<'_, State> {
        let mut state = self.0.lock();
        state.read();
        state
    }

    /// Stops counting until the result is dropped.
    pub fn pause(&self) -> PendingTime {
        let mut state = self.read();
        state.waits += 1;
        let number = state.waits;
        state.open.insert(number);
        PendingTime { stopwatch: self.clone(), number }
    }

    /// For work that may turn out to hang, which must end as that fault and not as the agent's time-out.
    pub async fn charge_if_ok<T, E>(&self, work: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        let pending = self.pause();
        work.await.inspect(|_| pending.charge())
    }

    pub fn charged(&self) -> Duration {
        self.read().charged
    }

    /// Starts the stopwatch, and returns once `limit` is charged.
    pub async fn reaches(&self, limit: Duration) {
        self.read().read_at.get_or_insert_with(Instant::now);
        while self.charged() < limit {
            sleep(TICK).await;
        }
    }
}

impl PendingTime {
    /// The wait so far was the agent's after all, as when a slow model does answer.
    pub fn charge(&self) {
        let State { charged, in_doubt, .. } = &mut *self.stopwatch.read();
        in_doubt.retain_mut(|(time, waits)| {
            waits.retain(|&wait| wait != self.number);
            *charged += if waits.is_empty() { *time } else { Duration::ZERO };
            !waits.is_empty()
        });
    }
}

impl Drop for PendingTime {
    fn drop(&mut self) {
        let mut state = self.stopwatch.read();
        state.open.remove(&self.number);
        state.in_doubt.retain(|(_, waits)| !waits.contains(&self.number));
    }
}
