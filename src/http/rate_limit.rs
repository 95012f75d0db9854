//! When a request may leave: the configured rate, the server's rate limit, and the wait before a retry.

use std::time::{Duration, SystemTime};

use futures::FutureExt;
use parking_lot::{Mutex, MutexGuard};
use reqwest::header::HeaderMap;
use tokio::time::{Instant, sleep_until};

/// Shared by all workers.
pub struct RateLimiter {
    interval: Duration,
    /// Tokio's lock is fair, so workers leave in the order in which they came.
    queue: tokio::sync::Mutex<()>,
    schedule: Mutex<Schedule>,
}

struct Schedule {
    next: Instant,
    /// The gap between workers that waited out a pause, who would otherwise meet the limit again all at once.
    stagger: Duration,
    staggered_until: Instant,
}

impl RateLimiter {
    pub fn new(requests_per_minute: Option<f64>) -> Self {
        let interval = requests_per_minute.filter(|rate| *rate > 0.0).map_or(0.0, |rate| 60.0 / rate);
        let now = Instant::now();
        let schedule = Mutex::new(Schedule { next: now, stagger: Duration::ZERO, staggered_until: now });
        Self { interval: seconds(interval), queue: tokio::sync::Mutex::new(()), schedule }
    }

    fn schedule(&self) -> MutexGuard<'_, Schedule> {
        self.schedule.lock()
    }

    /// Returns when a request may leave. Calls `on_wait` first, unless that is at once.
    pub async fn turn(&self, on_wait: impl FnOnce()) {
        let mut turn = std::pin::pin!(self.take_turn());
        if turn.as_mut().now_or_never().is_none() {
            on_wait();
            turn.await;
        }
    }

    async fn take_turn(&self) {
        let _first = self.queue.lock().await;
        loop {
            let next = {
                let (mut schedule, now) = (self.schedule(), Instant::now());
                if schedule.next <= now {
                    if schedule.staggered_until <= now {
                        schedule.stagger = Duration::ZERO;
                    }
                    schedule.next = now + self.interval.max(schedule.stagger);
                    return;
                }
                schedule.next
            };
            // A pause may have grown meanwhile, so look again.
            sleep_until(next).await;
        }
    }

    /// Holds every worker back. Returns whether they were free to go until now.
    pub fn pause(&self, wait: Duration) -> bool {
        let mut schedule = self.schedule();
        let was_open = schedule.next <= Instant::now() + self.interval.max(schedule.stagger);
        schedule.next = schedule.next.max(Instant::now() + wait);
        schedule.stagger = (wait / 50).min(Duration::from_millis(250));
        schedule.staggered_until = schedule.next + wait.min(Duration::from_secs(10));
        was_open
    }
}

/// The wait before retry number `retry`, from 0: the server's hint, else `base` doubled up to six times its size.
pub fn backoff(base: Duration, retry: u32, hint: Option<Duration>) -> Duration {
    let own = base * 2_u32.saturating_pow(retry).min(6);
    match hint {
        // A hint of zero must not use up all retries in an instant.
        Some(hint) => hint.max(own.min(Duration::from_secs(1))).mul_f64(1.0 + fastrand::f64() / 10.0),
        None => own.mul_f64(0.75 + fastrand::f64() / 2.0),
    }
}

/// How long a response asks its client to wait.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
    let number = |name| header(name)?.parse::<f64>().ok().filter(|number| number.is_finite());
    let hint = number("retry-after-ms").map(|millis| millis / 1000.0).or_else(|| number("retry-after"));
    hint.map(seconds).or_else(|| {
        let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
        Some(date.duration_since(SystemTime::now()).unwrap_or_default())
    })
}

/// Any number as a duration that can be added to the present.
pub fn seconds(number: f64) -> Duration {
    const YEAR: f64 = 365.0 * 86_400.0;
    Duration::try_from_secs_f64(number.clamp(0.0, YEAR)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_grow_to_a_limit_and_never_undercut_a_hint() {
        fastrand::seed(1);
        let wait = |retry, hint: Option<f64>| backoff(seconds(10.0), retry, hint.map(seconds)).as_secs_f64();
        for _ in 0..100 {
            assert!((7.5..=12.5).contains(&wait(0, None)));
            assert!((30.0..=50.0).contains(&wait(2, None)));
            assert!((45.0..=75.0).contains(&wait(u32::MAX, None)));
            assert!((2.0..=2.2).contains(&wait(5, Some(2.0))));
            assert!((1.0..=1.1).contains(&wait(0, Some(0.0))));
        }
    }

    #[test]
    fn a_hint_is_read_in_each_of_its_forms() {
        let hint = |pairs: &[(&'static str, &str)]| {
            let headers = pairs.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
            retry_after(&headers.collect()).map(|wait| wait.as_secs_f64())
        };
        assert_eq!(hint(&[("retry-after", "1.5")]), Some(1.5));
        assert_eq!(hint(&[("retry-after", "9"), ("retry-after-ms", "250")]), Some(0.25));
        assert_eq!(hint(&[("retry-after", "-3")]), Some(0.0));
        assert_eq!(hint(&[("retry-after", "NaN")]), None);
        let in_an_hour = httpdate::fmt_http_date(SystemTime::now() + seconds(3600.0));
        assert!(hint(&[("retry-after", &in_an_hour)]).is_some_and(|wait| (3000.0..=3600.0).contains(&wait)));
    }

    #[tokio::test]
    async fn a_pause_holds_back_a_worker_that_met_no_limit() {
        let rate_limiter = RateLimiter::new(None);
        rate_limiter.turn(|| panic!("nothing holds the first request back")).await;
        rate_limiter.pause(seconds(3600.0));
        let mut queued = false;
        assert!(rate_limiter.turn(|| queued = true).now_or_never().is_none());
        assert!(queued);
    }
}
