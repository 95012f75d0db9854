//! Drives one attempt: resets an episode, lets the agent play it, and stores how it ended.

use std::sync::Arc;
use std::time::Duration;

use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use super::start::EvalContext;
use super::state::AttemptState;
use crate::env::{
    AttemptRecorder, EpisodeOptions, Journal, JournalEntry, retry_after_crash, within_time_limit,
};
use crate::jobs::{StopReason, Stopper};
use crate::scoring::is_plainly_solved;
use crate::store::AttemptResult;
use crate::types::{Fault, Task};

pub struct Worker {
    pub context: Arc<EvalContext>,
    pub task: Task,
    pub recorder: AttemptRecorder,
    pub stopper: Stopper,
}

impl Worker {
    /// `None` if it was cancelled. An error must stop the run.
    pub async fn run(&self) -> anyhow::Result<Option<AttemptState>> {
        match retry_after_crash(|crash| self.try_once(crash)).await {
            Ok(None) => Ok(None),
            Ok(Some(result)) => {
                result.site.iter().for_each(|version| self.context.sites.note_result(&self.task, version));
                Ok(Some(AttemptState::completed(&self.task, &self.recorder.store_result(result)?)))
            }
            Err(Fault::Infrastructure { cause, message }) => {
                Ok(Some(AttemptState::failed(&self.recorder.store_error(cause, message)?)))
            }
            Err(Fault::Fatal(error)) => Err(error),
            Err(limit @ Fault::Limit { .. }) => Err(anyhow::anyhow!("{limit}, outside any episode")),
        }
    }

    async fn try_once(&self, after: Option<Fault>) -> Result<Option<AttemptResult>, Fault> {
        if let Some(crash) = after {
            tracing::warn!("{}: {crash}; the attempt restarts", self.task.id);
        }
        let is_void = CancellationToken::new();
        let keeps_trace = self.context.config.agent.save_trace;
        let journal = self.recorder.begin_try(keeps_trace, self.listener(is_void.clone()))?;
        let played =
            self.recorder.traced(&journal, self.stopper.unless_cancelled(self.play(&journal))).await?;
        played.filter(|_| !is_void.is_cancelled()).transpose()
    }

    /// It cancels `is_void` if another model has replied, whose answer must not be stored even if it comes at once.
    fn listener(&self, is_void: CancellationToken) -> impl Fn(JournalEntry<'_>) + Send + Sync + 'static {
        let (context, stopper) = (Arc::clone(&self.context), self.stopper.clone());
        move |entry| {
            let noted = match entry {
                JournalEntry::Billed(usage) => context.spending.bill(usage),
                JournalEntry::Named { section, name } => {
                    context.output.note_reply_model(section, name).inspect_err(|_| is_void.cancel())
                }
                JournalEntry::Event(event) => {
                    return context.listener.iter().for_each(|listener| listener(event));
                }
            };
            if let Err(error) = noted {
                stopper.stop(StopReason::Fatal(error));
            }
        }
    }

    async fn play(&self, journal: &Journal) -> Result<AttemptResult, Fault> {
        let EvalContext { agent, env, config, sites, output, .. } = &*self.context;
        let site = block_in_place(|| sites.version(&self.task))?;
        let options = EpisodeOptions {
            max_steps: config.max_steps_for(&self.task),
            seed: config.seed_for(journal.attempt_number()),
            clock: config.browser.clock,
            start_time: output.start_time,
            own_browser: agent.drives_own_browser(),
            journal: journal.clone(),
            ..EpisodeOptions::default()
        };
        let mut episode = env.reset(&self.task, options).await?;
        let _artifacts = self.recorder.keep_artifacts(&episode);
        let time_limit = config.agent.task_timeout_seconds.map(Duration::from_secs_f64);
        let ended = within_time_limit(journal, time_limit, agent.play(&mut episode)).await;
        let result = episode.finish(ended).await?;
        if !is_plainly_solved(&self.task, &result) {
            episode.check_for_wall(&result).await?;
        }
        let (solution_hash, time_limit_seconds) =
            (agent.solution_hash(&self.task.id), config.agent.task_timeout_seconds);
        Ok(AttemptResult { site, solution_hash, time_limit_seconds, ..result })
    }
}
