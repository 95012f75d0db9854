//! The MCP server that a command gets for its one attempt.

use std::net::Ipv4Addr;
use std::sync::Arc;

use async_trait::async_trait;
use axum::Router;
use tokio_util::sync::DropGuard;
use uuid::Uuid;

use crate::remote::{EpisodeHandle, HttpListener, McpEpisodes, McpReply, McpServer, RemoteTools};
use crate::types::{Fault, TaskId, ToolCall};

const EPISODE: &str = "1";

struct OneEpisode {
    task_id: TaskId,
    handle: EpisodeHandle,
}

/// Gives its URL, and serves until the guard is dropped.
pub async fn serve(
    task_id: TaskId,
    handle: EpisodeHandle,
    tools: &RemoteTools,
) -> Result<(String, DropGuard), Fault> {
    let listener = HttpListener::bind((Ipv4Addr::LOCALHOST, 0).into(), None).await?;
    // No other program can guess it, nor can the agent of another attempt.
    let path = format!("/{}/mcp", Uuid::new_v4().simple());
    let url = format!("http://{}{path}", listener.address);
    let server = McpServer::new(Arc::new(OneEpisode { task_id, handle }), tools);
    Ok((url, listener.serve(Router::new().route(&path, server.route()))))
}

#[async_trait]
impl McpEpisodes for OneEpisode {
    fn reset_description(&self) -> &'static str {
        "Get the task and the present page. Call it first. It never restarts the task."
    }

    async fn reset(&self, _client: Option<&str>, task_id: Option<&str>) -> Result<McpReply, String> {
        if task_id.is_some_and(|id| id != self.task_id.as_str()) {
            return Err(format!("The only task here is {:?}. Leave task_id out.", self.task_id.as_str()));
        }
        Ok(McpReply { episode: EPISODE.into(), view: self.handle.look().await })
    }

    async fn call(
        &self,
        _client: Option<&str>,
        _episode: Option<&str>,
        call: ToolCall,
    ) -> Result<McpReply, String> {
        Ok(McpReply { episode: EPISODE.into(), view: self.handle.call(call).await })
    }
}
