//! Runs an agent on tasks, into an output folder.
//!
//! [`run`] checks and starts all that an [`EvalRequest`] needs (`start`). Then `schedule` hands each attempt that is
//! due to a `worker`, until none is left or something stops it: a signal, the `spending`, one of the `streaks` or a
//! fatal error.

mod dry_run;
mod live;
mod measurement;
mod request;
mod schedule;
mod shard;
mod site_version;
mod sites;
mod spending;
mod start;
mod state;
mod stored_results;
mod streaks;
mod summary;
mod worker;

pub use dry_run::dry_run;
pub use request::EvalRequest;
pub use shard::Shard;
pub use summary::EvalSummary;

use crate::jobs::{Signals, StopReason};

/// An error means that no attempt began. What ends a run early is in [`EvalSummary::stop_reason`].
pub async fn run(request: EvalRequest, signals: &Signals) -> anyhow::Result<EvalSummary> {
    tokio::select! {
        started = start::start(request) => Ok(schedule::run(started?, signals).await),
        signal = signals.wait() => {
            Ok(EvalSummary { stop_reason: Some(StopReason::Signal(signal)), ..EvalSummary::default() })
        }
    }
}
