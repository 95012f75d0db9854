//! One attempt, from its claim to its stored outcome.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use tokio::sync::mpsc::UnboundedSender;
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use super::start::Rig;
use super::summary::Standing;
use crate::agent::{Attempt, Journal, Outside, Progress, Stop};
use crate::browser::SiteScope;
use crate::store::{AttemptError, AttemptResult, Claim, RELEASE, SiteVersion, Stats, TraceWriter};
use crate::types::{Brief, Ending, ErrorCause, FinishReason, Task, without_login};

/// How often an attempt begins again at once when the browser failed it.
const BROWSER_RESTARTS: u32 = 1;

pub struct Worker {
    pub rig: Arc<Rig>,
    pub task: Task,
    pub number: u32,
    pub claim: Claim,
    /// How often the attempt has broken so far, over all invocations.
    pub failures: u32,
    pub cancel: CancellationToken,
    /// For a fault that must stop the run while the attempt is under way.
    pub faults: UnboundedSender<anyhow::Error>,
}

/// Brings an outside agent's files into the run when it is dropped, and so also after a signal.
struct Artifacts<'a>(&'a Claim, PathBuf);

impl Drop for Artifacts<'_> {
    fn drop(&mut self) {
        block_in_place(|| self.0.take_artifacts(&self.1));
    }
}

impl Worker {
    /// `None` if it was cancelled. An error must stop the run.
    pub async fn run(mut self) -> anyhow::Result<Option<Standing>> {
        let mut restarts_left = BROWSER_RESTARTS;
        loop {
            let mut site = None;
            let (journal, played) = self.try_once(&mut site).await?;
            let ending = match played.map(|played| played.map_err(|stop| stop.in_light_of(&journal.tally())))
            {
                None => return Ok(None),
                Some(Ok(ending)) => ending,
                Some(Err(Stop::Fatal(message))) => bail!(message),
                Some(Err(Stop::Limit { reason, message })) => {
                    tracing::info!("{}: {message}", self.task.id);
                    Ending::cut_short(reason)
                }
                Some(Err(Stop::Broken { cause, message })) => {
                    self.failures = self.failures.saturating_add(1);
                    if cause != ErrorCause::Browser || restarts_left == 0 {
                        return self.store_error(cause, message, &journal).map(Some);
                    }
                    tracing::warn!("{}: {message}; the attempt begins again", self.task.id);
                    restarts_left -= 1;
                    continue;
                }
            };
            site.iter().for_each(|version| self.rig.sites.note_result(&self.task, version));
            let result = AttemptResult { site, ..self.result(ending, &journal) };
            self.join_the_run()?;
            block_in_place(|| self.claim.write_result(&result))?;
            return Ok(Some(Standing::finished(&result)));
        }
    }

    /// With its first result or error, this command's selection becomes part of the run.
    fn join_the_run(&self) -> anyhow::Result<()> {
        self.rig.output.update_totals(|totals| totals.produced_nothing = false)
    }

    /// `site` is set to the version of the site that was played.
    async fn try_once(
        &mut self,
        site: &mut Option<SiteVersion>,
    ) -> anyhow::Result<(Journal, Option<Result<Ending, Stop>>)> {
        block_in_place(|| self.claim.clear())?;
        let keeps_trace = self.rig.config.agent.save_trace;
        let trace = if keeps_trace { self.claim.start_trace()? } else { TraceWriter::disabled() };
        let is_void = CancellationToken::new();
        let journal = Journal::new(self.number, trace.clone(), self.listener(is_void.clone()));
        let played = tokio::select! {
            played = self.cancel.run_until_cancelled(self.play(journal.clone(), site)) => played,
            () = trace.failed() => None,
        };
        trace.finish().await?;
        Ok((journal, played.filter(|_| !is_void.is_cancelled())))
    }

    /// It cancels `is_void` if another model has replied, whose answer must not be stored even if it comes at once.
    fn listener(&self, is_void: CancellationToken) -> impl Fn(Progress<'_>) + Send + Sync + 'static {
        let (rig, faults, cancel) = (Arc::clone(&self.rig), self.faults.clone(), self.cancel.clone());
        move |progress| {
            let heard = match progress {
                Progress::Billed(usage) => rig.spending.bill(usage),
                Progress::Named { section, name } => {
                    rig.output.note_reply_model(section, name).inspect_err(|_| is_void.cancel())
                }
                Progress::Event(event) => return rig.listener.iter().for_each(|listener| listener(event)),
            };
            if let Err(fault) = heard {
                let _ = faults.send(fault);
                cancel.cancel();
            }
        }
    }

    async fn play(&self, journal: Journal, site: &mut Option<SiteVersion>) -> Result<Ending, Stop> {
        let scope;
        (scope, *site) = block_in_place(|| self.rig.sites.open(&self.task))?;
        let mut attempt = self.begin(scope, journal.clone()).await?;
        let _artifacts =
            attempt.outside.as_ref().map(|outside| Artifacts(&self.claim, outside.artifact_dir.clone()));
        let ending = self.within_time_limit(&mut attempt).await;
        journal.note_losses(attempt.session.lost_resources());
        ending
    }

    async fn within_time_limit(&self, attempt: &mut Attempt) -> Result<Ending, Stop> {
        let Some(limit) = self.rig.config.agent.task_timeout_seconds.map(Duration::from_secs_f64) else {
            return self.rig.agent.attempt(attempt).await;
        };
        let stopwatch = attempt.journal.stopwatch().clone();
        tokio::select! {
            biased;
            () = stopwatch.reaches(limit) => {}
            ending = self.rig.agent.attempt(attempt) => {
                // A late reply is charged as it arrives, and may end the attempt before the next reading.
                if stopwatch.charged() < limit {
                    return ending;
                }
            }
        }
        self.rig.agent.wind_up(attempt).await?;
        Ok(Ending::cut_short(FinishReason::Timeout))
    }

    /// The attempt, with its browser on the start page.
    async fn begin(&self, scope: SiteScope, journal: Journal) -> Result<Attempt, Stop> {
        let (Rig { agent, chromium, config, .. }, start_url) = (&*self.rig, scope.start.clone());
        let (mut session, outside) = if agent.drives_own_browser() {
            let (session, browser) = chromium.open_shared(scope, &config.image).await?;
            let artifact_dir = browser.scratch_dir().join("artifacts");
            (session, Some(Outside { browser, artifact_dir, start_url: start_url.clone() }))
        } else {
            (chromium.open(scope, &config.image).await?, None)
        };
        session.start(&start_url).await?;
        let (id, prompt) = (self.task.id.clone(), self.task.prompt.clone());
        let mut attempt =
            Attempt::new(Brief { id, prompt, start_url: without_login(&start_url) }, session, journal);
        attempt.outside = outside;
        Ok(attempt)
    }

    fn result(&self, ending: Ending, journal: &Journal) -> AttemptResult {
        let tally = journal.tally();
        let usage = tally.usage();
        AttemptResult {
            task_prompt: self.task.prompt.clone(),
            ground_truth: self.task.ground_truth.clone().unwrap_or_default(),
            success: ending.success,
            answer: ending.answer,
            llm_turns: tally.turns,
            max_steps: self.rig.config.agent.max_steps,
            elapsed_time_seconds: journal.elapsed().as_millis() as f64 / 1000.0,
            stats: Stats {
                total_steps: tally.turns,
                total_actions: tally.actions,
                token_usage: usage.into(),
            },
            steps: tally.steps,
            judge_correct: None,
            judge_reason: None,
            task_id: Some(self.task.id.clone()),
            attempt: Some(self.number),
            finish_reason: Some(ending.reason),
            usage: Some(usage),
            usage_by_role: tally.by_role,
            restarts: self.failures,
            call_retries: tally.call_retries,
            webforge_version: Some(RELEASE.into()),
            lost_resources: tally.lost_resources,
            site: None,
            solution_hash: self.rig.agent.solution_hash(&self.task.id),
        }
    }

    fn store_error(&self, cause: ErrorCause, message: String, journal: &Journal) -> anyhow::Result<Standing> {
        let error = AttemptError {
            task_id: self.task.id.clone(),
            attempt: self.number,
            cause,
            message,
            failures: self.failures,
            usage: journal.tally().usage(),
        };
        self.join_the_run()?;
        block_in_place(|| self.claim.write_error(&error))?;
        Ok(Standing::broken(&error))
    }
}
