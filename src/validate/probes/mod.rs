//! Varies a replay that reaches the truth, to find what a site fails to check and how hard its task really is.
//!
//! The solution's author has no say in what is tried: all follows from the `baseline`. Its `choices` are left out
//! and altered as `constraints`, and its path is entered late (`entry`) and cut short (`detours`), which gives the
//! `difficulty`. The truth must hold under other `conditions` and other `readings`.

mod baseline;
mod choices;
mod conditions;
mod constraints;
mod control;
mod detours;
mod difficulty;
mod entry;
mod giveaway;
mod other_text;
mod pictures;
mod readings;
mod shown;

use futures::FutureExt;
use futures::future::BoxFuture;

pub use baseline::Baseline;
pub use difficulty::Difficulty;
pub use giveaway::check_prompt;

use super::finding::Findings;

/// Whether the work is needed, and how much of it there is. On a seeded task, one seed may show a fault by luck.
pub fn check_work<'a>(
    baseline: &'a Baseline<'_>,
    findings: &'a mut Findings,
) -> BoxFuture<'a, anyhow::Result<Difficulty>> {
    async move {
        let choices = choices::choices(baseline);
        let constraints = constraints::check(baseline, &choices, findings).await?;
        let (entered, path) = futures::join!(
            entry::check(baseline, &constraints, findings),
            detours::shorten(baseline, &choices, &constraints)
        );
        entered?;
        if baseline.codes.is_empty() {
            giveaway::check_name_in_prompt(baseline, findings);
            giveaway::check_start_page(baseline, &choices, findings);
        }
        // Without a check, the ground truth was looked for in the row's prompt.
        if let (Some(_), Ok(answer)) = (&baseline.site.task.code.check, &baseline.replay.answer) {
            check_prompt(&baseline.replay.prompt, answer, findings);
        }
        pictures::check(baseline, findings);
        Ok(difficulty::measure(baseline, &path?, findings))
    }
    .boxed()
}

pub async fn check_date_and_chance(baseline: &Baseline<'_>, findings: &mut Findings) -> anyhow::Result<()> {
    conditions::check(baseline, conditions::date_and_chance(baseline), findings).await
}

/// Whether the data allows one answer only. Each seed has data of its own.
pub async fn check_data(baseline: &Baseline<'_>, findings: &mut Findings) -> anyhow::Result<()> {
    conditions::check(baseline, readings::other_readings(baseline), findings).await
}
