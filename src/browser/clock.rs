//! The time by which the browser's deadlines run. It stands still while this process is suspended.
//!
//! By the real clock every deadline would have passed on waking, and a page that was given no time at all would
//! count as one that hangs, or as settled.

use std::ops::{Add, Sub};
use std::pin::pin;
use std::sync::LazyLock;
use std::time::Duration;

use crate::types::Stopwatch;

static AWAKE: LazyLock<Stopwatch> = LazyLock::new(|| {
    let stopwatch = Stopwatch::default();
    let running = stopwatch.clone();
    tokio::spawn(async move { running.reaches(Duration::MAX).await });
    stopwatch
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(Duration);

impl Instant {
    pub fn now() -> Self {
        Self(AWAKE.charged())
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, later: Duration) -> Self {
        Self(self.0.saturating_add(later))
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

/// `None` if the deadline came first.
pub async fn timeout_at<T>(deadline: Instant, work: impl Future<Output = T>) -> Option<T> {
    let mut work = pin!(work);
    loop {
        match tokio::time::timeout(deadline - Instant::now(), &mut work).await {
            Ok(done) => return Some(done),
            Err(_) if Instant::now() >= deadline => return None,
            Err(_) => {}
        }
    }
}

pub async fn timeout<T>(patience: Duration, work: impl Future<Output = T>) -> Option<T> {
    timeout_at(Instant::now() + patience, work).await
}
