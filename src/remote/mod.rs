//! An episode that is played from outside this process, by a client of the episode server or by a `command` agent.
//!
//! A [`RemotePlayer`] takes tool calls from its [`EpisodeHandle`], does them in the episode, and answers each with a
//! [`ClientView`]. `tools` is what a client may call, `mcp` offers that as an MCP server, and `http` and `access`
//! say who may reach it.

mod access;
mod http;
mod mcp;
mod mcp_http;
mod player;
mod tools;
mod view;

pub use access::TOKEN_VARIABLE;
pub use http::{HttpListener, LARGEST_MESSAGE, LARGEST_READ, too_large};
pub use mcp::{McpEpisodes, McpReply, McpServer};
pub use player::{EpisodeHandle, RemotePlayer};
pub use tools::RemoteTools;
pub use view::ClientView;
