//! The time limits that `--rerun timeout` has raised, as far as results show them.

use super::{AttemptResult, Run};
use crate::types::{FinishReason, counted};

impl Run {
    /// The higher time limits under which results that count were made, as in `600 s for 3 attempts`.
    pub fn raised_time_limits(&self) -> Option<String> {
        let record = self.record.as_ref()?;
        let (was, results) = (record.time_limit()?, || self.attempts().filter_map(|(_, it)| it.result()));
        let in_words = |limit: &Option<f64>| {
            // A result of release 0.1.0 names no limit either, but was neither rerun nor let run longer.
            let ran_on = |it: &AttemptResult| {
                it.elapsed_time_seconds > was && it.finish_reason != Some(FinishReason::Timeout)
            };
            let is_certain = |it: &AttemptResult| limit.is_some() || it.rerun.is_some() || ran_on(it);
            let count = results().filter(|it| it.time_limit_seconds == *limit && is_certain(it)).count();
            let limit = limit.map_or("no limit".into(), |seconds| format!("{seconds} s"));
            (count > 0).then(|| format!("{limit} for {}", counted(count, "attempt")))
        };
        let raised: Vec<String> = record.raised_time_limits.iter().filter_map(in_words).collect();
        (!raised.is_empty()).then(|| raised.join(" and "))
    }
}
