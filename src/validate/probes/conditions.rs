//! Replays on another day, and with the best and the worst of luck. The truth must stay the same.

use futures::FutureExt;
use jiff::{SignedDuration, Timestamp};

use super::baseline::Baseline;
use crate::agent::ReplayError;
use crate::env::RandomPin;
use crate::validate::finding::{Check, Findings};
use crate::validate::outcome::miss;
use crate::validate::trial::{Trial, together};

/// Another year, month, day of the month and day of the week.
const DAYS_ON: i64 = 400;

/// A trial that must reach the truth.
pub struct Condition {
    pub check: Check,
    pub trial: Trial,
    /// What the finding says before and after the way in which the replay failed.
    pub circumstance: String,
    pub remedy: &'static str,
    /// Where the fault lies, if not where the replay failed.
    pub place: Option<String>,
}

pub fn date_and_chance(baseline: &Baseline<'_>) -> Vec<Condition> {
    let task = baseline.site.task;
    // A server, and a saved sign-in, keep to the real date.
    let can_travel = task.code.server.is_none() && task.storage_state.is_none();
    let later = Timestamp::now().checked_add(SignedDuration::from_hours(24 * DAYS_ON)).ok();
    let date = can_travel.then(|| Condition {
        check: Check::Date,
        trial: Trial { start_time: later, ..Trial::default() },
        circumstance: format!("the task depends on the date: {DAYS_ON} days on"),
        remedy: "Give the site a fixed date, or the row a start_time",
        place: None,
    });
    let chance = [(RandomPin::Low, "low"), (RandomPin::High, "high")].map(|(pin, end)| Condition {
        check: Check::Chance,
        trial: Trial { random_pin: Some(pin), ..Trial::default() },
        circumstance: format!("the task depends on chance: when random numbers fall {end}"),
        remedy: "Let nothing on the way to the answer be random",
        place: None,
    });
    date.into_iter().chain(chance.into_iter().filter(|_| !task.is_stochastic())).collect()
}

/// Reports the first failure of each kind.
pub async fn check(
    baseline: &Baseline<'_>,
    conditions: Vec<Condition>,
    findings: &mut Findings,
) -> anyhow::Result<()> {
    let replays = together(conditions.iter().map(|it| baseline.vary(&it.trial).boxed()).collect()).await?;
    let mut reported = Vec::new();
    for (Condition { check, circumstance, remedy, place, .. }, replay) in conditions.into_iter().zip(replays)
    {
        // A pop-up that luck brings on every page costs turns, and changes no answer.
        let replay = replay
            .filter(|it| check != Check::Chance || !matches!(it.answer, Err(ReplayError::OutOfSteps { .. })));
        if let Some((step, failure)) = replay.and_then(|it| miss(baseline.site.task, &it))
            && !reported.contains(&check)
        {
            let failure = failure.trim_end_matches('.');
            findings.error(check, &place.unwrap_or(step), format!("{circumstance}, {failure}. {remedy}"));
            reported.push(check);
        }
    }
    Ok(())
}
