//! What is known of a context.

use std::collections::{HashMap, HashSet};

use url::Url;

use super::arrivals::{Arrival, Arrivals};
use super::dialogs::{FileChooser, OpenPrompt};
use super::downloads::{Download, PendingDownload};
use super::external_assets::PendingAsset;
use super::loads::LoadCounts;
use super::page_time::SharedTime;
use super::realms::Realm;
use super::requests::RequestEvent;
use crate::browser::assets::LoadFailure;
use crate::browser::cdp::Cdp;
use crate::browser::clock::Instant;
use crate::browser::error::SessionError;
use crate::browser::truncate::brief;
use crate::browser::wording::Wording;
use crate::browser::world::IsolatedWorld;
use crate::types::{LostResource, PageLoad, Stopwatch};

/// A page that raises dialogs or errors in a loop must fill neither the prompt nor the memory.
const MOST_NOTES: usize = 12;
const MOST_FAULTS: usize = 200;
const MOST_LOSSES: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum PageFault {
    /// An exception or rejection that nothing caught. `source` is the script's address and line.
    Script { source: String, message: String },
    /// A request to the page's own site that failed, or was answered with 400 or more.
    Request { page: String, url: String, status: Option<u16> },
    /// A request for another host, whether or not it was let through.
    OutsideHost { page: String, url: String },
}

#[derive(Default)]
pub struct ContextState {
    /// In the order in which they were last used: the current tab is the last.
    pub tabs: Vec<Tab>,
    pub tabs_opened: u32,
    /// A page has asked for a tab that has not come yet, and is given until then.
    pub tab_expected_until: Option<Instant>,
    /// What the model has yet to be told.
    pub notes: Vec<String>,
    pub wording: Wording,
    /// Why the network policy turned back a navigation since the action began.
    pub refusal: Option<String>,
    /// A sign-in is being restored, and no site may be asked for a page.
    pub serves_blank_pages: bool,
    pub prompt: Option<OpenPrompt>,
    /// The pages are being read or checked, and no agent is there to answer one.
    pub dismisses_prompts: bool,
    pub unanswered_prompts: u32,
    /// One that the latest action opened.
    pub file_chooser: Option<FileChooser>,
    pub faults: Vec<PageFault>,
    pub lost_resources: Vec<LostResource>,
    /// Those that kept a page waiting in vain, and have not answered since.
    pub silent_hosts: HashSet<String>,
    /// All text that the agent has handed to the pages, in lower case.
    pub typed: String,
    /// Those of the addresses that it has typed, less any that the task or the user named. Each with its port.
    pub typed_hosts: HashSet<String>,
    /// Those from which a page has come.
    pub answering_hosts: HashSet<String>,
    /// That of the latest tab to close.
    pub last_closed: Option<Arrival>,
    /// The navigations that the trace has yet to be told of.
    pub page_loads: Vec<PageLoad>,
    pub loads: LoadCounts,
    /// While they are held back, each with its session.
    pub held_requests: Option<Vec<(String, RequestEvent)>>,
    /// The dates of the virtual clock, by each cookie's `name=value;path`.
    pub cookie_expiries: HashMap<String, i64>,
    pub shared_time: SharedTime,
    /// In the order of their making. None are kept for a clock that cannot stand.
    pub realms: Vec<Realm>,
    /// The names of those that are yet to get the hooks, by session.
    pub caught_workers: HashMap<String, String>,
    /// As `hooks/clipboard.js` reported it.
    pub clipboard: String,
    /// The requests that were given the start URL's password.
    pub signed_in: HashSet<String>,
    /// By their ids.
    pub downloading: HashMap<String, PendingDownload>,
    /// The latest few, for an agent that reads them.
    pub downloads: Vec<Download>,
    /// Those that the attempt's record has yet to get.
    pub unrecorded_downloads: Vec<Download>,
    pub has_begun_download: bool,
    /// A page has asked for a download that has not begun yet, and is given until then.
    pub download_expected_until: Option<Instant>,
    /// The data of a native drag that the mouse has begun.
    pub dragged: Option<serde_json::Value>,
    /// When a page last went away with a write to its site unanswered. Chromium never tells how that ends.
    pub abandoned_write: Option<Instant>,
    pub has_crashed: bool,
    /// The first fault that robbed a page of something. Nothing that the pages show can be trusted after it.
    pub failure: Option<SessionError>,
    /// Chromium dropped a request for want of something, which may be room in the temporary folder.
    pub was_short_of_resources: bool,
    /// Set while an outside agent is driving.
    pub outside_agents_time: Option<Stopwatch>,
}

pub struct OpenRequest {
    pub url: Url,
    /// It is for the page's own site.
    pub is_own: bool,
    /// What it may do to the site's state, for as long as it has no answer.
    pub unanswered: Option<RequestEffect>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RequestEffect {
    Reads,
    Writes,
}

pub struct Tab {
    /// The model's name for it.
    pub id: u32,
    /// The protocol's name for it, and for its main frame.
    pub target: String,
    pub cdp: Cdp,
    /// Empty until its first page has arrived.
    pub url: String,
    pub arrivals: Arrivals,
    /// Our isolated world in each frame, by the frame's id.
    pub worlds: HashMap<String, IsolatedWorld>,
    /// The frames that have a process and so a session of their own, by their ids. Only a browser that someone else
    /// started has any.
    pub isolated_frames: HashMap<String, Cdp>,
    pub navigation: Navigation,
    /// Frames and requests that are loading, by id, each with the time until which it is waited for.
    pub loading: HashMap<String, Instant>,
    /// By id.
    pub requests: HashMap<String, OpenRequest>,
    /// Error statuses that Chromium told of before their requests, by the id of the request.
    pub early_failures: HashMap<String, LoadFailure>,
    /// By the id of the request.
    pub outside: HashMap<String, PendingAsset>,
    /// An outside agent has yet to answer it.
    pub has_dialog: bool,
    pub has_room_for_pop_ups: bool,
}

/// Where the main frame stands on its way to another document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Navigation {
    Idle,
    /// The page asked for it. It may never begin, so it is believed only until then.
    Requested(Instant),
    /// Until it ends, Chromium holds back every command to the page.
    Started,
}

impl Tab {
    pub fn is_navigating(&self) -> bool {
        match self.navigation {
            Navigation::Idle => false,
            Navigation::Requested(until) => Instant::now() < until,
            Navigation::Started => true,
        }
    }

    pub fn needs_outside_file(&self) -> bool {
        self.outside.values().any(|awaited| awaited.is_needed)
    }

    pub fn is_loading(&self) -> bool {
        let now = Instant::now();
        self.is_navigating() || self.needs_outside_file() || self.loading.values().any(|&until| now < until)
    }

    /// A site's page, and not a blank one.
    pub fn shows_a_page(&self) -> bool {
        self.url.starts_with("http")
    }

    pub fn main_world(&self) -> Option<&IsolatedWorld> {
        self.worlds.get(&self.target)
    }
}

impl ContextState {
    pub fn current(&self) -> Option<&Tab> {
        self.tabs.last()
    }

    /// Says whether there is such a tab.
    pub fn make_current(&mut self, id: u32) -> bool {
        self.tabs.sort_by_key(|tab| tab.id == id);
        self.current().is_some_and(|tab| tab.id == id)
    }

    pub fn tab_of(&mut self, session: Option<&str>) -> Option<&mut Tab> {
        let is_meant = |cdp: &Cdp| cdp.session() == session;
        self.tabs.iter_mut().find(|tab| is_meant(&tab.cdp) || tab.isolated_frames.values().any(is_meant))
    }

    /// Those that hold documents.
    pub fn sessions(&self) -> impl Iterator<Item = &Cdp> {
        self.tabs.iter().flat_map(|tab| tab.isolated_frames.values().chain([&tab.cdp]))
    }

    pub fn unanswered_writes(&self) -> usize {
        let requests = self.tabs.iter().flat_map(|tab| tab.requests.values());
        requests.filter(|it| it.is_own && it.unanswered == Some(RequestEffect::Writes)).count()
    }

    /// Whether another document or tab is about to take the place of the current one.
    pub fn is_navigating(&self) -> bool {
        self.tab_expected_until.is_some_and(|until| Instant::now() < until)
            || self.current().is_some_and(Tab::is_navigating)
    }

    pub fn is_loading(&self) -> bool {
        let now = Instant::now();
        self.is_navigating()
            || !self.downloading.is_empty()
            || self.download_expected_until.is_some_and(|until| now < until && !self.has_begun_download)
            || self.current().is_some_and(Tab::is_loading)
    }

    /// An outside agent is driving, and answers dialogs itself.
    pub fn is_handed_over(&self) -> bool {
        self.outside_agents_time.is_some()
    }

    pub fn has_failed(&self) -> bool {
        self.has_crashed || self.failure.is_some()
    }

    pub fn fail(&mut self, failure: SessionError) {
        self.failure.get_or_insert(failure);
    }

    /// The first reason for each address stands, since Chromium only repeats it in vaguer words.
    pub fn note_loss(&mut self, url: &Url, loss: &LoadFailure) {
        let url = brief(url.as_str());
        if self.lost_resources.len() < MOST_LOSSES && self.lost_resources.iter().all(|lost| lost.url != url) {
            self.lost_resources.push(LostResource { url, reason: loss.to_string() });
        }
    }

    pub fn note(&mut self, note: String) {
        if self.notes.len() < MOST_NOTES && !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn fault(&mut self, fault: PageFault) {
        if self.faults.len() < MOST_FAULTS && !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }
}
