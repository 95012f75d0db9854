//! Runs an agent on tasks, into an output folder.
//!
//! [`run`] checks and starts all that an [`EvalRequest`] needs (`start`). Then `schedule` hands each attempt that is
//! due to a `worker`, until none is left or something stops it: a signal, the `spending`, one of the `streaks` or a
//! fatal error. The episode server shares [`prepare`] and the [`AttemptDriver`], and so has the same limits.

mod clock;
mod driver;
mod dry_run;
mod live;
mod measurement;
mod projection;
mod request;
mod rerun;
mod schedule;
mod scope;
mod shard;
mod sites;
mod spending;
mod start;
mod state;
mod stored_results;
mod streaks;
mod summary;
mod tally;
mod worker;

pub use driver::{AttemptDriver, AttemptPlan};
pub use dry_run::dry_run;
pub use request::EvalRequest;
pub use scope::Scope;
pub use shard::Shard;
pub use start::prepare;
pub use summary::EvalSummary;

use self::projection::WholeFile;
use crate::jobs::{Signals, StopReason};

/// An error means that no attempt began. What ends a run early is in [`EvalSummary::stop_reason`].
pub async fn run(request: EvalRequest, signals: &Signals) -> anyhow::Result<EvalSummary> {
    let whole_file = WholeFile::of(&request);
    let mut summary = tokio::select! {
        started = start::start(request) => schedule::run(started?, signals).await,
        signal = signals.wait() => {
            EvalSummary { stop_reason: Some(StopReason::Signal(signal)), ..EvalSummary::default() }
        }
    };
    if !summary.stop_reason.as_ref().is_some_and(StopReason::is_urgent) {
        summary.projection = tokio::task::block_in_place(|| whole_file?.project());
    }
    Ok(summary)
}
