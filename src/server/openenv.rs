//! OpenEnv's protocol: one WebSocket is one environment, which plays one episode after another.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::routing::{MethodRouter, get};
use futures::{SinkExt, StreamExt};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::sync::mpsc;
use uuid::Uuid;

use super::attempt::{EpisodeEnd, ServedEpisode};
use super::lobby::{Lobby, ResetRequest, ServerRefusal};
use crate::env::tools::{BROWSER_USE, TERMINATE};
use crate::remote::{ClientView, LARGEST_MESSAGE, LARGEST_READ, too_large};
use crate::types::{ToolCall, as_text, parse_as_written, shortened};

/// A page's script could not tell larger ones apart.
const LARGEST_SEED: u64 = (1 << 53) - 1;
/// Frames that have come while another is answered. Past this, the socket is not read.
const QUEUED_FRAMES: usize = 16;

#[derive(Serialize, JsonSchema)]
pub struct OpenEnvObservation {
    #[serde(flatten)]
    view: ClientView,
    seed: u64,
    /// A JPEG in base64
    screenshot: Option<String>,
    /// Once done: terminated, done, max_steps or timeout
    finish_reason: Option<&'static str>,
    /// Once done: whether the attempt counts as correct
    correct: Option<bool>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct OpenEnvState {
    /// Null before the first reset
    episode_id: Option<String>,
    step_count: u32,
}

struct FrameError {
    code: &'static str,
    message: String,
}

impl From<ServerRefusal> for FrameError {
    fn from(refusal: ServerRefusal) -> Self {
        let code = match refusal {
            ServerRefusal::Invalid(_) => "VALIDATION_ERROR",
            ServerRefusal::Full(_) => "CAPACITY_REACHED",
            ServerRefusal::Failed(_) => "EXECUTION_ERROR",
        };
        Self { code, message: refusal.to_string() }
    }
}

fn invalid(message: impl Into<String>) -> FrameError {
    ServerRefusal::Invalid(message.into()).into()
}

pub fn route(lobby: Arc<Lobby>) -> MethodRouter {
    get(|upgrade: WebSocketUpgrade| async {
        let upgrade = upgrade.max_message_size(LARGEST_READ).max_frame_size(LARGEST_READ);
        upgrade.on_upgrade(|socket| {
            Connection { lobby, episode: None, state: OpenEnvState::default() }.serve(socket)
        })
    })
}

struct Connection {
    lobby: Arc<Lobby>,
    /// Until the client has been told of its end.
    episode: Option<ServedEpisode>,
    state: OpenEnvState,
}

impl Connection {
    async fn serve(mut self, socket: WebSocket) {
        let (mut replies, mut incoming) = socket.split();
        let (queue, mut frames) = mpsc::channel(QUEUED_FRAMES);
        // Reading answers pings, without which a client hangs up during a long step.
        let reading = async move {
            while let Some(Ok(message)) = incoming.next().await {
                if matches!(message, Message::Text(_) | Message::Binary(_)) {
                    let _ = queue.send(read_frame(&message.into_data())).await;
                }
            }
            drop(queue);
            std::future::pending().await
        };
        let patience = Duration::from_secs_f64(self.lobby.driver.config.pipeline.idle_timeout_seconds);
        let answering = async {
            while let Some(frame) = frames.recv().await {
                let reply = match frame {
                    Ok(frame) if frame["type"] == "close" => break,
                    Ok(frame) => self.answer(frame).await,
                    Err(error) => Err(error),
                };
                let reply = reply.unwrap_or_else(|FrameError { code, message }| {
                    json!({"type": "error", "data": {"message": message, "code": code}})
                });
                let sent =
                    tokio::time::timeout(patience, replies.send(Message::text(reply.to_string()))).await;
                if !matches!(sent, Ok(Ok(()))) {
                    break;
                }
            }
            // First, so that a client which has seen the socket close can count on the place.
            if let Some(episode) = self.episode.take() {
                episode.leave().await;
            }
            let _ = tokio::time::timeout(patience, replies.close()).await;
        };
        tokio::select! {
            () = answering => {}
            () = reading => {}
        }
    }

    async fn answer(&mut self, mut frame: Value) -> Result<Value, FrameError> {
        let data = match frame.get_mut("data").map(Value::take) {
            None | Some(Value::Null) => Map::new(),
            Some(Value::Object(data)) => data,
            Some(_) => return Err(invalid("`data` must be a JSON object.")),
        };
        match frame["type"].as_str().unwrap_or_default() {
            "reset" => self.reset(&data).await,
            "step" => self.step(data).await,
            "state" => Ok(json!({"type": "state", "data": self.state})),
            other => Err(FrameError {
                code: "UNKNOWN_TYPE",
                message: format!(
                    "There is no type {:?}. Send reset, step, state or close.",
                    shortened(other, 100)
                ),
            }),
        }
    }

    async fn reset(&mut self, data: &Map<String, Value>) -> Result<Value, FrameError> {
        let given = |key: &str| data.get(key).filter(|value| !value.is_null()).map(as_text);
        let task = given("task_id").map(|id| self.lobby.find(&id)).transpose()?;
        let read_seed = |seed: String| {
            let seed = seed.parse().ok().filter(|seed| *seed <= LARGEST_SEED);
            seed.ok_or_else(|| invalid(format!("`seed` must be a whole number from 0 to {LARGEST_SEED}.")))
        };
        let request =
            ResetRequest { task, seed: given("seed").map(read_seed).transpose()?, is_rewarded: true };
        let episode = self.lobby.reset(request, self.episode.as_ref()).await?;
        self.episode = None;
        let episode_id = given("episode_id").unwrap_or_else(|| Uuid::new_v4().to_string());
        self.state = OpenEnvState { episode_id: Some(episode_id), step_count: 0 };
        let reply = self.observation(episode.first_view().await?, episode.seed(), None);
        self.episode = Some(episode);
        Ok(reply)
    }

    async fn step(&mut self, mut data: Map<String, Value>) -> Result<Value, FrameError> {
        let Some(episode) = &self.episode else {
            return Err(FrameError {
                code: "SESSION_ERROR",
                message: "No episode is open. Send reset first.".into(),
            });
        };
        let is_end = data.get("action").is_some_and(|action| action == TERMINATE);
        data.retain(|key, _| !is_end || key != "action");
        let name = if is_end { TERMINATE } else { BROWSER_USE }.into();
        let view = episode
            .call(ToolCall { id: String::new(), name, arguments: Value::from(data).to_string() })
            .await;
        self.state.step_count += 1;
        let seed = episode.seed();
        let end = match self.episode.take_if(|_| view.ending.is_some()) {
            Some(episode) => Some(episode.end().await?),
            None => None,
        };
        Ok(self.observation(view, seed, end))
    }

    fn observation(&self, mut view: ClientView, seed: u64, end: Option<EpisodeEnd>) -> Value {
        end.iter().for_each(|end| view.show(end.last_page.as_ref()));
        let reward = end.as_ref().and_then(|end| end.reward);
        let screenshot = view.screenshot.take().filter(|_| self.lobby.driver.config.image.use_image);
        let observation = OpenEnvObservation {
            view,
            seed,
            screenshot: screenshot.map(|image| image.base64().into()),
            finish_reason: end.as_ref().map(|end| end.reason.as_str()),
            correct: reward.map(|reward| reward.correct),
        };
        let data =
            json!({"observation": observation, "reward": reward.map(|it| it.value), "done": end.is_some()});
        json!({"type": "observation", "data": data})
    }
}

fn read_frame(bytes: &[u8]) -> Result<Value, FrameError> {
    if bytes.len() > LARGEST_MESSAGE {
        return Err(invalid(too_large()));
    }
    // With every digit kept, since an answer may come as a number.
    let frame = str::from_utf8(bytes).map_err(|error| error.to_string());
    let frame = frame.and_then(|text| parse_as_written(text).map_err(|error| error.to_string()));
    frame.map_err(|error| FrameError {
        code: "INVALID_JSON",
        message: format!("The message is not JSON: {error}"),
    })
}
