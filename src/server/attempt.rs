//! One served episode from its reset to its reward. It runs by itself, so it ends rightly whatever its client does.

use std::sync::{Arc, Weak};

use futures::future::OptionFuture;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, watch};
use tokio::task::block_in_place;

use super::lobby::{Lobby, ResetRequest, ServerRefusal};
use super::preload::Preload;
use crate::env::{AttemptRecorder, Journal, Observation, retry_after_crash};
use crate::eval::AttemptPlan;
use crate::remote::{ClientView, EpisodeHandle, RemotePlayer};
use crate::scoring::{Evidence, NoScore, verdict_by_rules};
use crate::store::{AttemptResult, ScratchAttempt, TraceWriter};
use crate::types::{ErrorCause, Fault, FinishReason, Task, ToolCall, Verdict};

/// One of `pipeline.max_workers`. A reset over an open episode takes over its place, which no other can then get.
pub type EpisodePlace = Arc<OwnedSemaphorePermit>;

/// Dropping it while the episode is open ends that as an error.
pub struct ServedEpisode {
    /// Its index among the tasks.
    pub task: usize,
    handle: EpisodeHandle,
    place: Weak<OwnedSemaphorePermit>,
    progress: watch::Receiver<EpisodeProgress>,
}

#[derive(Default)]
struct EpisodeProgress {
    seed: u64,
    /// Set once the episode is stored, and its place is free.
    end: Option<Result<EpisodeEnd, ServerRefusal>>,
}

#[derive(Clone)]
pub struct EpisodeEnd {
    pub reason: FinishReason,
    /// These two only for a trainer.
    pub reward: Option<Reward>,
    pub last_page: Option<Observation>,
}

#[derive(Clone, Copy)]
pub struct Reward {
    pub value: f64,
    pub correct: bool,
}

impl ServedEpisode {
    pub fn begin(
        lobby: &Arc<Lobby>,
        task: usize,
        request: ResetRequest,
        place: EpisodePlace,
        previous: Option<Arc<Self>>,
    ) -> Self {
        let (player, handle) = RemotePlayer::new(&lobby.driver.config, Arc::clone(&lobby.tools));
        let (report, progress) = watch::channel(EpisodeProgress::default());
        let episode = Self { task, handle, place: Arc::downgrade(&place), progress };
        let own_lobby = Arc::clone(lobby);
        lobby.episodes.spawn(async move {
            let lobby = &*own_lobby;
            if let Some(previous) = previous {
                previous.handle.abandon().await;
                let _ = previous.end().await;
            }
            let run = async {
                let attempt = block_in_place(|| ServedAttempt::new(lobby, task, request))?;
                report.send_modify(|progress| progress.seed = attempt.seed);
                attempt.run(player, place).await
            };
            let end = Box::pin(run).await.unwrap_or_else(|error| {
                lobby.fail(error);
                Err(ServerRefusal::Failed("The server cannot go on, and stops. Its log says why.".into()))
            });
            report.send_modify(|progress| progress.end = Some(end));
        });
        episode
    }

    /// The first page, once it has loaded.
    pub async fn first_view(&self) -> Result<ClientView, ServerRefusal> {
        let view = self.handle.look().await;
        // Even the time limit can end it so soon, which its next call is told.
        if view.ending.is_some() { self.end().await.map(|_| view) } else { Ok(view) }
    }

    /// A view with an ending comes only once the episode is stored.
    pub async fn call(&self, call: ToolCall) -> ClientView {
        let view = self.handle.call(call).await;
        if view.ending.is_some() {
            let _ = self.end().await;
        }
        view
    }

    /// As dropping it, and waits until its place is free.
    pub async fn leave(self: Arc<Self>) {
        let mut progress = self.progress.clone();
        drop(self);
        let _ = progress.wait_for(|it| it.end.is_some()).await;
    }

    pub async fn end(&self) -> Result<EpisodeEnd, ServerRefusal> {
        let mut progress = self.progress.clone();
        let end = progress.wait_for(|it| it.end.is_some()).await.ok().and_then(|it| it.end.clone());
        end.unwrap_or_else(|| {
            Err(ServerRefusal::Failed("The episode was lost. The server's log says why.".into()))
        })
    }

    pub fn seed(&self) -> u64 {
        self.progress.borrow().seed
    }

    pub fn is_open(&self) -> bool {
        self.progress.borrow().end.is_none()
    }

    pub fn place(&self) -> Option<EpisodePlace> {
        self.is_open().then(|| self.place.upgrade())?
    }
}

struct ServedAttempt<'a> {
    lobby: &'a Lobby,
    task: &'a Task,
    number: u32,
    seed: u64,
    is_rewarded: bool,
    /// `None` where nothing is stored.
    recorder: Option<AttemptRecorder>,
    /// In its place, where a judge may be asked.
    scratch: Option<ScratchAttempt>,
    /// For its first try.
    preload: Mutex<Option<Preload>>,
}

type Played = (AttemptResult, Option<Observation>);

impl<'a> ServedAttempt<'a> {
    fn new(lobby: &'a Lobby, task: usize, request: ResetRequest) -> anyhow::Result<Self> {
        let ResetRequest { seed, is_rewarded, preload, .. } = request;
        let (number, claim) = lobby.number_attempt(task)?;
        let (task, seed) = (&lobby.tasks[task], seed.unwrap_or_else(|| lobby.driver.config.seed_for(number)));
        let recorder = (lobby.output.clone().zip(claim))
            .map(|(output, claim)| AttemptRecorder::new(output, claim, task.id.clone(), number, 0));
        let may_be_judged = is_rewarded && lobby.judge.is_some() && task.code.check.is_none();
        let scratch = (recorder.is_none() && may_be_judged).then(ScratchAttempt::new).transpose()?;
        Ok(Self { lobby, task, number, seed, is_rewarded, recorder, scratch, preload: Mutex::new(preload) })
    }

    /// The outer error must stop the server.
    async fn run(
        &self,
        player: RemotePlayer,
        place: EpisodePlace,
    ) -> anyhow::Result<Result<EpisodeEnd, ServerRefusal>> {
        let played = retry_after_crash(|crash| self.try_once(&player, crash)).await;
        // That wakes a client which waits for a page that never came.
        drop((player, place));
        let (result, last_page) = match played {
            Ok(played) => played,
            Err(Fault::Infrastructure { cause, message }) => {
                return self.store_error(cause, message).map(Err);
            }
            Err(fault) => return Err(fault.into()),
        };
        let result = match &self.recorder {
            Some(recorder) => recorder.store_result(result)?,
            None => result,
        };
        self.lobby.counts.lock().completed += 1;
        let reason = result.finish_reason.unwrap_or(FinishReason::Terminated);
        tracing::info!("{} (attempt {}): {}", self.task.id, self.number, reason.as_str());
        if !self.is_rewarded {
            return Ok(Ok(EpisodeEnd { reason, reward: None, last_page: None }));
        }
        let why_not = match self.lobby.stopping.run_until_cancelled(self.reward(result)).await {
            Some(Ok(reward)) => return Ok(Ok(EpisodeEnd { reason, reward: Some(reward), last_page })),
            Some(Err(NoScore::Fatal(error))) => return Err(error),
            Some(Err(NoScore::NeedsModel)) => {
                "no rule is certain of this answer, and no judge_llm is configured"
            }
            Some(Err(gap)) => {
                // A judge's words may quote the ground truth.
                tracing::warn!("{} (attempt {}): {gap}", self.task.id, self.number);
                "the judge gave no verdict. The server's log says why"
            }
            None => "the server was stopped",
        };
        Ok(Err(ServerRefusal::Failed(format!("The episode is over, but has no reward: {why_not}."))))
    }

    async fn try_once(&self, player: &RemotePlayer, after: Option<Fault>) -> Result<Played, Fault> {
        if let Some(crash) = after.filter(|_| player.has_begun()) {
            return Err(crash);
        }
        let stopped =
            || Err(Fault::infrastructure(ErrorCause::Client, "the server stopped before the episode's end"));
        let Some(recorder) = &self.recorder else {
            let trace =
                self.scratch.as_ref().map_or(Ok(TraceWriter::disabled()), ScratchAttempt::start_trace)?;
            let played = self.play(player, &Journal::outside_a_run(trace.clone())).await;
            trace.finish().await?;
            return played.unwrap_or_else(stopped);
        };
        let journal = recorder.begin_try(self.lobby.driver.config.agent.save_trace, |_| {})?;
        recorder.traced(&journal, self.play(player, &journal)).await?.unwrap_or_else(stopped)
    }

    /// `None` if the server stops first.
    async fn play(&self, player: &RemotePlayer, journal: &Journal) -> Option<Result<Played, Fault>> {
        let Self { lobby, task, seed, is_rewarded, .. } = *self;
        let preload = self.preload.lock().take();
        let preloaded = OptionFuture::from(preload.map(Preload::episode)).await.flatten();
        let plan =
            AttemptPlan { task, seed, journal, recorder: None, wants_last_page: is_rewarded, preloaded };
        lobby.stopping.run_until_cancelled(Box::pin(lobby.driver.play(player, plan))).await
    }

    fn store_error(&self, cause: ErrorCause, message: String) -> anyhow::Result<ServerRefusal> {
        tracing::warn!("{} (attempt {}): {message}", self.task.id, self.number);
        self.lobby.counts.lock().errors += 1;
        // The message of any other may quote the task's own code.
        let detail = if cause == ErrorCause::Client {
            format!(": {message}")
        } else {
            ". The server's log says why".into()
        };
        self.recorder.as_ref().map(|recorder| recorder.store_error(cause, message)).transpose()?;
        let cause = cause.as_str();
        Ok(ServerRefusal::Failed(format!("The episode ended in a {cause} error, and is not scored{detail}.")))
    }

    /// A judge's verdict is stored, so that `judge` does not pay for it again.
    async fn reward(&self, result: AttemptResult) -> Result<Reward, NoScore> {
        let of_check = result.reward;
        let reward_of =
            |verdict: &Verdict| Reward { value: verdict.reward(of_check), correct: verdict.correct };
        if let Some(certain) = verdict_by_rules(self.task, &result) {
            return Ok(reward_of(&certain));
        }
        let mut attempt = match (&self.lobby.output, &self.scratch) {
            (Some(output), _) => block_in_place(|| output.attempt(&self.task.id, self.number)),
            (None, Some(scratch)) => scratch.with_result(result),
            (None, None) => return Err(NoScore::NeedsModel),
        };
        let evidence =
            Evidence::of(&attempt).ok_or_else(|| NoScore::Failed("its result cannot be read".into()))?;
        self.lobby.judge.iter().for_each(|judge| judge.retry());
        let verdict = self.lobby.scorer().score(self.task, evidence).await?;
        let reward = reward_of(&verdict);
        if self.recorder.is_some() {
            block_in_place(|| attempt.record_verdict(verdict)).map_err(NoScore::Fatal)?;
        }
        Ok(reward)
    }
}
