//! Chromium: its process, a context for each attempt, and seeing, acting and settling in it.

use std::path::PathBuf;

use url::Url;

use crate::config::{BrowserSettings, ImageSettings};
use crate::types::{Action, Image, Rect, Viewport};

/// A failure that is not the agent's. An action that merely did not work is an [`Acted`].
#[derive(Debug, Clone, thiserror::Error)]
pub enum BrowserError {
    /// There is no browser, or it does not start. It says how to install one.
    #[error("{0}")]
    Unavailable(String),
    /// The browser or the tab crashed, or the page hangs. A new session may do better.
    #[error("{0}")]
    Broken(String),
    /// The start page cannot be reached, or answers with an error.
    #[error("{0}")]
    Site(String),
}

pub fn find_executable(_settings: &BrowserSettings) -> Result<PathBuf, BrowserError> {
    todo!()
}

/// One browser process, which is started anew when it has died or hangs. It never outlives the program.
pub struct Chromium {}

impl Chromium {
    pub async fn launch(_settings: &BrowserSettings) -> Result<Self, BrowserError> {
        todo!()
    }

    pub fn version(&self) -> String {
        todo!()
    }

    /// A fresh context with one blank tab.
    pub async fn open(&self, _scope: Scope, _image: &ImageSettings) -> Result<Session, BrowserError> {
        todo!()
    }

    pub async fn close(&self) {
        todo!()
    }
}

/// Where a session may go.
#[derive(Debug, Clone)]
pub enum Scope {
    /// The origin of this URL, which we serve.
    Site(Url),
    Live,
}

/// One attempt's browser context and its tabs. Dropping it disposes of the context.
pub struct Session {}

impl Session {
    /// Loads the start page and lets it settle. What happened meanwhile shows in the first observation.
    pub async fn start(&mut self, _url: &Url) -> Result<(), BrowserError> {
        todo!()
    }

    pub async fn observe(&mut self, _screenshot: Screenshot) -> Result<Observation, BrowserError> {
        todo!()
    }

    /// Does the action, and waits for what it set off.
    pub async fn act(&mut self, _action: &Action) -> Result<Acted, BrowserError> {
        todo!()
    }

    /// The whole page, in or out of the viewport, as Markdown.
    pub async fn markdown(&mut self) -> Result<String, BrowserError> {
        todo!()
    }

    /// What the latest observation covers, as an indented tree of roles and names with the same indexes.
    pub async fn accessibility_tree(&mut self) -> Result<String, BrowserError> {
        todo!()
    }

    /// The files that were downloaded since the last call. A PDF that is opened is a download too.
    pub fn take_downloads(&mut self) -> Vec<Download> {
        todo!()
    }

    /// What went wrong in the pages since the last call.
    pub fn take_page_faults(&mut self) -> Vec<PageFault> {
        todo!()
    }

    /// The absolute address of every link in the page and its frames, shown or not.
    pub async fn links(&mut self) -> Result<Vec<Url>, BrowserError> {
        todo!()
    }
}

#[derive(Debug, Clone)]
pub struct Download {
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PageFault {
    /// An exception or rejection that nothing caught. `source` is the script's address and line.
    Script { source: String, message: String },
    /// A request to the page's own site that failed, or was answered with 400 or more.
    Request { page: String, url: String, status: Option<u16> },
    /// A request for another host, whether or not it was let through.
    OutsideHost { page: String, url: String },
}

/// A plain screenshot of `area` cut down to `regions`, with the rest blanked and `elements` marked.
pub fn excerpt(_plain: &Image, _area: Viewport, _regions: &[Rect], _elements: &[Element]) -> Option<Image> {
    todo!()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Screenshot {
    None,
    Plain,
    /// With the indexes drawn on it.
    Marked,
    MarkedInBlack,
}

#[derive(Debug, Clone)]
pub struct Observation {
    pub url: String,
    pub title: String,
    /// All that a model is shown: URL, title, tabs, scroll position, then `content`.
    pub text: String,
    /// The lines of the page alone, in reading order.
    pub content: String,
    pub elements: Vec<Element>,
    pub screenshot: Option<Image>,
    /// The CSS pixels that the screenshot shows.
    pub area: Viewport,
    /// The CSS pixels of the page that lie above what was observed.
    pub above: u32,
    pub below: u32,
}

/// Something on the page that a person could use.
#[derive(Debug, Clone)]
pub struct Element {
    pub index: u32,
    pub tag: String,
    pub label: String,
    /// `[index]<tag state>label`.
    pub line: String,
    pub rect: Rect,
    /// A number for each of its ancestors, outermost first. Elements are as near as their paths are alike.
    pub path: Vec<u32>,
}

/// What came of an action.
#[derive(Debug, Clone)]
pub struct Acted {
    pub ok: bool,
    /// For the model: what happened, with any dialog, download, new tab or passing text. It starts with
    /// `Error:` unless `ok`.
    pub message: String,
}
