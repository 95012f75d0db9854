//! `agent.task_timeout_seconds`, which counts only the agent's own time.

use std::time::Duration;

use super::Journal;
use crate::types::{Ending, Fault, FinishReason};

/// How the agent ended, unless the journal's stopwatch reached the limit first.
pub async fn within_time_limit(
    journal: &Journal,
    limit: Option<Duration>,
    agent: impl Future<Output = Result<Ending, Fault>>,
) -> Result<Ending, Fault> {
    let Some(limit) = limit else { return agent.await };
    tokio::select! {
        biased;
        () = journal.stopwatch().reaches(limit) => {}
        ended = agent => {
            // A late reply is charged as it arrives, and may end the attempt before the next reading.
            if journal.stopwatch().charged() < limit {
                return ended;
            }
        }
    }
    Ok(Ending::cut_short(FinishReason::Timeout))
}
