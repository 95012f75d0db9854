//! Proves a seeded task seed by seed: the solution passes, while doing nothing and another seed's answer fail.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::{Range, RangeInclusive};
use std::str::FromStr;

use futures::FutureExt;
use parking_lot::Mutex;
use serde::Serialize;

use super::code::Code;
use super::finding::{Check, Findings, SOLUTION};
use super::idle;
use super::outcome::miss;
use super::probes::{self, Baseline, WorkReport};
use super::site::ServedSite;
use super::trial::{Trial, together};
use crate::agent::Replay;
use crate::dataset::Solution;
use crate::env::{Clock, Episode};
use crate::scoring::is_same_answer;
use crate::types::Ending;

const MOST_SEEDS: u64 = 10_000;
/// What so many seeds in a row show is no luck.
const ENOUGH_SEEDS: u64 = 5;

/// Both ends are included.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seeds {
    pub first: u64,
    pub last: u64,
}

impl Default for Seeds {
    fn default() -> Self {
        Self { first: 0, last: 4 }
    }
}

impl Seeds {
    pub fn all(self) -> RangeInclusive<u64> {
        self.first..=self.last
    }
}

impl fmt::Display for Seeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.first, self.last)
    }
}

impl FromStr for Seeds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        let seed = |text: &str| text.trim().parse::<u32>().map(u64::from);
        match (seed(first), seed(last.trim_start_matches('='))) {
            (Ok(first), Ok(last)) if first > last => {
                Err(format!("write the smaller seed first: {last}..{first}"))
            }
            (Ok(first), Ok(last)) if last - first >= MOST_SEEDS => {
                Err(format!("at most {MOST_SEEDS} seeds can be proved at once"))
            }
            (Ok(first), Ok(last)) => Ok(Self { first, last }),
            _ => {
                Err(format!("write it as 0..199, with seeds from 0 to {}. Both ends are included", u32::MAX))
            }
        }
    }
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct SeedTally {
    /// On how many seeds the solution passed.
    pub solved: usize,
    /// How many different answers it gave there.
    pub answers: usize,
}

pub struct SeededTask<'a> {
    /// On the first seed.
    site: &'a ServedSite<'a>,
    solution: Option<&'a Solution>,
    codes: &'a [Code],
    clock: Clock,
    /// The replays that passed on the [next seeds](Self::next_seeds). Those of all seeds might not fit in memory.
    passed: Mutex<BTreeMap<u64, Replay>>,
}

/// An answer that is right on its seed.
#[derive(Clone)]
struct SeedAnswer {
    seed: u64,
    text: String,
}

impl SeedAnswer {
    fn of(baseline: &Baseline<'_>) -> Self {
        let text = baseline.replay.answer.as_deref().unwrap_or_default();
        Self { seed: baseline.site.seed, text: text.trim().into() }
    }

    fn is_unlike(&self, other: &Self) -> bool {
        !is_same_answer(&self.text, &other.text)
    }
}

impl<'a> SeededTask<'a> {
    pub fn new(
        site: &'a ServedSite<'a>,
        solution: Option<&'a Solution>,
        codes: &'a [Code],
        clock: Clock,
    ) -> Self {
        Self { site, solution, codes, clock, passed: Mutex::default() }
    }

    /// The first seed has been proved as any task is: `first` is its replay, and `on_first` what was found.
    pub async fn prove(
        &self,
        seeds: Seeds,
        first: Option<&Baseline<'_>>,
        mut on_first: Findings,
        findings: &mut Findings,
    ) -> anyhow::Result<SeedTally> {
        let own = first.map(SeedAnswer::of);
        let rest = seeds.all().skip(1).map(|seed| self.prove_seed(seed, own.as_ref()).boxed());
        let (answers, found): (Vec<_>, Vec<_>) = together(rest.collect()).await?.into_iter().unzip();
        let mut answers: Vec<_> = own.iter().cloned().chain(answers.into_iter().flatten()).collect();
        let different = BTreeSet::from_iter(answers.iter().map(|answer| &answer.text)).len();
        let tally = SeedTally { solved: answers.len(), answers: different };

        if let Some(own) = own.filter(|own| !own.text.is_empty()) {
            // The first seed has yet to meet another's answer. Seeds beyond the range only lend theirs.
            for seed in self.next_seeds().filter(|seed| *seed > seeds.last) {
                if !answers.iter().any(|answer| answer.is_unlike(&own)) {
                    answers.extend(self.baseline(seed).await?.as_ref().map(SeedAnswer::of));
                }
            }
            if let Some(foreign) = answers.iter().find(|answer| answer.is_unlike(&own)) {
                // Its first episode is not kept for this: after so long, a check might refuse any answer.
                if let Ok((_, episode)) = self.play(own.seed).await? {
                    check_refusal(episode, foreign, &mut on_first).await;
                }
            } else if answers.len() as u64 >= ENOUGH_SEEDS {
                let message = format!(
                    "all {} seeds have the answer \"{}\", so it can be learnt by heart",
                    answers.len(),
                    own.text
                );
                findings.warning(Check::Seed, "setup", message);
            }
        }
        findings.append(Findings::of_seeds(seeds.all().zip([on_first].into_iter().chain(found)).collect()));
        Ok(tally)
    }

    /// Holds the report on the first seed against the next few.
    pub async fn confirm(&self, report: &mut WorkReport) -> anyhow::Result<()> {
        for seed in self.next_seeds() {
            if !report.is_final()
                && let Some(next) = self.baseline(seed).await?
            {
                report.confirm_on(&next).await?;
            }
        }
        Ok(())
    }

    /// Those that back the first seed up, whether or not they are among the seeds to prove.
    fn next_seeds(&self) -> Range<u64> {
        self.site.seed + 1..self.site.seed + ENOUGH_SEEDS
    }

    /// `None` if the solution fails on that seed. One on which it has passed is not played again.
    async fn baseline(&self, seed: u64) -> anyhow::Result<Option<Baseline<'a>>> {
        let known = self.passed.lock().get(&seed).cloned();
        Ok(match self.solution.zip(known) {
            Some((solution, replay)) => {
                Some(Baseline::new(&self.site.with_seed(seed), solution, self.codes, (replay, self.clock)))
            }
            None => self.play(seed).await?.ok().map(|(baseline, _)| baseline),
        })
    }

    /// Gives the answer, if the solution passes.
    async fn prove_seed(
        &self,
        seed: u64,
        foreign: Option<&SeedAnswer>,
    ) -> anyhow::Result<(Option<SeedAnswer>, Findings)> {
        let mut findings = Findings::default();
        if !idle::check(&self.site.with_seed(seed), &mut findings).await? {
            return Ok((None, findings));
        }
        let (baseline, mut episode) = match self.play(seed).await? {
            Ok(played) => played,
            Err(failure) => {
                findings.append(failure);
                return Ok((None, findings));
            }
        };
        self.site.report_faults(&mut episode, &mut findings);
        let own = SeedAnswer::of(&baseline);
        if let Some(foreign) = foreign.filter(|foreign| foreign.is_unlike(&own)) {
            check_refusal(episode, foreign, &mut findings).await;
        }
        probes::check_data(&baseline, &mut findings).await?;
        Ok((Some(own), findings))
    }

    /// The inner error says how the solution fails on that seed, if there is one.
    async fn play(&self, seed: u64) -> anyhow::Result<Result<(Baseline<'a>, Episode), Findings>> {
        let (site, mut failure) = (self.site.with_seed(seed), Findings::default());
        let Some(solution) = self.solution else { return Ok(Err(failure)) };
        let (place, message) = match Trial::in_full().play(&site, solution, self.clock).await? {
            Err(cause) => (SOLUTION.into(), format!("the replay failed twice: {cause}")),
            Ok((replay, episode)) => match miss(site.task, &replay) {
                Some(missed) => missed,
                None => {
                    if self.next_seeds().contains(&seed) {
                        self.passed.lock().insert(seed, replay.clone());
                    }
                    return Ok(Ok((
                        Baseline::new(&site, solution, self.codes, (replay, self.clock)),
                        episode,
                    )));
                }
            },
        };
        failure.error(Check::Replay, &place, message);
        Ok(Err(failure))
    }
}

/// Asks the check of an episode in which the work is done about the answer of another seed.
async fn check_refusal(mut episode: Episode, foreign: &SeedAnswer, findings: &mut Findings) {
    let finished = episode.finish(Ok(Ending::answered(&foreign.text, true))).await;
    if finished.is_ok_and(|result| result.check.is_some_and(|check| check.correct)) {
        let message = format!(
            "it passes \"{}\", the answer of seed {}. Work the answer out from the seed, or leave `answer` out of \
             the solution if the task needs none",
            foreign.text, foreign.seed
        );
        findings.error(Check::Seed, "check", message);
    }
}
