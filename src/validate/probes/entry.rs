//! Enters the path at each later page as a new visitor, and plays the rest. The work before it must be missed.

use futures::FutureExt;

use super::baseline::Baseline;
use super::constraints::{StepRole, bare};
use crate::validate::finding::{Check, Findings, step_name};
use crate::validate::trial::{Trial, together};

pub async fn check(
    baseline: &Baseline<'_>,
    roles: &[(usize, StepRole)],
    findings: &mut Findings,
) -> anyhow::Result<()> {
    // Up to there, skipping pages skips only links, which any visitor may do.
    let Some(&(first, _)) = roles.iter().find(|(_, role)| *role == StepRole::Remembered) else {
        return Ok(());
    };
    let replay = &baseline.replay;
    let entries = replay
        .actions
        .iter()
        .map(|(step, _)| *step)
        .filter(|&step| step >= first && baseline.navigates(step));
    let jobs = entries.filter_map(|step| {
        let url = bare(&replay.page_after(step)?.url)?;
        let mut trial = Trial { entry: Some(url.clone()), ..Trial::without(1..=step) };
        // What was read later is a fruit of the work.
        let before_work = replay.readings.iter().filter(|(number, _)| *number < first);
        trial.plan.known = before_work.flat_map(|(_, values)| values.clone()).collect();
        let enter = async move {
            Ok(baseline
                .vary(&trial)
                .await?
                .filter(|varied| baseline.reaches_truth(varied))
                .map(|_| (step, url)))
        };
        Some(enter.boxed())
    });
    if let Some((step, url)) = together(jobs.collect()).await?.into_iter().flatten().next() {
        let message = format!(
            "a new visitor who opens this page and goes on from {} reaches the truth without {} ({}). A page must \
             not fall back on sample data, or let in a visitor who has skipped a step",
            step_name(step + 1),
            step_name(first),
            baseline.step(first).action.wording(&replay.values)
        );
        findings.error(Check::Shortcut, &baseline.site.name(url.as_str()), message);
    }
    Ok(())
}
