//! Whether the work is needed, and how much of it there is.

use std::collections::{BTreeMap, BTreeSet};

use futures::FutureExt;

use super::baseline::Baseline;
use super::choices::{Choice, choices};
use super::constraints::{self, Constraint};
use super::difficulty::{self, Difficulty};
use super::{detours, entry, giveaway, pictures};
use crate::validate::finding::Findings;

/// On a seeded task, a value may happen to be a field's default on one seed, so other seeds must confirm what is
/// found about steps and ratings.
pub struct WorkReport {
    /// Only the steps that have findings.
    by_step: BTreeMap<usize, Findings>,
    /// They need no confirming: sample data may give away just the instance that it was copied from.
    giveaways: Findings,
    ratings: Findings,
    difficulty: Difficulty,
    /// The steps that have acted on no seed so far.
    untried: BTreeSet<usize>,
}

impl WorkReport {
    pub async fn of(baseline: &Baseline<'_>) -> anyhow::Result<Self> {
        let choices = choices(baseline);
        let (constraints, by_step) = constraints::check(baseline, &choices, |_| true).boxed().await?;
        let mut giveaways = Findings::default();
        let (entered, rated) = futures::join!(
            entry::check(baseline, &constraints, &mut giveaways).boxed(),
            rate(baseline, &choices, &constraints).boxed()
        );
        entered?;
        let (difficulty, ratings) = rated?;
        if baseline.codes.is_empty() {
            giveaway::check_name_in_prompt(baseline, &mut giveaways);
            giveaway::check_start_page(baseline, &choices, &mut giveaways);
        }
        // Without a check, the ground truth was looked for in the row's prompt.
        if let (Some(_), Ok(answer)) = (&baseline.site.task.code.check, &baseline.replay.answer) {
            giveaway::check_prompt(&baseline.replay.prompt, answer, &mut giveaways);
        }
        Ok(Self { by_step, giveaways, ratings, difficulty, untried: baseline.idle_steps() })
    }

    /// Whether no other seed could change it.
    pub fn is_final(&self) -> bool {
        self.by_step.is_empty() && self.ratings.is_empty() && self.untried.is_empty()
    }

    /// Drops what another seed does not show too, and adds what it shows of the steps that first act there.
    pub async fn confirm_on(&mut self, other: &Baseline<'_>) -> anyhow::Result<()> {
        let (choices, idle) = (choices(other), other.idle_steps());
        // A step that acts on some seeds only is judged on those.
        let in_question: BTreeSet<_> =
            self.by_step.keys().chain(&self.untried).copied().filter(|step| !idle.contains(step)).collect();
        // Only all the constraints together tell which steps are detours.
        let rates = !self.ratings.is_empty();
        let is_wanted = |step| rates || in_question.contains(&step);
        let (constraints, mut by_step) = constraints::check(other, &choices, is_wanted).boxed().await?;
        if rates {
            self.ratings.keep_those_like(&rate(other, &choices, &constraints).boxed().await?.1);
        }
        for step in in_question {
            let (known, again) =
                (self.by_step.entry(step).or_default(), by_step.remove(&step).unwrap_or_default());
            known.keep_those_like(&again);
            if self.untried.remove(&step) {
                known.append(again);
            }
        }
        self.by_step.retain(|_, found| !found.is_empty());
        Ok(())
    }

    pub fn add_to(self, findings: &mut Findings) -> Difficulty {
        self.by_step
            .into_values()
            .chain([self.giveaways, self.ratings])
            .for_each(|found| findings.append(found));
        self.difficulty
    }
}

/// The counts, and the ratings that do not fit them.
async fn rate(
    baseline: &Baseline<'_>,
    choices: &[Choice],
    constraints: &[Constraint],
) -> anyhow::Result<(Difficulty, Findings)> {
    let path = detours::shorten(baseline, choices, constraints).await?;
    let mut findings = Findings::default();
    pictures::check(baseline, &mut findings);
    Ok((difficulty::measure(baseline, &path, &mut findings), findings))
}
