//! Is this task sound? No model takes part. `docs/validate.md` says what is proved, and what cannot be.
//!
//! A [`Validator`] checks the task's `row`, searches its site's `files` for the operation `code` in many
//! `encodings`, `crawl`s the site, runs its own code on an `idle` attempt, and replays its solution as the `proof`.
//! Each adds `finding`s.

mod code;
mod crawl;
mod encodings;
mod files;
mod finding;
mod idle;
mod links;
mod outcome;
mod pieces;
mod proof;
mod row;
mod site;
mod sources;

use std::path::Path;

use serde::Serialize;

pub use finding::{Check, Finding, Severity};
pub use site::blame_page;

use crate::agent::Replay;
use crate::dataset::Solution;
use crate::env::{Env, Screenshot};
use crate::types::{BadInput, Task, TaskId};
use finding::Findings;
use site::ServedSite;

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
}

#[derive(Clone, Copy)]
pub struct Validator<'a> {
    pub env: &'a Env,
    /// What the observations of [`Validation::replay`] carry.
    pub screenshot: Screenshot,
    /// Those on which a seeded task is proved.
    pub seeds: Seeds,
}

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
        let replay = if task.live_url().is_some() {
            findings.note(Check::StartPage, &task.url, "the site is live, so only the row was checked");
            None
        } else {
            match ServedSite::serve(*self, task, website_dir).await {
                Ok(site) => {
                    let replay = check_site(&site, solution, &mut findings).await?;
                    findings.reword(|message| site.tidy(message));
                    replay
                }
                Err(cause) => {
                    findings.error(Check::StartPage, &task.url, cause);
                    None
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
        Ok(Validation { id: task.id.clone(), soundness, findings, replay })
    }
}

async fn check_site(
    site: &ServedSite<'_>,
    solution: Result<Option<Solution>, BadInput>,
    findings: &mut Findings,
) -> anyhow::Result<Option<Replay>> {
    let files = site.folder.as_ref().map(files::served).unwrap_or_default();
    let codes = files::secret_codes(site.task, &files, findings).await;
    let solution = proof::usable(site.task, solution, &codes, findings);
    let mut sightings = Vec::new();
    // Without what `setup` prepares, a site's other pages would show faults that no agent meets.
    if site.folder.is_some() && site.task.code.setup.is_none() {
        let Some(seen) = crawl::crawl(site, &files, &codes, findings).await? else { return Ok(None) };
        sightings = seen;
        sources::check_scripts(&files, findings);
    }
    if !site.task.code.is_empty() && !idle::check(site, findings).await? {
        return Ok(None);
    }
    let replay = match &solution {
        Some(solution) => proof::prove(site, solution, &codes, findings).await?,
        None => None,
    };
    for sighting in sightings {
        sighting.report(site, replay.as_ref(), findings);
    }
    Ok(replay)
}
