//! A candidate's site in the browser: one page to look at, or the whole of `validate`.

use std::path::PathBuf;

use serde_json::Value;

use super::Forge;
use super::assemble::{Noise, assemble, with_dismissals};
use super::blueprint::Blueprint;
use super::candidate::{Candidate, CandidateError};
use super::draft::Draft;
use crate::agent::Replay;
use crate::dataset::Solution;
use crate::env::{Clock, EpisodeOptions, Observation, PageFault, Screenshot};
use crate::types::{Action, Dimension, Task, shortened};
use crate::validate::{Finding, Severity, Soundness, Validator, blame_page};

const LONGEST_VALUE: usize = 1000;

/// A planned candidate, with what has been built for it.
pub struct CandidateSite<'a> {
    pub candidate: &'a Candidate,
    pub blueprint: &'a Blueprint,
    pub draft: Draft,
    pub noise: Noise,
}

#[derive(Default)]
pub struct Inspection {
    /// Any of these bars the task: a blemish too, since the builder is at hand to fix it.
    pub problems: Vec<String>,
    pub proven: bool,
    pub replay: Option<(Solution, Replay)>,
}

/// What a replay read and computed, a line each.
pub fn values_of(replay: &Replay) -> Vec<String> {
    let line = |(name, value): (&String, &Value)| shortened(&format!("{name} = {value}"), LONGEST_VALUE);
    replay.values.iter().map(line).collect()
}

impl CandidateSite<'_> {
    pub fn task(&self) -> Task {
        let task = self.blueprint.to_task(&self.candidate.id, &self.candidate.forge.order);
        Task { prompt: self.draft.prompt().unwrap_or(task.prompt), ..task }
    }

    fn screenshot(&self) -> Screenshot {
        if self.candidate.forge.config.image.use_image { Screenshot::Plain } else { Screenshot::None }
    }

    /// Assembles the site, and gives the folder that holds its folder.
    pub fn stage(&self) -> anyhow::Result<PathBuf> {
        let website_dir = self.candidate.forge.folder.served_dir(&self.candidate.id);
        tokio::task::block_in_place(|| assemble(&self.draft, &self.candidate.id, self.noise, &website_dir))?;
        Ok(website_dir)
    }

    /// The whole of a page, as a first-time visitor finds it. The inner error is the page's fault.
    pub async fn view(
        &self,
        page: &str,
    ) -> Result<Result<(Observation, Vec<PageFault>), String>, CandidateError> {
        let task = Task { url: format!("/{}/{page}", self.candidate.id), ..self.task() };
        let Ok(env) = self.candidate.forge.env.serving(&task, &self.stage()?).await else {
            return Ok(Err(format!("the site has no page {page:?}")));
        };
        let look = || async {
            let options =
                EpisodeOptions { whole_page: true, clock: Clock::Virtual, ..EpisodeOptions::default() };
            let mut episode = env.reset(&task, options).await?;
            Ok((episode.observe(self.screenshot()).await?, episode.take_page_faults()))
        };
        Ok(blame_page(look).await?)
    }

    pub async fn inspect(&self) -> Result<Inspection, CandidateError> {
        let Forge { env, config, .. } = &*self.candidate.forge;
        let Some(solution) = self.draft.solution() else {
            let problems = vec!["there is no solution yet: give one to try_solution".into()];
            return Ok(Inspection { problems, ..Inspection::default() });
        };
        let solution = Solution::parse(&with_dismissals(&solution, &self.candidate.id));
        let validator = Validator { env, screenshot: self.screenshot(), seeds: Default::default() };
        let validation = validator.check(&self.task(), &self.stage()?, solution.clone().map(Some)).await?;

        // Only a reviewer who sees the picture can stand in for the replay.
        let picture_may_decide =
            config.image.use_image && self.blueprint.rating(Dimension::VisualComplexity) > 1;
        let bars = |finding: &&Finding| finding.severity != Severity::Note || !picture_may_decide;
        let mut problems: Vec<_> = validation.findings.iter().filter(bars).map(Finding::to_string).collect();
        if let Some(replay) = validation.replay.as_ref().filter(|replay| replay.answer.is_ok()) {
            problems.extend(self.shortfalls(replay));
        }
        let proven = validation.soundness == Soundness::Sound;
        Ok(Inspection { problems, proven, replay: solution.ok().zip(validation.replay) })
    }

    /// Where the replay is easier than the blueprint declares.
    fn shortfalls(&self, replay: &Replay) -> Vec<String> {
        let actions = replay.actions.iter().filter(|(_, action)| !matches!(action, Action::Wait { .. }));
        let counts = [
            (Dimension::JumpDepth, replay.pages().len(), "different URLs"),
            (Dimension::PageInteraction, actions.count(), "actions"),
        ];
        let short =
            counts.into_iter().filter(|&(dimension, count, _)| count < self.blueprint.least(dimension));
        let describe = |(dimension, count, things): (Dimension, usize, &str)| {
            format!(
                "error: {} is {}, which needs at least {} {things}, but the solution has {count}. Make the site \
                 call for them",
                dimension.key(),
                self.blueprint.rating(dimension),
                self.blueprint.least(dimension)
            )
        };
        short.map(describe).collect()
    }
}
