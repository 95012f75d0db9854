//! One attempt of a run: its tries, its spending, and storing how it ended.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::AttemptPlan;
use super::start::EvalContext;
use super::state::AttemptState;
use crate::env::{AttemptRecorder, Journal, JournalEntry, retry_after_crash};
use crate::jobs::{StopReason, Stopper};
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
        let keeps_trace = self.context.driver.config.agent.save_trace;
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
        let EvalContext { agent, driver, .. } = &*self.context;
        let plan = AttemptPlan {
            task: &self.task,
            seed: driver.config.seed_for(journal.attempt_number()),
            journal,
            recorder: Some(&self.recorder),
            wants_last_page: false,
        };
        Ok(driver.play(&**agent, plan).await?.0)
    }
}
