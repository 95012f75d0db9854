//! A candidate's site in the browser: one page to look at, or the whole of `validate`.

use std::path::PathBuf;

use futures::FutureExt;
use serde_json::{Value, json};

use super::assemble::{Noise, assemble, with_dismissals};
use super::blueprint::Blueprint;
use super::candidate::{Candidate, CandidateError};
use super::draft::{Draft, START_PAGE};
use super::last_check::LastCheck;
use super::{Forge, seeded, wrong_input};
use crate::agent::Replay;
use crate::dataset::Solution;
use crate::env::{Clock, Env, EpisodeOptions, Observation, PageFault, Screenshot};
use crate::types::{Dimension, Task, shortened};
use crate::validate::{Finding, Seeds, ServedSite, Severity, Soundness, Validator, blame_page};

const LONGEST_VALUE: usize = 1000;
/// More than the builder tries, since it is the rare seed that has a tie.
pub const RULING_SEEDS: Seeds = Seeds { first: 0, last: 19 };

/// A planned candidate, with what has been built for it.
#[derive(Clone)]
pub struct CandidateSite<'a> {
    pub candidate: &'a Candidate,
    /// As it was planned: see [`Self::current_blueprint`].
    pub blueprint: &'a Blueprint,
    pub draft: Draft,
    pub noise: Noise,
    pub last_checks: &'a LastChecks,
}

/// Wrong input has its own, since neither banners nor further seeds make a difference to it.
#[derive(Default)]
pub struct LastChecks {
    validation: LastCheck<Inspection>,
    wrong_input: LastCheck<Vec<String>>,
}

#[derive(Clone, Default)]
pub struct Inspection {
    /// Any of these bars the task: a blemish too, since the builder is at hand to fix it.
    pub problems: Vec<String>,
    pub proven: bool,
    pub replay: Option<(Solution, Replay)>,
}

impl Inspection {
    /// The solution with its replay, or else what bars the task.
    pub fn passed(self) -> Result<(Solution, Replay), Vec<String>> {
        self.replay.filter(|_| self.problems.is_empty()).ok_or(self.problems)
    }
}

/// What a replay read and computed, a line each.
pub fn values_of(replay: &Replay) -> Vec<String> {
    let line = |(name, value): (&String, &Value)| shortened(&format!("{name} = {value}"), LONGEST_VALUE);
    replay.values().iter().map(line).collect()
}

impl CandidateSite<'_> {
    /// With the ratings that the builder has corrected.
    pub fn current_blueprint(&self) -> Blueprint {
        self.draft.rerated_blueprint().unwrap_or_else(|| self.blueprint.clone())
    }

    pub fn task(&self) -> Task {
        let mut task = self.current_blueprint().to_task(&self.candidate.id, &self.candidate.forge.order);
        task.prompt = self.draft.prompt().unwrap_or(task.prompt);
        if let Some(function) = self.draft.instance_function() {
            (task.ground_truth, task.code) = (None, seeded::task_code(&function, self.blueprint));
        }
        task
    }

    /// For a visit that is about the builder's own work, which a banner would hide and slow down.
    pub fn without_banners(&self) -> Self {
        Self { noise: Noise::DelaysOnly, ..self.clone() }
    }

    pub fn screenshot(&self) -> Screenshot {
        if self.candidate.forge.config.image.use_image { Screenshot::Plain } else { Screenshot::None }
    }

    /// Assembles the site, and gives the folder that holds its folder.
    pub fn stage(&self) -> anyhow::Result<PathBuf> {
        let website_dir = self.candidate.forge.folder.served_dir(&self.candidate.id);
        tokio::task::block_in_place(|| assemble(&self.draft, &self.candidate.id, self.noise, &website_dir))?;
        Ok(website_dir)
    }

    /// Assembles and serves a site that is known to have its start page.
    pub async fn serve(&self) -> Result<Env, CandidateError> {
        Ok(self.candidate.forge.env.serving(&self.task(), &self.stage()?).await?)
    }

    /// Assembles and serves the site for visits like `validate`'s. The inner error says why the task has no start page.
    pub async fn site_of<'t>(&self, task: &'t Task) -> anyhow::Result<Result<ServedSite<'t>, String>> {
        Ok(ServedSite::serve(&self.candidate.forge.env, task, &self.stage()?).boxed().await)
    }

    /// The whole of a page, as a first-time visitor finds it. The inner error is the page's fault.
    pub async fn view(
        &self,
        page: &str,
    ) -> Result<Result<(Observation, Vec<PageFault>), String>, CandidateError> {
        let path_of = |page: &str| format!("/{}/{page}", self.candidate.id);
        let absent = |page: &str| Ok(Err(format!("the site has no page {page:?}")));
        let mut task = self.task();
        // A seeded site gets its data on the start page. Any other need not have one yet.
        let first = if task.code.setup.is_some() { START_PAGE } else { page };
        task.url = path_of(first);
        let Ok(site) = self.site_of(&task).await? else { return absent(first) };
        let Some(url) = site.start.join(&path_of(page)).ok().filter(|url| site.file(url).is_some()) else {
            return absent(page);
        };
        let look = || async {
            let options = EpisodeOptions { whole_page: true, clock: Clock::Virtual, ..site.options() };
            let mut episode = site.visit_with(&url, options).boxed().await?;
            Ok((episode.observe(self.screenshot()).await?, episode.take_page_faults()))
        };
        Ok(blame_page(look).await?)
    }

    /// All that can be found without a model. `seeds` matter only to a seeded task.
    pub async fn inspect(&self, seeds: Seeds) -> Result<Inspection, CandidateError> {
        let is_seeded = self.candidate.forge.order.seeded;
        if is_seeded && self.draft.instance_function().is_none() {
            let problems = vec!["there is no instance function yet: give one to write_instance".into()];
            return Ok(Inspection { problems, ..Inspection::default() });
        }
        let Some(solution) = self.draft.solution() else {
            let problems = vec!["there is no solution yet: give one to try_solution".into()];
            return Ok(Inspection { problems, ..Inspection::default() });
        };
        let LastChecks { validation, wrong_input } = self.last_checks;
        let work = json!([self.task(), solution, self.draft.site_digest()?]).to_string();
        let subject = format!("{:?} {:?} {work}", self.noise, is_seeded.then_some(seeds));
        let check = self.validate(&solution, seeds).boxed();
        let mut inspection = validation.unless_known(subject, |it| &it.problems, check).await?;
        if let Some((solution, replay)) = &inspection.replay
            && replay.answer.is_ok()
        {
            let quiet = self.without_banners();
            let check = wrong_input::faults(&quiet, solution).boxed();
            inspection.problems.extend(wrong_input.unless_known(work, Vec::as_slice, check).await?);
        }
        Ok(inspection)
    }

    async fn validate(&self, solution: &str, seeds: Seeds) -> Result<Inspection, CandidateError> {
        let Forge { env, config, .. } = &*self.candidate.forge;
        let solution = Solution::parse(&with_dismissals(solution, &self.candidate.id));
        let validator = Validator { env, screenshot: self.screenshot(), seeds };
        let validation = validator.check(&self.task(), &self.stage()?, solution.clone().map(Some)).await?;

        // Only a reviewer who sees the picture can stand in for the replay.
        let picture_may_decide =
            config.image.use_image && self.current_blueprint().rating(Dimension::VisualComplexity) > 1;
        let bars = |finding: &&Finding| finding.severity != Severity::Note || !picture_may_decide;
        let problems = validation.findings.iter().filter(bars).map(Finding::to_string).collect();
        let proven = validation.soundness == Soundness::Sound;
        Ok(Inspection { problems, proven, replay: solution.ok().zip(validation.replay) })
    }
}
