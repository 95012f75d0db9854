//! A task's site while it is served: sessions on it, and its addresses and faults as findings name them.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::Validator;
use super::finding::{Check, Findings};
use crate::browser::{BrowserError, PageFault, Session, SiteScope};
use crate::site::{SiteFolder, SiteServer};
use crate::types::Task;

pub struct Site<'a> {
    pub task: &'a Task,
    pub folder: SiteFolder,
    pub start: Url,
    pub validator: Validator<'a>,
    _server: SiteServer,
}

impl<'a> Site<'a> {
    pub async fn serve(validator: Validator<'a>, task: &'a Task, website_dir: &Path) -> Result<Self, String> {
        const ANY_PORT: Option<u16> = Some(0);
        let folder = SiteFolder::of(website_dir, task)?;
        let server = SiteServer::start(website_dir, std::slice::from_ref(task), ANY_PORT).await;
        let server = server.map_err(|bad| bad.to_string())?;
        Ok(Self { task, folder, start: server.start_url(task), validator, _server: server })
    }

    /// A visitor who has never been here, on this page.
    pub async fn visit(&self, url: &Url) -> Result<Session, BrowserError> {
        let Validator { chromium, image, .. } = self.validator;
        let mut session = chromium
            .open(SiteScope { start: self.start.clone(), folder: Some(self.folder.clone()) }, image)
            .await?;
        session.start(url).await?;
        Ok(session)
    }

    /// The file that an address on the site leads to.
    pub fn file(&self, url: &Url) -> Option<PathBuf> {
        self.folder.find(url.path()).map(|found| found.path().into())
    }

    /// The start of the addresses of the site's files.
    pub fn base(&self) -> Url {
        let own_folder =
            self.start.path_segments().and_then(|mut segments| segments.next()).unwrap_or_default();
        let is_prefix = !self.folder.root.join(own_folder).exists();
        let base = self.start.join(&if is_prefix { format!("/{own_folder}/") } else { "/".into() });
        base.unwrap_or_else(|_| self.start.clone())
    }

    /// An address without the origin, whose port differs in every run. One on another host stays whole.
    pub fn name(&self, url: &str) -> String {
        match Url::parse(url) {
            Ok(url) if url.origin() == self.start.origin() => {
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

    pub fn report_faults(&self, session: &mut Session, findings: &mut Findings) {
        for fault in session.take_page_faults() {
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

pub fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

/// Tries once more if the browser broke, since a page is only to blame for what happens twice. The inner error
/// is the page's.
pub async fn twice<T, F>(mut attempt: impl FnMut() -> F) -> Result<Result<T, String>, BrowserError>
where
    F: Future<Output = Result<T, BrowserError>>,
{
    let outcome = match attempt().await {
        Err(BrowserError::Infrastructure(_)) => attempt().await,
        first => first,
    };
    match outcome {
        Ok(value) => Ok(Ok(value)),
        Err(BrowserError::Infrastructure(cause) | BrowserError::Site(cause)) => Ok(Err(cause)),
        Err(unavailable) => Err(unavailable),
    }
}
