//! Exports that carry a verdict, which is the one that the tables count.

use std::path::Path;

use super::Report;
use super::scored::ScoredRun;
use crate::store::{self, JudgedAttempt, SftOptions, SftSummary};
use crate::types::some_of;

impl Report<'_> {
    /// Gives the number of trajectories. Runs share their ids, so the report must be of one.
    pub fn export_atif(&self, out: &Path) -> anyhow::Result<usize> {
        let mut written = 0;
        for run in &self.runs {
            let attempts = completed(run);
            store::export_atif(run.run, &attempts, out)?;
            written += attempts.len();
        }
        Ok(written)
    }

    pub fn export_sft(&self, options: SftOptions, out: &Path) -> anyhow::Result<SftSummary> {
        let attempts = Vec::from_iter(self.runs.iter().flat_map(completed));
        store::export_sft(self.runs.iter().map(|run| run.run.root.as_path()), &attempts, options, out)
    }
}

/// Warns of the others.
fn completed<'a>(run: &'a ScoredRun<'_>) -> Vec<JudgedAttempt<'a>> {
    let (mut completed, mut unfinished) = (Vec::new(), Vec::new());
    for each in run.attempts() {
        match each.result() {
            Some(result) => completed.push(JudgedAttempt {
                run_name: &run.name,
                task: each.task,
                attempt: each.attempt,
                result,
                status: each.judged.status,
                verdict: each.judged.verdict.as_ref(),
            }),
            None => unfinished.push(each.task.id.clone()),
        }
    }
    if !unfinished.is_empty() {
        tracing::warn!("left out for want of a result: {}", some_of(&unfinished));
    }
    completed
}
