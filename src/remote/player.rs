//! Plays an episode by the calls of a client. Each call is one turn, as one reply of a model is.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use super::ClientView;
use super::tools::{RemoteRequest, RemoteTools};
use crate::config::Config;
use crate::env::tools::{EXTRACTION_ROLE, trace_extraction};
use crate::env::{Acted, Episode, Screen, Screenshot, join_truncated};
use crate::llm::Request;
use crate::types::{
    AGENT_ROLE, AssistantMessage, Ending, ErrorCause, Fault, FinishReason, Message, Part, ToolCall,
};

/// Further senders wait.
const QUEUED_ORDERS: usize = 8;

enum Order {
    Look,
    Call(ToolCall),
    Abandon,
}

/// An order's sender is answered with the next view. Once the episode is over, it is dropped.
type Orders = mpsc::Receiver<(Order, oneshot::Sender<ClientView>)>;

pub struct RemotePlayer {
    tools: Arc<RemoteTools>,
    screenshot: Screenshot,
    idle_limit: Duration,
    /// Taken when play begins.
    orders: Mutex<Option<Orders>>,
    view: Arc<Mutex<ClientView>>,
}

/// The client's end. Dropping it while the episode is open ends that as an error.
pub struct EpisodeHandle {
    orders: mpsc::Sender<(Order, oneshot::Sender<ClientView>)>,
    view: Arc<Mutex<ClientView>>,
}

impl EpisodeHandle {
    /// The present view, once the episode has begun. It takes no step.
    pub async fn look(&self) -> ClientView {
        self.order(Order::Look).await
    }

    pub async fn call(&self, call: ToolCall) -> ClientView {
        self.order(Order::Call(call)).await
    }

    /// Ends the episode as wrong, if it is still open.
    pub async fn abandon(&self) {
        self.order(Order::Abandon).await;
    }

    async fn order(&self, order: Order) -> ClientView {
        let (answer, answered) = oneshot::channel();
        let _ = self.orders.send((order, answer)).await;
        answered.await.unwrap_or_else(|_| {
            let mut view = self.view.lock().clone();
            view.show(None);
            // Only then is the player cut off, with no word of its own.
            view.ending.get_or_insert_with(|| "its time has run out, or the server was stopped".into());
            view
        })
    }
}

impl RemotePlayer {
    pub fn new(config: &Config, tools: Arc<RemoteTools>) -> (Self, EpisodeHandle) {
        let screenshot = Screenshot::for_client(&config.image);
        let (sender, orders) = mpsc::channel(QUEUED_ORDERS);
        let view = Arc::new(Mutex::new(ClientView { ok: true, ..ClientView::default() }));
        let handle = EpisodeHandle { orders: sender, view: Arc::clone(&view) };
        let idle_limit = Duration::from_secs_f64(config.pipeline.idle_timeout_seconds);
        (Self { tools, screenshot, idle_limit, orders: Mutex::new(Some(orders)), view }, handle)
    }

    pub fn tools(&self) -> &RemoteTools {
        &self.tools
    }

    /// From then on the episode cannot be restarted, since the client would not know.
    pub fn has_begun(&self) -> bool {
        self.orders.lock().is_none()
    }

    pub async fn serve(&self, episode: &mut Episode) -> Result<Ending, Fault> {
        let mut orders =
            self.orders.lock().take().ok_or_else(|| Fault::fatal("an episode was played twice"))?;
        {
            let view = &mut *self.view.lock();
            (view.task_id, view.prompt) = (episode.task_id().to_string(), episode.prompt());
        }
        // It outlives the turns, so that the client is not woken before it can be told why they are over.
        let mut waiting = None;
        let ended = self.take_turns(episode, &mut orders, &mut waiting).await;
        self.view.lock().ending = Some(match &ended {
            Ok(ending) if ending.reason == FinishReason::Done => "the task has ended it".into(),
            Ok(ending) if ending.reason == FinishReason::Abandoned => "reset was called".into(),
            Ok(_) => "the answer was given".into(),
            Err(fault @ (Fault::Limit { .. } | Fault::Infrastructure { cause: ErrorCause::Client, .. })) => {
                fault.to_string()
            }
            // The words of any other may quote the task's own code.
            Err(_) => "the browser or the site failed, and it is not scored".into(),
        });
        ended
    }

    async fn take_turns(
        &self,
        episode: &mut Episode,
        orders: &mut Orders,
        waiting: &mut Option<oneshot::Sender<ClientView>>,
    ) -> Result<Ending, Fault> {
        let (journal, mut conversation) = (episode.journal().clone(), Vec::new());
        loop {
            let steps_left = episode.begin_turn()?;
            let turn = episode.max_steps() - steps_left + 1;
            let page = episode.observe(self.screenshot).await?;
            let view = {
                let view = &mut *self.view.lock();
                view.steps_left = steps_left;
                view.show(Some(&page));
                view.clone()
            };
            let task = (turn == 1).then(|| view.task());
            task.iter().for_each(|task| journal.said(AGENT_ROLE, &Message::user(task)));
            // As one message, since some chat templates want the two sides to take turns.
            conversation.push(Message::User(task.map(Part::Text).into_iter().chain(view.page()).collect()));

            let shown = Instant::now();
            let Some(call) = self.next_call(&view, orders, waiting).await? else {
                return Ok(Ending::cut_short(FinishReason::Abandoned));
            };
            self.view.lock().steps_left -= 1;
            let call = ToolCall { id: format!("call_{turn}"), ..call };
            let reply = AssistantMessage { calls: vec![call.clone()], ..AssistantMessage::default() };
            let request =
                Request { messages: &conversation, tools: self.tools.specs(), ..Request::default() };
            journal.record_client_reply(shown, request, &reply);

            let screen = Screen::showing(&page, self.tools.coordinates, episode);
            let (acted, ending) = self.answer(episode, &call, &screen).await?;
            {
                let view = &mut *self.view.lock();
                (view.ok, view.result) = (acted.ok, acted.message.clone());
            }
            if let Some(ending) = ending {
                return Ok(ending);
            }
            conversation.extend([Message::Assistant(reply), Message::tool(call.id, acted.message)]);
            // Only a trace needs the earlier turns, and their screenshots are large.
            conversation.retain(|_| journal.is_tracing());
        }
    }

    /// Shows the view to whoever asks until a call comes. `None` if the episode is abandoned.
    async fn next_call(
        &self,
        view: &ClientView,
        orders: &mut Orders,
        waiting: &mut Option<oneshot::Sender<ClientView>>,
    ) -> Result<Option<ToolCall>, Fault> {
        let lost = |message: String| Fault::infrastructure(ErrorCause::Client, message);
        // A look takes no step, so it must not put this off.
        let deadline = tokio::time::Instant::now() + self.idle_limit;
        loop {
            waiting.take().into_iter().for_each(|client| drop(client.send(view.clone())));
            let Ok(next) = tokio::time::timeout_at(deadline, orders.recv()).await else {
                let seconds = self.idle_limit.as_secs_f64();
                return Err(lost(format!(
                    "the client took no step for {seconds} s, the limit in pipeline.idle_timeout_seconds"
                )));
            };
            let (order, client) =
                next.ok_or_else(|| lost("the client left before the episode's end".into()))?;
            *waiting = Some(client);
            match order {
                Order::Look => {}
                Order::Call(call) => return Ok(Some(call)),
                Order::Abandon => return Ok(None),
            }
        }
    }

    async fn answer(
        &self,
        episode: &mut Episode,
        call: &ToolCall,
        screen: &Screen,
    ) -> Result<(Acted, Option<Ending>), Fault> {
        let journal = episode.journal().clone();
        Ok(match self.tools.read(call, screen) {
            Err(message) => {
                journal.said(AGENT_ROLE, &Message::tool(&call.id, &message));
                (Acted::failed(message), None)
            }
            Ok(RemoteRequest::End(ending)) => (Acted::done(""), Some(ending)),
            Ok(RemoteRequest::ReadPage) => {
                let whole = episode.markdown().await?;
                journal.said(EXTRACTION_ROLE, &Message::user(&whole));
                let page = Acted::done(join_truncated(&[whole]));
                trace_extraction(&journal, "", &page);
                (page, None)
            }
            Ok(RemoteRequest::Act(action)) => {
                let acted = episode.perform(&action).await?;
                (acted, episode.is_done().await?.then(|| Ending::cut_short(FinishReason::Done)))
            }
        })
    }
}
