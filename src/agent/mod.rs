//! The agents: one trait, and one folder for each. An agent sees only an [`Episode`], and calls models through its
//! journal.

mod client;
mod command;
mod computer;
mod navidom;
mod oracle;
mod search;
mod tool_use;
mod webvoyager;

use std::collections::BTreeMap;
use std::path::Path;

use async_trait::async_trait;

pub use oracle::{Replay, ReplayError, ReplayPlan, Substitute, replay};
pub use webvoyager::print_pdf_text;

use crate::config::{AgentInterface, AgentType, Config};
use crate::env::Episode;
use crate::llm::Model;
use crate::types::{BadInput, Ending, Fault, Task, TaskId};

#[async_trait]
pub trait Agent: Send + Sync {
    /// Plays an episode, which is on its start page, until it has an answer. A limit ends it as a [`Fault`].
    async fn play(&self, episode: &mut Episode) -> Result<Ending, Fault>;

    fn models(&self) -> Vec<&Model> {
        Vec::new()
    }

    /// A hash of each prompt, by name: a changed prompt changes what is measured.
    fn prompt_hashes(&self) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    /// A hash of each of the user's files that the agent consists of, by path.
    fn file_hashes(&self) -> BTreeMap<String, String> {
        BTreeMap::new()
    }

    /// A hash of the solution that the agent follows on this task.
    fn solution_hash(&self, _task: &TaskId) -> Option<String> {
        None
    }
}

/// What an agent is made from.
pub struct AgentSetup<'a> {
    pub config: &'a Config,
    pub task_file: Option<&'a Path>,
    pub task_ids: Vec<&'a TaskId>,
}

impl<'a> AgentSetup<'a> {
    pub fn new(config: &'a Config, task_file: Option<&'a Path>, tasks: &'a [Task]) -> Self {
        Self { config, task_file, task_ids: tasks.iter().map(|task| &task.id).collect() }
    }
}

/// Makes the configured agent, or names all that it lacks. No model is called.
pub fn build(setup: &AgentSetup<'_>) -> Result<Box<dyn Agent>, BadInput> {
    let settings = &setup.config.agent;
    if settings.dialect.is_some() && settings.dialect_in_use().is_none() {
        tracing::warn!("agent.dialect has no effect, since agent.type is not computer");
    }
    if settings.interface == AgentInterface::Mcp && !settings.is_remote() {
        tracing::warn!("agent.interface has no effect, since agent.type is not command");
    }
    if !setup.config.image.set_of_marks && !settings.is_remote() {
        tracing::warn!("image.set_of_marks has no effect, since the agent is no MCP client");
    }
    Ok(match settings.kind {
        AgentType::Full | AgentType::Simple => Box::new(tool_use::ToolAgent::new(setup)?),
        AgentType::Oracle => Box::new(oracle::Oracle::new(setup)?),
        AgentType::Webvoyager => Box::new(webvoyager::WebVoyager::new(setup)?),
        AgentType::Navidom => Box::new(navidom::NaviDom::new(setup)?),
        AgentType::Computer => Box::new(computer::ComputerAgent::new(setup)?),
        AgentType::Command => Box::new(command::CommandAgent::new(setup)?),
        AgentType::Client => {
            return Err(BadInput::new(
                "agent.type client is for `webforge env`. To run an MCP client here, set agent.type to command and \
                 agent.interface to mcp",
            ));
        }
    })
}

/// Makes the `full` agent, or without images the `simple` one, on a model that the caller shares with it.
pub fn build_ordinary(config: &Config, model: Model) -> Result<Box<dyn Agent>, BadInput> {
    let mut config = config.clone();
    config.agent.kind = if config.image.use_image { AgentType::Full } else { AgentType::Simple };
    Ok(Box::new(tool_use::ToolAgent::with_model(&config, Ok(model))?))
}
