//! The user's own agent, as a process for each attempt. `docs/own-agent.md` is its contract.

mod files;
mod mcp;
mod output;
mod report;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::process::Command;

use super::{Agent, AgentSetup};
use crate::config::Config;
use crate::env::{Episode, Journal};
use crate::jobs::ProcessGroup;
use crate::remote::{RemotePlayer, RemoteTools};
use crate::types::{BadInput, Ending, ErrorCause, Fault};
use output::OutputStream;
use report::CommandReport;

/// After its episode, for an MCP client to say what it has used.
const TIME_TO_EXIT: Duration = Duration::from_secs(10);

pub struct CommandAgent {
    program: PathBuf,
    arguments: Vec<String>,
    file_hashes: BTreeMap<String, String>,
    /// Environment variables that it does not get.
    withheld: Vec<String>,
    /// `None` where it drives a browser by itself.
    mcp_tools: Option<Arc<RemoteTools>>,
    config: Config,
}

impl CommandAgent {
    pub fn new(setup: &AgentSetup<'_>) -> Result<Self, BadInput> {
        const FORM: &str =
            "Give the program and its arguments as a list, as in [python3, agent.py]; no shell reads it.";
        let Some((program, arguments)) = setup.config.agent.command.split_first() else {
            return Err(BadInput::new(format!(
                "agent.type is command, but agent.command is not set. {FORM}"
            )));
        };
        let program = which::which(program).map_err(|_| {
            BadInput::new(format!("agent.command: {program:?} is no program that can be run. {FORM}"))
        })?;
        let file_hashes = files::hashes(&setup.config.agent.command, &program)?;
        let withheld = Vec::from_iter(setup.config.variables_of_other_models());
        let config = setup.config.clone();
        let mcp_tools = config.agent.is_remote().then(|| Arc::new(RemoteTools::new(&config)));
        Ok(Self { program, arguments: arguments.to_vec(), file_hashes, withheld, mcp_tools, config })
    }

    /// The command, with all that it is told whichever its interface.
    fn command(&self, episode: &Episode) -> Command {
        let mut command = Command::new(&self.program);
        for name in &self.withheld {
            command.env_remove(name);
        }
        command
            .args(&self.arguments)
            .env("WEBFORGE_TASK_ID", episode.task_id().as_str())
            .env("WEBFORGE_TASK_PROMPT", episode.prompt())
            .env("WEBFORGE_START_URL", episode.start_url().as_str())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// Runs it to its end, and gives its last line. Dropping the future kills it.
    async fn run(&self, command: Command, journal: &Journal) -> Result<String, Fault> {
        let (group, mut child) = ProcessGroup::spawn(command)
            .map_err(|error| failure(format!("cannot start {}: {error}", self.program.display())))?;
        let (mut stdout, mut stderr) =
            (OutputStream::new("stdout", journal), OutputStream::new("stderr", journal));
        let pipes = (child.stdout.take(), child.stderr.take());
        let reading = futures::future::join(stdout.read(pipes.0), stderr.read(pipes.1));
        let status = group.wait_reading(&mut child, reading).await;
        let (last_line, last_words) = (stdout.finish(), stderr.finish());

        match status.map_err(|error| failure(format!("cannot wait for the command: {error}")))? {
            status if status.success() => last_line.map_err(failure),
            status => Err(failure(format!(
                "the command ended with {status}. {}{}",
                last_words.unwrap_or_default(),
                self.hint()
            ))),
        }
    }

    async fn play_over_cdp(&self, episode: &mut Episode) -> Result<Ending, Fault> {
        episode.begin_turn()?;
        // Later failures of the task's `done` are not heard, so a broken one must show now.
        episode.is_done().await?;
        episode.hand_over();
        let browser = episode.own_browser().ok_or_else(|| Fault::fatal("the command has no browser"))?;
        std::fs::create_dir_all(&browser.artifact_dir).map_err(|error| {
            Fault::fatal(format!("cannot write {}: {error}", browser.artifact_dir.display()))
        })?;
        let mut command = self.command(episode);
        command
            .env("WEBFORGE_START_URL", browser.start_url.as_str())
            .env("WEBFORGE_CDP_URL", &browser.cdp_url)
            .env("WEBFORGE_ARTIFACT_DIR", &browser.artifact_dir);
        let last_line = tokio::select! {
            last_line = self.run(command, episode.journal()) => last_line?,
            ended = episode.until_done() => return Err(ended),
        };
        let report = CommandReport::with_answer(&last_line);
        report.count_steps(episode.journal());
        report.bill(episode.journal());
        Ok(report.ending())
    }

    async fn play_over_mcp(&self, episode: &mut Episode, tools: &Arc<RemoteTools>) -> Result<Ending, Fault> {
        let (player, handle) = RemotePlayer::new(&self.config, Arc::clone(tools));
        let (url, _serving) = mcp::serve(episode.task_id().clone(), handle, tools).await?;
        let (journal, mut command) = (episode.journal().clone(), self.command(episode));
        command.env("WEBFORGE_MCP_URL", url);
        let mut running = Box::pin(self.run(command, &journal));
        let ended = tokio::select! {
            biased;
            ended = player.serve(episode) => ended,
            last_line = &mut running => {
                let report = CommandReport::with_answer(&last_line?);
                report.bill(&journal);
                // `replay` holds a result's answer against the trace.
                journal.note(String::new(), String::new(), report.ending().answer);
                return Ok(report.ending());
            }
        };
        if matches!(ended, Ok(_) | Err(Fault::Limit { .. })) {
            let _not_the_agents = journal.stopwatch().pause();
            if let Ok(Ok(last_line)) = tokio::time::timeout(TIME_TO_EXIT, running).await {
                CommandReport::after_answer(&last_line).bill(&journal);
            }
        }
        ended
    }

    /// What may explain a failure.
    fn hint(&self) -> String {
        match self.withheld.join(", ") {
            names if names.is_empty() => names,
            names => format!(
                " (It does not get {names}, which the config names only for another model than `llm`.)"
            ),
        }
    }
}

fn failure(message: String) -> Fault {
    Fault::infrastructure(ErrorCause::Command, message)
}

#[async_trait]
impl Agent for CommandAgent {
    async fn play(&self, episode: &mut Episode) -> Result<Ending, Fault> {
        match &self.mcp_tools {
            Some(tools) => self.play_over_mcp(episode, tools).await,
            None => self.play_over_cdp(episode).await,
        }
    }

    fn prompt_hashes(&self) -> BTreeMap<String, String> {
        self.mcp_tools.as_deref().map(RemoteTools::hashes).unwrap_or_default()
    }

    fn file_hashes(&self) -> BTreeMap<String, String> {
        self.file_hashes.clone()
    }
}
