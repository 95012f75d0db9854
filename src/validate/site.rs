//! A task's site while it is served: episodes on it, and its addresses and faults as findings name them.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::finding::{Check, Findings};
use crate::env::{Clock, Env, Episode, EpisodeOptions, PageFault, Screenshot, retry_after_crash};
use crate::site::{SiteFolder, url_on_server};
use crate::types::{Fault, Task};

#[derive(Clone)]
pub struct ServedSite<'a> {
    pub task: &'a Task,
    /// `None` where the task has its own server.
    pub folder: Option<SiteFolder>,
    /// On such a server, each episode has this page on another port.
    pub start: Url,
    /// What the observations of a replay carry.
    pub screenshot: Screenshot,
    /// What the task's own code is given.
    pub seed: u64,
    env: Env,
}

impl<'a> ServedSite<'a> {
    /// On seed 0, and with no screenshots.
    pub async fn serve(env: &Env, task: &'a Task, website_dir: &Path) -> Result<Self, String> {
        let (screenshot, seed) = (Screenshot::None, 0);
        if task.code.server.is_some() {
            let (start, env) = (url_on_server(80, &task.url), env.clone());
            return Ok(Self { task, folder: None, start, screenshot, seed, env });
        }
        let folder = Some(SiteFolder::of(website_dir, task)?);
        let env = env.serving(task, website_dir).await.map_err(|bad| bad.to_string())?;
        let start = env.start_url(task).ok_or("the site is not served")?;
        Ok(Self { task, folder, start, screenshot, seed, env })
    }

    pub fn with_seed(&self, seed: u64) -> Self {
        Self { seed, ..self.clone() }
    }

    /// A visitor who has never been here, on this page.
    pub async fn visit(&self, url: &Url, clock: Clock) -> Result<Episode, Fault> {
        self.visit_with(url, EpisodeOptions { clock, ..self.options() }).await
    }

    pub fn options(&self) -> EpisodeOptions {
        let options = EpisodeOptions { seed: self.seed, ..EpisodeOptions::default() };
        EpisodeOptions { max_steps: self.task.max_steps().unwrap_or(options.max_steps), ..options }
    }

    pub async fn visit_with(&self, url: &Url, options: EpisodeOptions) -> Result<Episode, Fault> {
        if *url == self.start {
            return self.env.reset(self.task, options).await;
        }
        if self.task.code.setup.is_none() && self.folder.is_some() {
            return self
                .env
                .reset(self.task, EpisodeOptions { start_url: Some(url.clone()), ..options })
                .await;
        }
        // A `setup` runs only on the start page, and only there does a server tell its port.
        let mut episode = self.env.reset(self.task, options).await?;
        let mut url = url.clone();
        // It fails only for an address that can have no port.
        let _ = url.set_port(episode.start_url().port());
        episode.load(&url).await.map(|()| episode)
    }

    /// The file that an address on the site leads to.
    pub fn file(&self, url: &Url) -> Option<PathBuf> {
        self.folder.as_ref()?.find(url.path()).map(|found| found.path().into())
    }

    /// The start of the addresses of the site's files.
    pub fn base(&self) -> Url {
        let own_folder =
            self.start.path_segments().and_then(|mut segments| segments.next()).unwrap_or_default();
        let is_prefix = self.folder.as_ref().is_some_and(|folder| !folder.root.join(own_folder).exists());
        let base = self.start.join(&if is_prefix { format!("/{own_folder}/") } else { "/".into() });
        base.unwrap_or_else(|_| self.start.clone())
    }

    /// An address without the origin, whose port differs in every run. One on another host stays whole.
    pub fn name(&self, url: &str) -> String {
        match Url::parse(url) {
            Ok(url) if url.host() == self.start.host() => {
                let path = &url[Position::BeforePath..];
                let inner = path.strip_prefix(self.base().path()).filter(|inner| !inner.is_empty());
                percent_decode_str(inner.unwrap_or(path)).decode_utf8_lossy().into()
            }
            _ => url.into(),
        }
    }

    /// Text from the browser, without the origin in its addresses.
    pub fn tidy(&self, text: &str) -> String {
        text.replace(self.base().as_str(), "").replace(&self.start.origin().ascii_serialization(), "")
    }

    pub fn report_faults(&self, episode: &mut Episode, findings: &mut Findings) {
        for fault in episode.take_page_faults() {
            match fault {
                PageFault::Script { source, message } => {
                    findings.warning(
                        Check::Script,
                        &self.name(&source),
                        format!("a script throws: {message}"),
                    );
                }
                PageFault::Request { page, url, status: Some(404) } => {
                    self.report_missing(&page, &url, findings)
                }
                PageFault::Request { page, url, status } => {
                    let cause = status.map(|status| format!(" with HTTP {status}")).unwrap_or_default();
                    let message = format!("the request for {} fails{cause}", self.name(&url));
                    findings.warning(Check::Asset, &self.name(&page), message);
                }
                PageFault::OutsideHost { page, url } => self.report_outside(&page, &url, findings),
            }
        }
    }

    pub fn report_missing(&self, page: &str, url: &str, findings: &mut Findings) {
        let message = format!("it needs {}, which is missing", self.name(url));
        findings.warning(Check::Asset, &self.name(page), message);
    }

    pub fn report_outside(&self, page: &str, url: &str, findings: &mut Findings) {
        let message = format!("it needs {url}, from an outside host. Put a copy into the site");
        findings.warning(Check::OutsideHost, &self.name(page), message);
    }
}

/// An address without its query and fragment: one file has one layout, whichever record it shows.
pub fn file_of(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Restarts after a crash, since a page is only to blame for what happens twice. The inner error is the page's.
pub async fn blame_page<T, F>(mut play: impl FnMut() -> F) -> anyhow::Result<Result<T, String>>
where
    F: Future<Output = Result<T, Fault>>,
{
    match retry_after_crash(|_| Box::pin(play())).await {
        Err(Fault::Fatal(error)) => Err(error),
        played => Ok(played.map_err(|fault| fault.to_string())),
    }
}
