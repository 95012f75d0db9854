//! The user's own agent, as a process for each attempt. `docs/own-agent.md` is its contract.

mod answer;
mod files;
mod output;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Stdio;

use async_trait::async_trait;
use tokio::process::{Child, Command};

use super::{Agent, AgentSetup};
use crate::env::Episode;
use crate::jobs::ProcessGroup;
use crate::types::{BadInput, Ending, ErrorCause, Fault};
use output::OutputStream;

pub struct CommandAgent {
    program: PathBuf,
    arguments: Vec<String>,
    file_hashes: BTreeMap<String, String>,
    /// Environment variables that it does not get.
    withheld: Vec<String>,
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
        Ok(Self { program, arguments: arguments.to_vec(), file_hashes, withheld })
    }

    fn start(&self, episode: &Episode) -> Result<(ProcessGroup, Child), Fault> {
        let Some(browser) = episode.own_browser() else {
            return Err(Fault::fatal("the command has no browser"));
        };
        std::fs::create_dir_all(&browser.artifact_dir).map_err(|error| {
            Fault::fatal(format!("cannot write {}: {error}", browser.artifact_dir.display()))
        })?;
        let mut command = Command::new(&self.program);
        for name in &self.withheld {
            command.env_remove(name);
        }
        command
            .args(&self.arguments)
            .env("WEBFORGE_TASK_ID", episode.task_id().as_str())
            .env("WEBFORGE_TASK_PROMPT", episode.prompt())
            .env("WEBFORGE_START_URL", browser.start_url.as_str())
            .env("WEBFORGE_CDP_URL", &browser.cdp_url)
            .env("WEBFORGE_ARTIFACT_DIR", &browser.artifact_dir)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        ProcessGroup::spawn(command)
            .map_err(|error| failure(format!("cannot start {}: {error}", self.program.display())))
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
        episode.begin_turn()?;
        // Later failures of the task's `done` are not heard, so a broken one must show now.
        episode.is_done().await?;
        episode.hand_over();
        let (group, mut child) = self.start(episode)?;
        let (mut stdout, mut stderr) =
            (OutputStream::new("stdout", episode.journal()), OutputStream::new("stderr", episode.journal()));
        let pipes = (child.stdout.take(), child.stderr.take());
        let reading = futures::future::join(stdout.read(pipes.0), stderr.read(pipes.1));
        let status = tokio::select! {
            status = group.wait_reading(&mut child, reading) => status,
            ended = episode.until_done() => return Err(ended),
        };
        let (last_line, last_words) = (stdout.finish(), stderr.finish());

        match status.map_err(|error| failure(format!("cannot wait for the command: {error}")))? {
            status if status.success() => Ok(answer::read(&last_line.map_err(failure)?, episode.journal())),
            status => Err(failure(format!(
                "the command ended with {status}. {}{}",
                last_words.unwrap_or_default(),
                self.hint()
            ))),
        }
    }

    fn file_hashes(&self) -> BTreeMap<String, String> {
        self.file_hashes.clone()
    }

    fn drives_own_browser(&self) -> bool {
        true
    }
}
