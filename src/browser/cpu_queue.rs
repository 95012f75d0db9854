//! Lets only about as many attempts take a step at once as there are cores.
//!
//! Attempts that shared the cores would all finish late, wait for the model together, and so collide again at
//! every step. In a queue the first are served at once, and from then on their steps fall at different times.
//!
//! A run lasts as long as the attempt that began last. So on the virtual clock, where waiting does a page no harm, the
//! attempt that has taken the fewest steps goes first.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::LazyLock;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::sleep;

use crate::types::Stopwatch;

/// A step that takes longer is waiting for something else, and must not hold up the rest.
const LONGEST_HOLD: Duration = Duration::from_millis(600);

/// One more than the cores, since part of each step is a wait for the next frame.
static QUEUE: LazyLock<Queue> =
    LazyLock::new(|| Queue::new(std::thread::available_parallelism().map_or(1, NonZero::get) + 1));

struct Queue(Mutex<Places>);

struct Places {
    free: usize,
    arrivals: u64,
    /// By rank, and then by arrival.
    waiting: BTreeMap<(u64, u64), oneshot::Sender<Place>>,
}

/// Dropping it passes it on.
struct Place(Option<&'static Queue>);

impl Queue {
    fn new(free: usize) -> Self {
        Self(Mutex::new(Places { free, arrivals: 0, waiting: BTreeMap::new() }))
    }

    fn join(&'static self, rank: u64) -> oneshot::Receiver<Place> {
        let (sender, turn) = oneshot::channel();
        let mut places = self.0.lock();
        places.arrivals += 1;
        let order = (rank, places.arrivals);
        places.waiting.insert(order, sender);
        self.serve(&mut places);
        turn
    }

    fn serve(&'static self, places: &mut Places) {
        while places.free > 0
            && let Some((_, next)) = places.waiting.pop_first()
        {
            match next.send(Place(Some(self))) {
                Ok(()) => places.free -= 1,
                // Its attempt was cancelled, and the place is still free.
                Err(mut unwanted) => unwanted.0 = None,
            }
        }
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        if let Some(queue) = self.0 {
            let mut places = queue.0.lock();
            places.free += 1;
            queue.serve(&mut places);
        }
    }
}

/// One attempt's place at the cores, until it is given up or runs out.
pub struct CpuPermit {
    holder: Option<JoinHandle<()>>,
    /// How often it has had one. `None` on the real clock.
    turns: Option<u64>,
}

impl CpuPermit {
    pub fn new(has_virtual_clock: bool) -> Self {
        Self { holder: None, turns: has_virtual_clock.then_some(0) }
    }

    /// Waits in the queue, unless it has had its turn and not given it up.
    pub async fn take(&mut self, agents_time: &Stopwatch) {
        if self.holder.is_none() {
            let _paused = agents_time.pause();
            let place = QUEUE.join(self.turns.unwrap_or(0)).await;
            self.turns = self.turns.map(|turns| turns + 1);
            self.holder = Some(tokio::spawn(async move {
                sleep(LONGEST_HOLD).await;
                drop(place);
            }));
        }
    }

    pub fn release(&mut self) {
        if let Some(holder) = self.holder.take() {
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
        let (stopwatch, mut cpu_permit) = (Stopwatch::default(), CpuPermit::new(false));
        let all = Vec::from_iter(std::iter::from_fn(|| QUEUE.join(u64::MAX).try_recv().ok()));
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

    #[test]
    fn the_lowest_rank_goes_first_and_a_cancelled_one_loses_no_place() {
        let queue: &Queue = Box::leak(Box::new(Queue::new(1)));
        let [held, mut later, mut earlier, cancelled] = [3, 4, 2, 1].map(|rank| queue.join(rank));
        drop((cancelled, held));
        let place = earlier.try_recv().unwrap();
        assert!(later.try_recv().is_err());
        drop(place);
        assert!(later.try_recv().is_ok());
    }
}
