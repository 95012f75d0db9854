//! Is this task sound? No model takes part. `docs/validate.md` says what is proved, and what cannot be.
//!
//! A [`Validator`] checks the task's `row`, searches its site's `files` for the operation `code` in many
//! `encodings`, `crawl`s the site, runs its own code on an `idle` attempt, and replays its solution as the `proof`.
//! The `probes` then vary that replay in many a `trial`, and a seeded task is proved on its other `seeds`. Each adds
//! `finding`s.

mod code;
mod crawl;
mod encodings;
mod files;
mod finding;
mod idle;
mod links;
mod outcome;
mod pieces;
mod probes;
mod proof;
mod row;
mod seeds;
mod site;
mod sources;
mod trial;

use std::path::Path;

use serde::Serialize;

pub use finding::{Check, Finding, Severity};
pub use probes::Difficulty;
pub use seeds::{SeedTally, Seeds};
pub use site::{ServedSite, blame_page, file_of};
pub use trial::{Trial, together};

use crate::agent::Replay;
use crate::dataset::Solution;
use crate::env::{Clock, Env, Screenshot};
use crate::types::{BadInput, Task, TaskId};
use code::Code;
use finding::Findings;
use probes::{Baseline, WorkReport};
use proof::Proof;
use seeds::SeededTask;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Soundness {
    Sound,
    /// No error was found, but nothing shows that the task can be solved.
    Unproven,
    Unsound,
}

pub struct Validation {
    pub id: TaskId,
    pub soundness: Soundness,
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// The first replay of the whole solution.
    pub replay: Option<Replay>,
    pub difficulty: Option<Difficulty>,
    /// Only for a seeded task.
    pub seeds: Option<SeedTally>,
}

#[derive(Default)]
struct Measurements {
    replay: Option<Replay>,
    difficulty: Option<Difficulty>,
    seeds: Option<SeedTally>,
}

#[derive(Clone, Copy)]
pub struct Validator<'a> {
    pub env: &'a Env,
    /// What the observations of [`Validation::replay`] carry.
    pub screenshot: Screenshot,
    /// Those on which a seeded task is proved.
    pub seeds: Seeds,
}

impl Validator<'_> {
    /// Runs every check on one task, whose site it serves from `website_dir`. Whatever the task or its pages do
    /// is a finding: the only error is a browser that cannot be had.
    pub async fn check(
        &self,
        task: &Task,
        website_dir: &Path,
        solution: Result<Option<Solution>, BadInput>,
    ) -> anyhow::Result<Validation> {
        let mut findings = Findings::default();
        row::check(task, &mut findings);
        let Measurements { replay, difficulty, seeds } = if task.live_url().is_some() {
            findings.note(Check::StartPage, &task.url, "the site is live, so only the row was checked");
            Measurements::default()
        } else {
            match ServedSite::serve(self.env, task, website_dir).await {
                Ok(mut site) => {
                    site.screenshot = self.screenshot;
                    site.seed = if task.code.is_seeded() { self.seeds.first } else { 0 };
                    let measured = Box::pin(check_site(&site, solution, self.seeds, &mut findings)).await?;
                    findings.reword(|message| site.tidy(message));
                    measured
                }
                Err(cause) => {
                    findings.error(Check::StartPage, &task.url, cause);
                    Measurements::default()
                }
            }
        };
        let findings = findings.into_sorted();
        let has = |severity| findings.iter().any(|finding| finding.severity == severity);
        let soundness = match (has(Severity::Error), has(Severity::Note)) {
            (true, _) => Soundness::Unsound,
            (false, true) => Soundness::Unproven,
            (false, false) => Soundness::Sound,
        };
        Ok(Validation { id: task.id.clone(), soundness, findings, replay, difficulty, seeds })
    }
}

async fn check_site(
    site: &ServedSite<'_>,
    solution: Result<Option<Solution>, BadInput>,
    seeds: Seeds,
    findings: &mut Findings,
) -> anyhow::Result<Measurements> {
    let files = site.folder.as_ref().map(files::served).unwrap_or_default();
    let codes = files::secret_codes(site.task, &files, findings).await;
    let solution = proof::usable(site.task, solution, &codes, findings);
    let mut sightings = Vec::new();
    // With a `setup` and no solution, the task may be one page of a benchmark's many.
    if site.folder.is_some() && (site.task.code.setup.is_none() || solution.is_some()) {
        let Some(seen) = crawl::crawl(site, &files, &codes, findings).await? else {
            return Ok(Measurements::default());
        };
        sightings = seen;
        sources::check_scripts(&files, findings);
    }
    let measured = check_attempts(site, solution.as_ref(), &codes, seeds, findings).await?;
    for sighting in sightings {
        sighting.report(site, measured.replay.as_ref(), findings);
    }
    Ok(measured)
}

async fn check_attempts(
    site: &ServedSite<'_>,
    solution: Option<&Solution>,
    codes: &[Code],
    seeds: Seeds,
    findings: &mut Findings,
) -> anyhow::Result<Measurements> {
    let mut on_first_seed = Findings::default();
    let works = site.task.code.is_empty() || idle::check(site, &mut on_first_seed).await?;
    let Proof { first, second } = match solution.filter(|_| works) {
        Some(solution) => proof::prove(site, solution, codes, &mut on_first_seed).await?,
        None => Proof::default(),
    };
    let baseline =
        solution.zip(second).map(|(solution, second)| Baseline::new(site, solution, codes, second));
    if let Some(baseline) = &baseline {
        probes::check_data(baseline, &mut on_first_seed).await?;
    }
    let clock = baseline.as_ref().map_or(Clock::Virtual, |baseline| baseline.clock);
    let seeded = (works && site.task.code.is_seeded()).then(|| SeededTask::new(site, solution, codes, clock));
    let mut measured = Measurements { replay: first, ..Measurements::default() };
    match &seeded {
        Some(seeded) => {
            let tally = seeded.prove(seeds, baseline.as_ref(), on_first_seed, findings).await?;
            measured.seeds = solution.and(Some(tally));
        }
        None => findings.append(on_first_seed),
    }
    if let Some(baseline) = &baseline {
        let mut report = WorkReport::of(baseline).await?;
        if let Some(seeded) = &seeded {
            seeded.confirm(&mut report).await?;
        }
        measured.difficulty = Some(report.add_to(findings));
        probes::check_date_and_chance(baseline, findings).await?;
    }
    Ok(measured)
}
