//! Drives one episode: resets it, lets the agent play within its time limit, and finishes it.

use std::time::Duration;

use tokio::task::block_in_place;

use super::sites::SiteVersions;
use crate::agent::Agent;
use crate::config::Config;
use crate::env::{AttemptRecorder, Env, EpisodeOptions, Journal, Observation, within_time_limit};
use crate::scoring::is_plainly_solved;
use crate::store::AttemptResult;
use crate::types::{Fault, Task};

pub struct AttemptDriver {
    pub config: Config,
    pub env: Env,
    pub(super) sites: SiteVersions,
    /// That of the virtual clock.
    pub(super) start_time: Option<jiff::Timestamp>,
}

pub struct AttemptPlan<'a> {
    pub task: &'a Task,
    pub seed: u64,
    pub journal: &'a Journal,
    /// It keeps the files that the agent leaves.
    pub recorder: Option<&'a AttemptRecorder>,
    pub wants_last_page: bool,
}

impl AttemptDriver {
    /// Gives the result to store, and the last page if that is wanted.
    pub async fn play(
        &self,
        agent: &dyn Agent,
        AttemptPlan { task, seed, journal, recorder, wants_last_page }: AttemptPlan<'_>,
    ) -> Result<(AttemptResult, Option<Observation>), Fault> {
        let Self { config, env, sites, start_time } = self;
        let site = block_in_place(|| sites.version(task))?;
        let options = EpisodeOptions {
            max_steps: config.max_steps_for(task),
            seed,
            clock: config.browser.clock,
            start_time: *start_time,
            own_browser: config.agent.drives_own_browser(),
            journal: journal.clone(),
            ..EpisodeOptions::default()
        };
        let mut episode = env.reset(task, options).await?;
        let _artifacts = recorder.and_then(|recorder| recorder.keep_artifacts(&episode));
        let time_limit_seconds = config.agent.task_timeout_seconds;
        let time_limit = time_limit_seconds.map(Duration::from_secs_f64);
        let ended = within_time_limit(journal, time_limit, agent.play(&mut episode)).await;
        let (result, last_page) = episode.finish_with_page(ended, wants_last_page).await?;
        if !is_plainly_solved(task, &result) {
            episode.check_for_wall(&result).await?;
        }
        site.iter().for_each(|version| sites.note_result(task, version));
        let solution_hash = agent.solution_hash(&task.id);
        Ok((AttemptResult { site, solution_hash, time_limit_seconds, ..result }, last_page))
    }
}
