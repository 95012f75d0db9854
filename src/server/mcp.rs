//! The episodes of MCP clients. No connection holds one, so they are kept here by their ids.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use uuid::Uuid;

use super::attempt::ServedEpisode;
use super::lobby::{Lobby, ResetRequest, ServerRefusal};
use crate::remote::{McpEpisodes, McpReply};
use crate::types::ToolCall;

pub struct McpRegistry {
    lobby: Arc<Lobby>,
    /// Those that have ended stay until the next reset, so that their clients can be told why.
    entries: Mutex<Vec<Entry>>,
}

#[derive(Clone)]
struct Entry {
    id: String,
    /// `None` if it gave no name, or has closed its session. Some clients open a session for every call.
    client: Option<String>,
    episode: Arc<ServedEpisode>,
    /// Its first page has gone to a client that still waited for it.
    is_seen: bool,
}

impl McpRegistry {
    pub fn new(lobby: Arc<Lobby>) -> Self {
        Self { lobby, entries: Mutex::default() }
    }

    /// The caller's new episode. This never waits, so resets that come together see each other.
    fn begin(&self, client: Option<&str>, task: Option<usize>) -> Result<Entry, ServerRefusal> {
        let mut entries = self.entries.lock();
        entries.retain(|entry| entry.episode.is_open());
        let index = self.open_episode_of(&entries, client, task);
        let previous = index.map(|index| &entries[index]);
        // A client that has timed out on a slow start page asks again, and has thrown nothing away.
        if let Some(unseen) =
            previous.filter(|it| !it.is_seen && task.is_none_or(|task| task == it.episode.task))
        {
            return Ok(unseen.clone());
        }
        let request = ResetRequest { task, seed: None, is_rewarded: false, preload: None };
        let episode = self.lobby.reset(request, previous.map(|entry| Arc::clone(&entry.episode)))?;
        // Short enough for a model to copy, and still not to be guessed by another client.
        let id = format!("e{:012x}", Uuid::new_v4().as_u128() >> 80);
        let entry = Entry { id, client: client.map(Into::into), episode, is_seen: false };
        index.into_iter().for_each(|index| drop(entries.remove(index)));
        entries.push(entry.clone());
        Ok(entry)
    }

    /// The index of the client's own. One whose client is not known is taken for the caller's if it is of the same
    /// task, or if the server has room for no other.
    fn open_episode_of(&self, entries: &[Entry], client: Option<&str>, task: Option<usize>) -> Option<usize> {
        let task = task.unwrap_or_else(|| self.lobby.next_task());
        let is_only = self.lobby.driver.config.pipeline.max_workers == 1;
        let is_likely = |entry: &Entry| entry.client.is_none() && (is_only || entry.episode.task == task);
        entries
            .iter()
            .position(|entry| entry.belongs_to(client))
            .or_else(|| entries.iter().position(is_likely))
    }
}

impl Entry {
    fn belongs_to(&self, client: Option<&str>) -> bool {
        client.is_some() && self.client.as_deref() == client
    }
}

#[async_trait]
impl McpEpisodes for McpRegistry {
    fn reset_description(&self) -> &'static str {
        "Begin a task, and get its first page. An episode of yours that is still open then counts as wrong, so end \
         it with terminate first."
    }

    async fn reset(&self, client: Option<&str>, task_id: Option<&str>) -> Result<McpReply, String> {
        let begun = async {
            let task = task_id.map(|id| self.lobby.find(id)).transpose()?;
            let Entry { id, episode, .. } = self.begin(client, task)?;
            let view = episode.first_view().await?;
            self.entries.lock().iter_mut().filter(|it| it.id == id).for_each(|it| it.is_seen = true);
            Ok::<_, ServerRefusal>(McpReply { episode: id, view })
        };
        begun.await.map_err(|refusal| refusal.to_string())
    }

    async fn call(
        &self,
        client: Option<&str>,
        episode: Option<&str>,
        call: ToolCall,
    ) -> Result<McpReply, String> {
        let is_meant = |entry: &&Entry| episode.map_or(entry.belongs_to(client), |id| entry.id == id.trim());
        let found =
            self.entries.lock().iter().rfind(is_meant).map(|it| (it.id.clone(), Arc::clone(&it.episode)));
        let Some((id, episode)) = found else {
            return Err(
                "No such episode is open. Give `episode` as reset gave it, or call reset to begin one."
                    .into(),
            );
        };
        let was_open = episode.is_open();
        match episode.call(call).await {
            view if was_open => Ok(McpReply { episode: id, view }),
            view => Err(format!(
                "Nothing was done, since the episode is over: {}.",
                view.ending.unwrap_or_default()
            )),
        }
    }

    fn leave(&self, client: &str) {
        self.entries
            .lock()
            .iter_mut()
            .filter(|it| it.belongs_to(Some(client)))
            .for_each(|it| it.client = None);
    }
}
