//! Varies a replay that reaches the truth, to find what a site fails to check and how hard its task really is.
//!
//! The solution's author has no say in what is tried: all follows from the `baseline`. Its `choices` are left out
//! and altered as `constraints`, and its path is entered late (`entry`) and cut short (`detours`), which gives the
//! `difficulty`. Those make up the report on its `work`. The truth must hold under other `conditions` and other `readings`.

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
mod work;

pub use baseline::Baseline;
pub use difficulty::Difficulty;
pub use giveaway::check_prompt;
pub use work::WorkReport;

use super::finding::Findings;

pub async fn check_date_and_chance(baseline: &Baseline<'_>, findings: &mut Findings) -> anyhow::Result<()> {
    conditions::check(baseline, conditions::date_and_chance(baseline), findings).await
}

/// Whether the data allows one answer only. Each seed has data of its own.
pub async fn check_data(baseline: &Baseline<'_>, findings: &mut Findings) -> anyhow::Result<()> {
    conditions::check(baseline, readings::other_readings(baseline), findings).await
}
