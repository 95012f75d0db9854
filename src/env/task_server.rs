//! A task's own server, which lives for one attempt.

use std::time::Duration;

use reqwest::StatusCode;
use tokio::process::Child;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::commands::{CommandValues, TaskCommands};
use crate::http::client_for;
use crate::jobs::{OutputTail, ProcessGroup};
use crate::site::{ReservedPort, url_on_server};
use crate::types::{ErrorCause, Fault, TaskCommand, shortened};

const POLL: Duration = Duration::from_millis(10);
/// For the last words of a server that has ended.
const DRAINING: Duration = Duration::from_millis(500);

/// Dropping it kills the server and all that it started.
pub struct TaskServer {
    pub start: Url,
    child: Child,
    log: OutputTail,
    reading: AbortOnDropHandle<()>,
    _group: ProcessGroup,
    _port: ReservedPort,
}

pub struct ServerLaunch<'a> {
    pub commands: &'a TaskCommands,
    pub command: &'a TaskCommand,
    /// Of the start page.
    pub path: &'a str,
    pub preferred_port: Option<u16>,
    pub seed: u64,
    pub log: OutputTail,
    pub limit: Duration,
}

impl ServerLaunch<'_> {
    /// Returns once the server answers.
    pub async fn start(self) -> Result<TaskServer, Fault> {
        let cannot_start = |error: std::io::Error| site_error(format!("cannot be started: {error}"));
        let port = ReservedPort::find(self.preferred_port).map_err(cannot_start)?;
        let start = url_on_server(port.number, self.path);
        let values = CommandValues { site: &start, seed: self.seed, answer: "" };
        let (group, mut child) = self.commands.spawn(self.command, values).map_err(cannot_start)?;
        let (log, stdout, stderr) = (self.log.clone(), child.stdout.take(), child.stderr.take());
        let reading = AbortOnDropHandle::new(tokio::spawn(async move {
            tokio::join!(log.read(stdout), log.read(stderr));
        }));
        let mut server = TaskServer { start, child, log: self.log, reading, _group: group, _port: port };
        match timeout(self.limit, server.until_it_answers()).await {
            Ok(answered) => answered.map(|()| server),
            Err(_) => Err(site_error(format!(
                "did not answer in {} s. It must listen on the port that {{port}} stands for. If it is slow to \
                 start, raise pipeline.task_code_timeout_seconds{}",
                self.limit.as_secs_f64(),
                server.last_words()
            ))),
        }
    }
}

impl TaskServer {
    async fn until_it_answers(&mut self) -> Result<(), Fault> {
        let client = client_for(&self.start).map_err(anyhow::Error::from)?;
        loop {
            // HEAD, so that a site which counts its visits sees the agent's as the first.
            let status = client.head(self.start.clone()).send().await.map(|response| response.status());
            self.check_alive().await?;
            if status.is_ok_and(|it| !matches!(it, StatusCode::BAD_GATEWAY | StatusCode::SERVICE_UNAVAILABLE))
            {
                return Ok(());
            }
            sleep(POLL).await;
        }
    }

    pub async fn check_alive(&mut self) -> Result<(), Fault> {
        let Ok(Some(status)) = self.child.try_wait() else { return Ok(()) };
        if !self.reading.is_finished() {
            let _ = timeout(DRAINING, &mut self.reading).await;
        }
        Err(site_error(format!("ended with {status}{}", self.last_words())))
    }

    fn last_words(&self) -> String {
        let line = self.log.last_line();
        if line.is_empty() { line } else { format!(". It last printed: {}", shortened(&line, 500)) }
    }
}

fn site_error(what: String) -> Fault {
    Fault::infrastructure(ErrorCause::Site, format!("the task's server {what}"))
}
