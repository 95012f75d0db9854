//! The episodes of MCP clients. No connection holds one, so they are kept here by their ids.

use std::sync::Arc;

use async_trait::async_trait;
use parking_lot::Mutex;
use uuid::Uuid;

use super::attempt::ServedEpisode;
use super::lobby::{Lobby, ResetRequest};
use crate::remote::{McpEpisodes, McpReply};
use crate::types::ToolCall;

pub struct McpRegistry {
    lobby: Arc<Lobby>,
    /// Those that have ended stay until the next reset, so that their clients can be told why.
    entries: Mutex<Vec<Entry>>,
}

struct Entry {
    id: String,
    /// `None` if it gave no name, or has closed its session. Some clients open a session for every call.
    client: Option<String>,
    episode: Arc<ServedEpisode>,
}

impl McpRegistry {
    pub fn new(lobby: Arc<Lobby>) -> Self {
        Self { lobby, entries: Mutex::default() }
    }

    /// The open episode that a reset replaces: the client's own. One whose client is not known is taken for the
    /// caller's if it is of the same task, or if the server has room for no other.
    fn replaced_by(&self, client: Option<&str>, task: Option<usize>) -> Option<Arc<ServedEpisode>> {
        let task = task.unwrap_or_else(|| self.lobby.next_task());
        let is_only = self.lobby.driver.config.pipeline.max_workers == 1;
        let mut entries = self.entries.lock();
        entries.retain(|entry| entry.episode.is_open());
        let own = entries.iter().find(|entry| entry.belongs_to(client));
        let likely = || entries.iter().find(|it| it.client.is_none() && (is_only || it.episode.task == task));
        own.or_else(likely).map(|entry| Arc::clone(&entry.episode))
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
            let request = ResetRequest { task, seed: None, is_rewarded: false };
            let episode =
                Arc::new(self.lobby.reset(request, self.replaced_by(client, task).as_deref()).await?);
            // Short enough for a model to copy, and still not to be guessed by another client.
            let id = format!("e{:012x}", Uuid::new_v4().as_u128() >> 80);
            let entry =
                Entry { id: id.clone(), client: client.map(Into::into), episode: Arc::clone(&episode) };
            self.entries.lock().push(entry);
            episode.first_view().await.map(|view| McpReply { episode: id, view })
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
