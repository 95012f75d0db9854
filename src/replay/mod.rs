//! Does a run's recorded actions again, with no model, and says what differs. It writes nothing into the run.
//!
//! `start` checks the request and opens the browser and the `sites`. A `worker` then takes each attempt: it reads the
//! `recording` from the trace, plays it in a new episode (`playback`), and holds the stored answer and verdict
//! against what came of that (`audit`). Each finding is a `difference`, and the `summary` words them all.

mod audit;
mod difference;
mod playback;
mod ports;
mod recording;
mod screenshots;
mod sites;
mod start;
mod summary;
mod text;
mod worker;

use std::path::PathBuf;
use std::sync::Arc;

pub use summary::{ReplayConclusion, ReplaySummary};

use self::start::ReplayContext;
use self::worker::{Obstacle, ReplayWorker, ReplayedAttempt};
use crate::config::Config;
use crate::jobs::{Dispatcher, ProgressDisplay, Signals, StopReason};
use crate::store::Run;

pub struct ReplayRequest {
    /// Its selected tasks.
    pub run: Run,
    /// The user's own, of which only what concerns this machine is used.
    pub config: Config,
    pub task_file: Option<PathBuf>,
    pub website_dir: Option<PathBuf>,
    pub workers: usize,
    pub trusts_task_code: bool,
    pub skips_screenshots: bool,
    /// Where the screenshots that differ are written.
    pub screenshot_dir: Option<PathBuf>,
}

/// An error means that no attempt began. The reason is given if the replay stopped early.
pub async fn run(
    request: ReplayRequest,
    signals: &Signals,
) -> anyhow::Result<(ReplaySummary, Option<StopReason>)> {
    let workers = request.workers;
    let context = Arc::new(start::start(request).await?);
    let (attempts, stop_reason) = replay_all(&context, workers, signals).await;
    let summary = ReplaySummary::new(&context, attempts);
    context.env.close().await;
    Ok((summary, stop_reason))
}

/// Gives every attempt, in the run's order.
async fn replay_all(
    context: &Arc<ReplayContext>,
    workers: usize,
    signals: &Signals,
) -> (Vec<ReplayedAttempt>, Option<StopReason>) {
    let mut attempts = Vec::from_iter(ReplayWorker::all(context).map(|worker| worker.never_began()));
    let mut due = ReplayWorker::all(context).enumerate();
    let mut dispatcher = Dispatcher::new(workers, signals, ProgressDisplay::new(attempts.len()));
    loop {
        while dispatcher.has_room()
            && let Some((place, worker)) = due.next()
        {
            let stopper = dispatcher.stopper.clone();
            dispatcher.spawn(async move {
                let replayed = stopper.unless_cancelled(Box::pin(worker.run())).await.transpose()?;
                Ok(replayed.map(|replayed| (place, replayed)))
            });
        }
        if dispatcher.running() == 0 {
            return (attempts, dispatcher.into_stop_reason());
        }
        let Some((place, replayed)) = dispatcher.next().await else { continue };
        match &replayed.obstacle {
            Some(Obstacle::Crashed(reason)) => dispatcher.count_error(reason),
            _ => dispatcher.count_success(),
        }
        dispatcher.progress.advance(&format!("{} {}", replayed.name, replayed.status().label()));
        attempts[place] = replayed;
    }
}
