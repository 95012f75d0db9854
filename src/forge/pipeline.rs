//! One candidate's way through Plan, Generate, Refine and Validate.

use futures::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::assemble::{Noise, assemble, with_dismissals};
use super::blind_play::{BlindPlay, blind_play};
use super::builder::Builder;
use super::candidate::{Candidate, CandidateError};
use super::draft::Draft;
use super::folder::CandidateOutcome;
use super::inspect::{CandidateSite, LastChecks, RULING_SEEDS};
use super::plan::plan;
use super::review::review;
use crate::config::redact;

/// How often a site goes back to its builder.
const REPAIRS: u32 = 3;

#[derive(Serialize, Deserialize)]
enum Ruling {
    Passed {
        proven: bool,
        /// `None` in a folder of a release that played no task.
        blind_play: Option<BlindPlay>,
    },
    Failed(Vec<String>),
}

/// Brings the candidate to an outcome, and records it. The error is never a rejection.
pub async fn run(candidate: &Candidate) -> Result<CandidateOutcome, CandidateError> {
    let outcome = match Box::pin(make(candidate)).await {
        Ok(proven) => CandidateOutcome::Accepted { proven },
        Err(CandidateError::Rejected(reason)) => {
            let reason = redact(&reason).into_owned();
            keep_aside(candidate, &reason)?;
            CandidateOutcome::Rejected { reason }
        }
        Err(error) => return Err(error),
    };
    candidate.update(|record| record.outcome = Some(outcome.clone()))?;
    Ok(outcome)
}

fn draft_of(candidate: &Candidate) -> Draft {
    Draft(candidate.forge.folder.work_dir(&candidate.id).join("draft"))
}

/// Gives whether the accepted task is proven.
async fn make(candidate: &Candidate) -> Result<bool, CandidateError> {
    candidate.begin("plan");
    let blueprint = candidate.memo.once("blueprint", plan(candidate)).await?;

    candidate.begin("generate");
    let mut work = CandidateSite {
        candidate,
        blueprint: &blueprint,
        draft: draft_of(candidate),
        noise: Noise::DelaysOnly,
        last_checks: &LastChecks::default(),
    };
    let mut builder = Builder::build(&work).await?;

    candidate.begin("refine");
    work.noise = Noise::All;
    let mut round = 0;
    let (proven, blind_play) = loop {
        match candidate.memo.once(&format!("ruling-{round}"), rule(&work, round)).await? {
            Ruling::Passed { proven, blind_play } => break (proven, blind_play),
            Ruling::Failed(problems) if round == REPAIRS => {
                return Err(CandidateError::Rejected(format!(
                    "after {REPAIRS} repairs: {}",
                    problems.join("; ")
                )));
            }
            Ruling::Failed(problems) => {
                candidate.begin("repair");
                builder.repair(&work, &problems).await?;
            }
        }
        round += 1;
    };

    let mut task = work.task();
    task.metadata.insert("proven".into(), proven.into());
    task.metadata.extend(blind_play.map(|played| ("blind_play".into(), json!(played))));
    let site = work.stage()?.join(candidate.id.as_str());
    let solution = with_dismissals(&work.draft.solution().unwrap_or_default(), &candidate.id);
    candidate.forge.folder.accept(&task, &site, &solution, &work.current_blueprint())?;
    Ok(proven)
}

async fn rule(work: &CandidateSite<'_>, round: u32) -> Result<Ruling, CandidateError> {
    // A step of its own, so that a command that resumes the blind play need not validate again.
    let proven = match work.candidate.memo.once(&format!("vetting-{round}"), vet(work, round).boxed()).await?
    {
        Ok(proven) => proven,
        Err(problems) => return Ok(Ruling::Failed(problems)),
    };
    work.candidate.begin("blind play");
    Ok(match blind_play(work, round).boxed().await? {
        Ok(played) => Ruling::Passed { proven, blind_play: Some(played) },
        Err(objections) => Ruling::Failed(objections),
    })
}

/// The checks and the review. It gives whether the task is proven, or else what they found.
async fn vet(work: &CandidateSite<'_>, round: u32) -> Result<Result<bool, Vec<String>>, CandidateError> {
    let inspection = work.inspect(RULING_SEEDS).boxed().await?;
    let proven = inspection.proven;
    let objections = match inspection.passed() {
        Ok((solution, replay)) => {
            work.candidate.begin("validate");
            review(work, round, &solution, &replay).boxed().await?
        }
        Err(problems) => return Ok(Err(problems)),
    };
    Ok(if objections.is_empty() { Ok(proven) } else { Err(objections) })
}

fn keep_aside(candidate: &Candidate, reason: &str) -> anyhow::Result<()> {
    let folder = &candidate.forge.folder;
    let draft = draft_of(candidate);
    let served = folder.served_dir(&candidate.id);
    if !draft.files().is_empty() {
        assemble(&draft, &candidate.id, Noise::All, &served)?;
    }
    let parts = [
        (served.join(candidate.id.as_str()), "site"),
        (draft.solution_file(), "solution.json"),
        (candidate.memo.file("blueprint"), "blueprint.json"),
    ];
    folder.reject(&candidate.id, reason, &parts)
}
