//! The episode server: an `eval` whose agents are clients, and whose attempts begin when they ask.
//!
//! The [`Lobby`] decides whether a `reset` gets an episode, and `attempt` runs, stores and rewards each one.
//! `openenv` speaks to trainers, and `mcp` keeps the episodes of agents.

mod attempt;
mod description;
mod lobby;
mod mcp;
mod openenv;

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Context;
use tokio_util::sync::DropGuard;

use self::lobby::Lobby;
pub use self::lobby::ServedCounts;
use self::mcp::McpRegistry;
use crate::agent::{Agent, AgentSetup};
use crate::config::AgentType;
use crate::eval::{self, EvalRequest};
pub use crate::remote::TOKEN_VARIABLE;
use crate::remote::{HttpListener, McpServer, RemotePlayer, RemoteTools};
use crate::scoring::JudgeModel;
use crate::types::BadInput;

pub struct ServerRequest {
    pub eval: EvalRequest,
    /// Whether episodes go into the request's output folder.
    pub stores: bool,
    pub judge: Option<JudgeModel>,
    /// `None` for standard streams.
    pub address: Option<SocketAddr>,
    pub token: Option<String>,
}

pub struct EpisodeServer {
    lobby: Arc<Lobby>,
    mcp: McpServer,
    /// With its address.
    http: Option<(SocketAddr, DropGuard)>,
}

impl EpisodeServer {
    pub async fn start(request: ServerRequest) -> anyhow::Result<Self> {
        let ServerRequest { eval: mut request, stores, judge, address, token } = request;
        request.config.agent.kind = AgentType::Client;
        // Before the sites are served, which make way for it.
        let listener = match address {
            Some(address) => request.problems.gather(HttpListener::bind(address, token).await),
            None => None,
        };
        // An empty folder passes every check against earlier results.
        let nowhere =
            (!stores).then(tempfile::tempdir).transpose().context("cannot make a temporary folder")?;
        nowhere.iter().for_each(|dir| request.output_dir = dir.path().into());
        let mut prepared = eval::prepare(&mut request, unconnected_client).await?;
        let output = if stores { Some(prepared.join_run(&request).await?) } else { None };

        let lobby = Arc::new(Lobby::new(prepared.driver, prepared.scope.tasks, output, judge));
        let mcp = McpServer::new(Arc::new(McpRegistry::new(Arc::clone(&lobby))), &lobby.tools);
        let http = listener.map(|listener| {
            lobby.warn_of_unrewarded_tasks();
            let routes = description::routes(&lobby)
                .route("/ws", openenv::route(Arc::clone(&lobby)))
                .route("/mcp", mcp.clone().route());
            (listener.address, listener.serve(routes))
        });
        Ok(Self { lobby, mcp, http })
    }

    pub fn address(&self) -> Option<SocketAddr> {
        self.http.as_ref().map(|(address, _)| *address)
    }

    pub fn task_count(&self) -> usize {
        self.lobby.tasks.len()
    }

    /// Returns after a fatal error, which [`Self::stop`] gives, or when the client on standard streams has left.
    pub async fn serve(&self) {
        let on_streams = async {
            if self.http.is_some() {
                std::future::pending().await
            } else if let Err(error) = self.mcp.clone().serve_standard_streams().await {
                self.lobby.fail(error);
            }
        };
        self.lobby.stopping.run_until_cancelled(on_streams).await;
    }

    /// Episodes that are still open are stored as errors.
    pub async fn stop(self) -> anyhow::Result<ServedCounts> {
        drop(self.http);
        self.lobby.close().await
    }
}

/// It stands for all clients in the run's record.
fn unconnected_client(setup: &AgentSetup<'_>) -> Result<Box<dyn Agent>, BadInput> {
    Ok(Box::new(RemotePlayer::new(setup.config, Arc::new(RemoteTools::new(setup.config))).0))
}
