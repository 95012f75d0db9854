//! Keeps a provider's fault or a rate limit from ageing the page.
//!
//! The page's clock stands between the tries of a model call. A try is known to have failed only when the page has
//! lived through it, so the next try gets that much time free. In all, a page ages by the longest try.

use std::time::{Duration, Instant};

use tokio_util::task::AbortOnDropHandle;

use crate::browser::{ClockHold, PageClock};

pub struct CallDelay {
    clock: PageClock,
    /// When the present try began.
    sent: Option<Instant>,
    longest_try: Duration,
    between_tries: Option<ClockHold>,
    /// Holds the clock for the free part of the present try.
    head_start: Option<AbortOnDropHandle<()>>,
}

impl CallDelay {
    pub fn new(clock: PageClock) -> Self {
        Self { clock, sent: None, longest_try: Duration::ZERO, between_tries: None, head_start: None }
    }

    /// A try has failed, or must wait for its turn.
    pub fn put_off(&mut self) {
        self.between_tries = Some(self.clock.stop());
        self.longest_try =
            self.longest_try.max(self.sent.take().map(|sent| sent.elapsed()).unwrap_or_default());
    }

    pub fn send(&mut self) {
        self.sent.get_or_insert_with(Instant::now);
        if let Some(hold) = self.between_tries.take() {
            let free = self.longest_try;
            self.head_start = Some(AbortOnDropHandle::new(tokio::spawn(async move {
                tokio::time::sleep(free).await;
                drop(hold);
            })));
        }
    }
}
