//! What all clients share, and the answer to a `reset`: which task it gets, and whether there is room.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::attempt::ServedEpisode;
use super::preload::{MOST_PRELOADS, Preload};
use crate::eval::AttemptDriver;
use crate::remote::RemoteTools;
use crate::scoring::{JudgeModel, NoScore, Scorer};
use crate::store::{AttemptClaim, RunWriter};
use crate::types::{MethodChoice, Task, TaskId, counted, shortened, some_of};

pub struct Lobby {
    pub driver: AttemptDriver,
    /// Never empty.
    pub tasks: Vec<Task>,
    pub tools: Arc<RemoteTools>,
    /// `None` where nothing is stored.
    pub output: Option<Arc<RunWriter>>,
    pub judge: Option<JudgeModel>,
    pub stopping: CancellationToken,
    pub episodes: TaskTracker,
    pub counts: Mutex<ServedCounts>,
    pub preload_room: Arc<Semaphore>,
    places: Arc<Semaphore>,
    /// The indexes of the tasks for which a trainer can be given a reward, in order.
    rewarded: Vec<usize>,
    /// For each task, how often it was asked for. The next to be dealt is the first of those with the fewest.
    dealt: Mutex<Vec<u32>>,
    /// For each task, the number of its latest attempt.
    numbers: Mutex<Vec<u32>>,
    fatal: Mutex<Option<anyhow::Error>>,
}

#[derive(Clone, Copy, Default)]
pub struct ServedCounts {
    pub completed: usize,
    pub errors: usize,
}

pub struct ResetRequest {
    /// Its index among the tasks. `None` leaves the choice to the lobby.
    pub task: Option<usize>,
    pub seed: Option<u64>,
    /// The client is a trainer, which is told its reward.
    pub is_rewarded: bool,
    pub preload: Option<Preload>,
}

/// Why a client gets no episode or no reward, in words for it.
#[derive(Debug, Clone, thiserror::Error)]
pub enum ServerRefusal {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Full(String),
    #[error("{0}")]
    Failed(String),
}

impl Lobby {
    pub fn new(
        driver: AttemptDriver,
        tasks: Vec<Task>,
        output: Option<Arc<RunWriter>>,
        judge: Option<JudgeModel>,
    ) -> Self {
        let begun = |task: &Task| output.as_ref().map_or(0, |output| output.attempts_begun(&task.id));
        let begun: Vec<u32> = block_in_place(|| tasks.iter().map(begun).collect());
        let can_reward = |&task: &usize| scorer(judge.as_ref()).check(&tasks[task]).is_ok();
        Self {
            rewarded: (0..tasks.len()).filter(can_reward).collect(),
            tools: Arc::new(RemoteTools::new(&driver.config)),
            places: Arc::new(Semaphore::new(driver.config.pipeline.max_workers)),
            preload_room: Arc::new(Semaphore::new(driver.config.pipeline.max_workers * MOST_PRELOADS)),
            dealt: Mutex::new(begun.clone()),
            numbers: Mutex::new(begun),
            stopping: CancellationToken::new(),
            episodes: TaskTracker::new(),
            counts: Mutex::default(),
            fatal: Mutex::default(),
            driver,
            tasks,
            output,
            judge,
        }
    }

    pub fn scorer(&self) -> Scorer<'_> {
        scorer(self.judge.as_ref())
    }

    pub fn task_ids(&self) -> Vec<TaskId> {
        self.tasks.iter().map(|task| task.id.clone()).collect()
    }

    pub fn warn_of_unrewarded_tasks(&self) {
        let unrewarded = (0..self.tasks.len()).filter(|&task| !self.can_reward(task));
        let ids = Vec::from_iter(unrewarded.map(|task| self.tasks[task].id.clone()));
        if !ids.is_empty() {
            tracing::warn!(
                "OpenEnv clients get none of these tasks, whose reward needs a judge_llm or a ground truth: {}",
                some_of(&ids)
            );
        }
    }

    /// The index of the task with this id.
    pub fn find(&self, id: &str) -> Result<usize, ServerRefusal> {
        self.tasks.iter().position(|task| task.id.as_str() == id).ok_or_else(|| {
            let (id, ids) = (shortened(id, 100), some_of(&self.task_ids()));
            ServerRefusal::Invalid(format!(
                "There is no task {id:?}. Leave task_id out, or give one of {ids}."
            ))
        })
    }

    /// The task that an agent would get now if it named none.
    pub fn next_task(&self) -> usize {
        self.in_turn(&self.dealt.lock(), false)
    }

    /// A trainer is dealt only tasks that can be rewarded, or it would fail at random, perhaps hours in.
    fn in_turn(&self, dealt: &[u32], is_rewarded: bool) -> usize {
        let choices = (0..dealt.len()).filter(|&task| !is_rewarded || self.can_reward(task));
        choices.min_by_key(|&task| dealt[task]).unwrap_or_default()
    }

    fn can_reward(&self, task: usize) -> bool {
        self.rewarded.binary_search(&task).is_ok()
    }

    /// Begins an episode in place of the client's `previous` one, which is wrong if it is still open. A reset that is
    /// refused leaves that one as it is.
    pub fn reset(
        self: &Arc<Self>,
        request: ResetRequest,
        previous: Option<Arc<ServedEpisode>>,
    ) -> Result<Arc<ServedEpisode>, ServerRefusal> {
        let place = match previous.as_deref().and_then(ServedEpisode::place) {
            Some(place) => place,
            None => Arc::new(Arc::clone(&self.places).try_acquire_owned().map_err(|_| self.full())?),
        };
        let task = self.deal(&request)?;
        if self.stopping.is_cancelled() {
            return Err(ServerRefusal::Failed("The server is stopping.".into()));
        }
        Ok(Arc::new(ServedEpisode::begin(self, task, request, place, previous)))
    }

    fn full(&self) -> ServerRefusal {
        let pipeline = &self.driver.config.pipeline;
        ServerRefusal::Full(format!(
            "The server is full: pipeline.max_workers allows {} at a time. Call reset again when one has ended, or \
             start the server with more --workers. An episode whose client is silent for {} s ends by itself.",
            counted(pipeline.max_workers, "episode"),
            pipeline.idle_timeout_seconds
        ))
    }

    /// The task of a trainer's seed, so that the same reset gives the same episode.
    pub fn task_of_seed(&self, seed: u64) -> Option<usize> {
        Some(self.rewarded[seed.checked_rem(self.rewarded.len() as u64)? as usize])
    }

    fn deal(&self, request: &ResetRequest) -> Result<usize, ServerRefusal> {
        let mut dealt = self.dealt.lock();
        let task = request.task.unwrap_or_else(|| self.in_turn(&dealt, request.is_rewarded));
        if request.is_rewarded {
            self.check_reward(&self.tasks[task])?;
        }
        dealt[task] = dealt[task].saturating_add(1);
        Ok(task)
    }

    fn check_reward(&self, task: &Task) -> Result<(), ServerRefusal> {
        let need = match self.scorer().check(task) {
            Ok(()) => return Ok(()),
            Err(NoScore::NeedsModel) => "needs a judge model, and none is configured. Set judge_llm",
            Err(_) => "needs a ground truth or a check, and its row has neither. Add one",
        };
        let id = task.id.as_str();
        Err(ServerRefusal::Invalid(format!("The reward of task {id:?} {need}, or serve other tasks.")))
    }

    /// The number of a new attempt at the task, and the right to store it if there is a run.
    pub fn number_attempt(&self, task: usize) -> anyhow::Result<(u32, Option<AttemptClaim>)> {
        // Held throughout, since a file lock does not keep this process's own threads apart.
        let last = &mut self.numbers.lock()[task];
        let claimed = self.output.as_ref().map(|output| output.claim_new(&self.tasks[task].id, *last));
        let (claim, number) = claimed.transpose()?.unzip();
        *last = number.unwrap_or(last.saturating_add(1));
        Ok((*last, claim))
    }

    /// Stops the server, since no episode can succeed until the user acts.
    pub fn fail(&self, error: anyhow::Error) {
        self.fatal.lock().get_or_insert(error);
        self.stopping.cancel();
    }

    pub async fn close(&self) -> anyhow::Result<ServedCounts> {
        self.stopping.cancel();
        self.episodes.close();
        self.episodes.wait().await;
        self.driver.env.close().await;
        let finished = block_in_place(|| self.output.as_deref().map_or(Ok(()), RunWriter::finish));
        self.fatal.lock().take().map_or(finished, Err).map(|()| *self.counts.lock())
    }
}

fn scorer(judge: Option<&JudgeModel>) -> Scorer<'_> {
    Scorer { method: MethodChoice::Auto, judge, force: false }
}
