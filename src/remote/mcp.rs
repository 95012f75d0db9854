//! Episodes as an MCP server, with the tools `reset`, `browser_use` and `terminate`.

use std::sync::Arc;

use async_trait::async_trait;
use axum::http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use super::mcp_http::client_name;
use super::{ClientView, LARGEST_MESSAGE, RemoteTools};
use crate::types::{Part, ToolCall, as_text, shortened};

const RESET: &str = "reset";
const INSTRUCTIONS: &str = "This is a web browser with a task to do in it. Call reset to get the task and its first \
    page, work with browser_use, and give the answer with terminate.";

/// Where an MCP server's episodes come from. `client` names the caller, where the transport can tell. An error is a
/// refusal, in words for the caller.
#[async_trait]
pub trait McpEpisodes: Send + Sync {
    /// What `reset` does, for a model to read.
    fn reset_description(&self) -> &'static str;

    async fn reset(&self, client: Option<&str>, task_id: Option<&str>) -> Result<McpReply, String>;

    async fn call(
        &self,
        client: Option<&str>,
        episode: Option<&str>,
        call: ToolCall,
    ) -> Result<McpReply, String>;

    /// The client has closed its session.
    fn leave(&self, _client: &str) {}
}

pub struct McpReply {
    pub episode: String,
    pub view: ClientView,
}

#[derive(Clone)]
pub struct McpServer {
    pub(super) episodes: Arc<dyn McpEpisodes>,
    tools: Arc<[Tool]>,
}

impl McpServer {
    pub fn new(episodes: Arc<dyn McpEpisodes>, tools: &RemoteTools) -> Self {
        let tool = |name: &str, description: &str, schema: Value| {
            Tool::new(
                name.to_owned(),
                description.to_owned(),
                schema.as_object().cloned().unwrap_or_default(),
            )
        };
        let task_id = json!({"type": "string", "description": "Leave it out unless you were given one"});
        let reset = json!({"type": "object", "properties": {"task_id": task_id}});
        let in_episode = tools.specs().iter().map(|spec| {
            let mut schema = spec.parameters.clone();
            schema["properties"]["episode"] = json!({"type": "string", "description": "As reset gave it"});
            schema["required"].as_array_mut().into_iter().for_each(|names| names.push("episode".into()));
            tool(&spec.name, &spec.description, schema)
        });
        let tools =
            [tool(RESET, episodes.reset_description(), reset)].into_iter().chain(in_episode).collect();
        Self { episodes, tools }
    }

    /// Returns when the client closes its end.
    pub async fn serve_standard_streams(self) -> anyhow::Result<()> {
        let streams = AsyncRwTransport::new(tokio::io::stdin(), tokio::io::stdout());
        match self.serve(streams.with_max_line_length(LARGEST_MESSAGE)).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(anyhow::Error::new(error).context("the MCP client did not begin a session")),
        }
    }
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("webforge", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.to_vec()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = String::from(request.name);
        if !self.tools.iter().any(|tool| tool.name == name) {
            let names = Vec::from_iter(self.tools.iter().map(|tool| &*tool.name)).join(", ");
            let message =
                format!("There is no tool named {:?}. The tools are {names}.", shortened(&name, 100));
            return Err(ErrorData::invalid_params(message, None));
        }
        // Standard streams have only one client.
        let client = context.extensions.get::<Parts>().map_or(Some(""), |http| client_name(&http.headers));
        let mut arguments = request.arguments.unwrap_or_default();
        let mut take = |key: &str| {
            arguments.shift_remove(key).filter(|value| !value.is_null() && value != "").as_ref().map(as_text)
        };
        let is_reset = name == RESET;
        let replied = if is_reset {
            self.episodes.reset(client, take("task_id").as_deref()).await
        } else {
            let episode = take("episode");
            let call = ToolCall { id: String::new(), name, arguments: Value::from(arguments).to_string() };
            self.episodes.call(client, episode.as_deref(), call).await
        };
        Ok(match replied {
            Ok(reply) => reply.into_result(is_reset),
            Err(refusal) => CallToolResult::error(vec![ContentBlock::text(refusal)]),
        }
        .into())
    }
}

impl McpReply {
    /// A failed action is no error of the tool: some clients would drop the page that comes with it.
    fn into_result(self, is_reset: bool) -> CallToolResult {
        let Self { episode, view } = self;
        let lead = if is_reset && view.ending.is_none() {
            format!("Episode: {episode}\n\n{}", view.task())
        } else {
            view.result.clone()
        };
        let rest = match &view.ending {
            Some(why) => vec![Part::Text(format!("The episode is over: {why}."))],
            None => view.page().collect(),
        };
        let parts = (!lead.is_empty()).then_some(Part::Text(lead)).into_iter().chain(rest);
        let blocks = parts.map(|part| match part {
            Part::Text(text) => ContentBlock::text(text),
            Part::Image(image) => ContentBlock::image(image.base64(), image.media_type()),
        });
        let mut result = CallToolResult::success(blocks.collect());
        // It repeats the text, since some clients show their model only this.
        let mut fields = json!(view);
        (fields["episode"], fields["done"]) = (episode.into(), view.ending.is_some().into());
        fields["ending"] = view.ending.into();
        result.structured_content = Some(fields);
        result
    }
}
