//! Lets only as many attempts open a tab or take a screenshot at once as there are cores.
//!
//! Attempts that shared the cores would all finish late, wait for the model together, and so collide again in
//! every turn. In a queue the first are served at once, and from then on their turns fall at different times.

use std::num::NonZero;
use std::sync::LazyLock;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::timeout;

/// Work that takes longer is waiting for something else, and must not hold up the rest.
const LONGEST_TURN: Duration = Duration::from_millis(600);

static CORES: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(std::thread::available_parallelism().map_or(1, NonZero::get).max(2)));

pub async fn in_turn<T>(work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    let turn = CORES.acquire().await;
    if let Ok(done) = timeout(LONGEST_TURN, &mut work).await {
        return done;
    }
    drop(turn);
    work.await
}
