//! Proves a seeded task seed by seed: the solution passes, while doing nothing and another seed's answer fail.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::str::FromStr;

use futures::FutureExt;
use serde::Serialize;

use super::finding::{Check, Findings, SOLUTION};
use super::idle;
use super::outcome::miss;
use super::probes::{self, Baseline, Difficulty};
use super::site::ServedSite;
use super::trial::{Trial, together};
use crate::env::Episode;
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

/// `first` is the first seed's. Gives the findings of each later one in `by_seed`.
pub async fn prove_rest(
    first: &Baseline<'_>,
    seeds: Seeds,
    by_seed: &mut Vec<(u64, Findings)>,
    findings: &mut Findings,
) -> anyhow::Result<SeedTally> {
    let own = answer_of(first);
    let proved = together(seeds.all().skip(1).map(|seed| prove_one(first, seed).boxed()).collect()).await?;
    let (mut answers, mut unlike) = (vec![own.to_owned()], None);
    for (seed, (answer, found)) in seeds.all().skip(1).zip(proved) {
        unlike = unlike.or(answer.as_ref().filter(|answer| differ(answer, own)).map(|_| seed));
        answers.extend(answer);
        by_seed.push((seed, found));
    }
    let tally = SeedTally { solved: answers.len(), answers: BTreeSet::from_iter(&answers).len() };
    if own.is_empty() {
        return Ok(tally);
    }
    // The first seed has yet to meet another's answer. Seeds beyond the range only lend theirs.
    let mut alike = answers.len() as u64;
    let beyond = seeds.last + 1..seeds.first + ENOUGH_SEEDS;
    for seed in unlike.into_iter().chain(beyond) {
        let Ok((lender, _)) = baseline_on(first, seed).await? else { continue };
        if differ(answer_of(&lender), own) {
            if let Ok((_, mut episode)) = baseline_on(first, seeds.first).await? {
                let mut found = Findings::default();
                refuse(&mut episode, &lender, &mut found).await;
                by_seed.insert(0, (seeds.first, found));
            }
            return Ok(tally);
        }
        alike += 1;
    }
    if alike >= ENOUGH_SEEDS {
        findings.warning(
            Check::Seed,
            "setup",
            format!("all {alike} seeds have the answer \"{own}\", so it can be learnt by heart"),
        );
    }
    Ok(tally)
}

/// All that can be tried on the later seeds without a solution that works.
pub async fn idle_on_rest(site: &ServedSite<'_>, seeds: Seeds) -> anyhow::Result<Vec<(u64, Findings)>> {
    let idle = async |seed| {
        let mut findings = Findings::default();
        idle::check(&site.with_seed(seed), &mut findings).await?;
        Ok((seed, findings))
    };
    together(seeds.all().skip(1).map(|seed| idle(seed).boxed()).collect()).await
}

/// Keeps only the findings that the next seeds show too.
pub async fn check_work(first: &Baseline<'_>, findings: &mut Findings) -> anyhow::Result<Difficulty> {
    let mut suspected = Findings::default();
    let difficulty = probes::check_work(first, &mut suspected).await?;
    for seed in first.site.seed + 1..first.site.seed + ENOUGH_SEEDS {
        if suspected.is_empty() {
            break;
        }
        if let Ok((next, _)) = baseline_on(first, seed).await? {
            let mut again = Findings::default();
            probes::check_work(&next, &mut again).await?;
            suspected.confirm(&again);
        }
    }
    findings.append(suspected);
    Ok(difficulty)
}

/// Gives the answer, if the solution passes.
async fn prove_one(first: &Baseline<'_>, seed: u64) -> anyhow::Result<(Option<String>, Findings)> {
    let mut findings = Findings::default();
    if !idle::check(&first.site.with_seed(seed), &mut findings).await? {
        return Ok((None, findings));
    }
    let (baseline, mut episode) = match baseline_on(first, seed).await? {
        Ok(played) => played,
        Err((place, message)) => {
            findings.error(Check::Replay, &place, message);
            return Ok((None, findings));
        }
    };
    first.site.report_faults(&mut episode, &mut findings);
    if differ(answer_of(&baseline), answer_of(first)) {
        refuse(&mut episode, first, &mut findings).await;
    }
    drop(episode);
    probes::check_data(&baseline, &mut findings).await?;
    Ok((Some(answer_of(&baseline).into()), findings))
}

/// The inner error says where and how the solution fails on that seed.
async fn baseline_on<'a>(
    first: &Baseline<'a>,
    seed: u64,
) -> anyhow::Result<Result<(Baseline<'a>, Episode), (String, String)>> {
    let site: ServedSite<'a> = first.site.with_seed(seed);
    Ok(match Trial::in_full().play(&site, first.solution, first.clock).await? {
        Err(cause) => Err((SOLUTION.into(), format!("the replay failed twice: {cause}"))),
        Ok((replay, episode)) => match miss(site.task, &replay) {
            Some(missed) => Err(missed),
            None => Ok((Baseline::new(&site, first.solution, first.codes, (replay, first.clock)), episode)),
        },
    })
}

/// Asks the check of an episode in which the work is done about the answer of another seed.
async fn refuse(episode: &mut Episode, other: &Baseline<'_>, findings: &mut Findings) {
    let answer = answer_of(other);
    let finished = episode.finish(Ok(Ending::answered(answer, true))).await;
    if finished.is_ok_and(|result| result.check.is_some_and(|check| check.correct)) {
        let message = format!(
            "it passes \"{answer}\", the answer of seed {}. Work the answer out from the seed, or leave `answer` out \
             of the solution if the task needs none",
            other.site.seed
        );
        findings.error(Check::Seed, "check", message);
    }
}

fn answer_of<'a>(baseline: &'a Baseline<'_>) -> &'a str {
    baseline.replay.answer.as_deref().unwrap_or_default()
}

fn differ(one: &str, other: &str) -> bool {
    !one.trim().eq_ignore_ascii_case(other.trim())
}
