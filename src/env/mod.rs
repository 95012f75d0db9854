//! The environment in which agents act.
//!
//! [`Env::reset`] opens an [`Episode`] on a task, and nothing else opens a browser context. The episode's
//! [`Journal`] traces and meters it. `tools` is the schema of the actions as a model is offered them, `screen`
//! maps a model's coordinates, and `record` stores a finished attempt. A task's own code runs in `task_runner` and
//! `task_server`, and its programs only by leave of `commands`.

mod call_delay;
mod commands;
mod episode;
mod journal;
mod record;
mod reword;
mod screen;
mod task_runner;
mod task_server;
mod time_limit;
mod time_split;
pub mod tools;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use jiff::Timestamp;
use url::Url;

pub use commands::TaskCommands;
use episode::EpisodeParts;
pub use episode::{Episode, OwnBrowser, PageChart};
pub use journal::{Journal, JournalEntry};
pub use record::AttemptRecorder;
pub use reword::with_content;
pub use screen::Screen;
use task_runner::TaskRunner;
use task_server::{ServerLaunch, TaskServer};
pub use time_limit::within_time_limit;

pub use crate::browser::{
    Acted, Download, Element, ExcerptPart, LinkOutcome, Observation, PageFault, RandomPin, Screenshot,
    SuspectLink, excerpt, join_truncated,
};
use crate::browser::{Chromium, SiteScope, SiteSource, ViewSettings};
pub use crate::config::Clock;
use crate::config::{AgentSettings, BrowserSettings, Config, StorageState};
use crate::site::SiteServer;
use crate::types::{BadInput, ErrorCause, Fault, Task};

/// A browser, and the sites that its episodes are served. Clones share both.
#[derive(Clone)]
pub struct Env {
    chromium: Arc<Chromium>,
    server: Option<Arc<SiteServer>>,
    commands: Option<TaskCommands>,
    config: Arc<Config>,
}

pub struct EpisodeOptions {
    pub max_steps: u32,
    /// What the task's own code is given, to make one of its instances.
    pub seed: u64,
    /// On the virtual one, `seed` also seeds the pages, unless `browser.seed` does.
    pub clock: Clock,
    /// Where the pages' clock starts if neither a setting nor the task's row says. `None` is the real time, or on the
    /// virtual clock today's noon.
    pub start_time: Option<Timestamp>,
    pub random_pin: Option<RandomPin>,
    /// A page of the task's site to open in place of its start page. The task's `setup` does not run there.
    pub start_url: Option<Url>,
    /// The port for the task's own server, if that one is free.
    pub server_port: Option<u16>,
    /// Observations show the whole page, whatever `image.viewport_expansion` says.
    pub whole_page: bool,
    /// The agent drives a browser process of its own: see [`Episode::hand_over`].
    pub own_browser: bool,
    pub journal: Journal,
}

/// The benchmark's step limit, the real clock, and no trace.
impl Default for EpisodeOptions {
    fn default() -> Self {
        Self {
            max_steps: AgentSettings::default().max_steps,
            seed: 0,
            clock: Clock::Real,
            start_time: None,
            random_pin: None,
            start_url: None,
            server_port: None,
            whole_page: false,
            own_browser: false,
            journal: Journal::untraced(),
        }
    }
}

impl Env {
    /// Starts a browser on this machine, for sites that are served here: see [`Self::with_server`].
    pub async fn launch(config: &Config) -> anyhow::Result<Self> {
        let settings = BrowserSettings { cdp_url: None, ..config.browser.clone() };
        Ok(Self::new(Chromium::launch(&settings).await?, config))
    }

    /// As [`Self::launch`], or connects to the browser at `browser.cdp_url`.
    pub async fn launch_for_live_sites(config: &Config) -> anyhow::Result<Self> {
        Ok(Self::new(Chromium::launch_for_live_sites(&config.browser).await?, config))
    }

    fn new(chromium: Chromium, config: &Config) -> Self {
        Self { chromium: Arc::new(chromium), server: None, commands: None, config: Arc::new(config.clone()) }
    }

    pub fn with_server(&self, server: Option<SiteServer>) -> Self {
        Self { server: server.map(Arc::new), ..self.clone() }
    }

    /// For settings that were decided while the browser started.
    pub fn with_config(&self, config: &Config) -> Self {
        Self { config: Arc::new(config.clone()), ..self.clone() }
    }

    pub fn with_commands(&self, commands: Option<TaskCommands>) -> Self {
        Self { commands, ..self.clone() }
    }

    /// The same browser, with this one task's site served on a free port.
    pub async fn serving(&self, task: &Task, website_dir: &Path) -> Result<Self, BadInput> {
        const ANY_PORT: Option<u16> = Some(0);
        let server = SiteServer::start(website_dir, std::slice::from_ref(task), ANY_PORT).await?;
        Ok(self.with_server(Some(server)))
    }

    /// `None` for a task that is neither live nor served here.
    pub fn start_url(&self, task: &Task) -> Option<Url> {
        self.server.as_ref().map(|server| server.start_url(task)).or_else(|| task.live_url())
    }

    /// A new episode: a fresh browser context, with the start page loaded and set up.
    ///
    /// The future is large, and `forge` awaits it so deep that, unboxed, it overflows a debug build's stack.
    pub fn reset<'a>(
        &'a self,
        task: &'a Task,
        options: EpisodeOptions,
    ) -> BoxFuture<'a, Result<Episode, Fault>> {
        Box::pin(async move {
            let needs_setup = options.start_url.is_none();
            let mut episode = self.open_episode(task, options).await?;
            let loaded = episode.load_start(needs_setup).await;
            episode.begin();
            loaded.map(|()| episode)
        })
    }

    /// The work of [`Self::reset`], ahead of time: see [`Episode::begin_preloaded`]. `None` if it fails, or unless
    /// waiting leaves the page just as it is, which takes the virtual clock and a site of plain files.
    pub async fn preload(&self, task: &Task, options: EpisodeOptions) -> Option<Episode> {
        if options.clock != Clock::Virtual || !task.has_static_site() {
            return None;
        }
        let mut episode = Box::pin(self.open_episode(task, options)).await.ok()?;
        Box::pin(episode.load_start(true)).await.ok()?;
        episode.release_cpu();
        Some(episode)
    }

    async fn open_episode(&self, task: &Task, options: EpisodeOptions) -> Result<Episode, Fault> {
        let limit = Duration::from_secs_f64(self.config.pipeline.task_code_timeout_seconds);
        let (scope, server) = self.open_site(task, &options, limit).await?;
        let url = options.start_url.clone().unwrap_or_else(|| scope.start.clone());
        let (browser, is_virtual) = (&self.config.browser, options.clock == Clock::Virtual);
        let start_time = (self.config.start_time_for(task).or(options.start_time))
            .or_else(|| is_virtual.then(|| browser.noon_today()));
        let mut view = ViewSettings {
            viewport: self.config.viewport_for(task),
            image: self.config.image.clone(),
            clock: options.clock,
            start_time,
            seed: browser.seed.or(is_virtual.then_some(options.seed.cast_signed())),
            random_pin: options.random_pin,
        };
        if options.whole_page {
            view.image.viewport_expansion = -1;
        }
        let viewport = view.viewport;
        // Read anew each time, so that a sign-in can be renewed while a long run goes on.
        let sign_in = self.config.storage_state_for(task).as_ref().map(StorageState::read).transpose()?;
        let (mut session, own_browser) = if options.own_browser {
            let (session, process) = self.chromium.open_shared(scope, view).await?;
            (session, Some(OwnBrowser::new(process, url.clone())))
        } else {
            (self.chromium.open(scope, view).await?, None)
        };
        if let Some(state) = &sign_in {
            session.sign_in(state).await?;
        }
        let runner = TaskRunner { seed: options.seed, site: url, commands: self.commands.clone(), limit };
        let today = self.config.date_to_tell(task);
        let parts = EpisodeParts {
            task: task.clone(),
            today,
            start_time,
            viewport,
            session,
            own_browser,
            runner,
            server,
        };
        Ok(Episode::new(parts, options))
    }

    async fn open_site(
        &self,
        task: &Task,
        options: &EpisodeOptions,
        limit: Duration,
    ) -> Result<(SiteScope, Option<TaskServer>), Fault> {
        let search = self.config.agent.search_engine();
        let Some(command) = &task.code.server else {
            let start = self.start_url(task).ok_or_else(|| Fault::fatal("the task's site is not served"))?;
            let folder = self.server.as_ref().and_then(|server| server.folder(task));
            return Ok((
                SiteScope { start, source: folder.map_or(SiteSource::Live, SiteSource::Folder), search },
                None,
            ));
        };
        let commands = self.commands.as_ref().ok_or_else(untrusted)?;
        let log = options.journal.start_server_log();
        let (seed, preferred_port) = (options.seed, options.server_port);
        let server = ServerLaunch { commands, command, path: &task.url, preferred_port, seed, log, limit }
            .start()
            .await?;
        Ok((
            SiteScope {
                start: server.start.clone(),
                source: SiteSource::Program(commands.dir.clone()),
                search,
            },
            Some(server),
        ))
    }

    pub fn browser_version(&self) -> String {
        self.chromium.version()
    }

    /// The local and private origins that the network policy kept pages or agents from.
    pub fn refused_origins(&self) -> Vec<String> {
        self.chromium.refused_origins()
    }

    pub async fn close(&self) {
        self.chromium.close().await;
    }
}

fn untrusted() -> Fault {
    Fault::fatal("a task's commands run only with --trust-task-code")
}

/// Plays once more, from a new episode, if the browser crashed or hung. `play` is told of the fault before it.
pub async fn retry_after_crash<T, F>(mut play: impl FnMut(Option<Fault>) -> F) -> Result<T, Fault>
where
    F: Future<Output = Result<T, Fault>>,
{
    match play(None).await {
        Err(crash @ Fault::Infrastructure { cause: ErrorCause::Browser, .. }) => play(Some(crash)).await,
        first => first,
    }
}
