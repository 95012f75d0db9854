//! Lets only about as many attempts take a step at once as there are cores.
//!
//! Attempts that shared the cores would all finish late, wait for the model together, and so collide again at
//! every step. In a queue the first are served at once, and from then on their steps fall at different times.

use std::num::NonZero;
use std::sync::LazyLock;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tokio::time::sleep;

use crate::types::Stopwatch;

/// A step that takes longer is waiting for something else, and must not hold up the rest.
const LONGEST_HOLD: Duration = Duration::from_millis(600);

/// One more than the cores, since part of each step is a wait for the next frame.
static PERMITS: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(std::thread::available_parallelism().map_or(1, NonZero::get) + 1));

/// A place at the cores, until it is given up or runs out.
#[derive(Default)]
pub struct CpuPermit(Option<JoinHandle<()>>);

impl CpuPermit {
    /// Waits in the queue, unless the step has begun already: then it must not fall behind later ones.
    pub async fn take(&mut self, agents_time: &Stopwatch) {
        if self.0.is_none() {
            let _paused = agents_time.pause();
            let permit = PERMITS.acquire().await;
            self.0 = Some(tokio::spawn(async move {
                sleep(LONGEST_HOLD).await;
                drop(permit);
            }));
        }
    }

    pub fn release(&mut self) {
        if let Some(holder) = self.0.take() {
            holder.abort();
        }
    }
}

impl Drop for CpuPermit {
    fn drop(&mut self) {
        self.release();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn time_in_the_queue_is_not_the_agents() {
        let (stopwatch, mut cpu_permit) = (Stopwatch::default(), CpuPermit::default());
        let all = PERMITS.acquire_many(PERMITS.available_permits() as u32).await;
        let limit = Duration::from_millis(100);
        let other_time = Stopwatch::default();
        tokio::select! {
            biased;
            () = cpu_permit.take(&stopwatch) => panic!("no permit is free"),
            () = stopwatch.reaches(limit) => panic!("the wait was charged"),
            () = other_time.reaches(3 * limit) => drop(all),
        }
        assert!(stopwatch.charged() < limit);
    }
}
