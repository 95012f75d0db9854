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

/// A step that takes longer is waiting for something else, and must not hold up the rest.
const LONGEST_PASS: Duration = Duration::from_millis(600);

/// One more than the cores, since part of each step is a wait for the next frame.
static PASSES: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(std::thread::available_parallelism().map_or(1, NonZero::get) + 1));

/// A place at the cores, until it is given up or runs out.
#[derive(Default)]
pub struct Pass(Option<JoinHandle<()>>);

impl Pass {
    /// Waits in the queue, unless the step has begun already: then it must not fall behind later ones.
    pub async fn take(&mut self) {
        if self.0.is_none() {
            let permit = PASSES.acquire().await;
            self.0 = Some(tokio::spawn(async move {
                sleep(LONGEST_PASS).await;
                drop(permit);
            }));
        }
    }

    pub fn give_up(&mut self) {
        if let Some(holder) = self.0.take() {
            holder.abort();
        }
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        self.give_up();
    }
}
