//! How each tab's requests for a page went: the status of the answer, or the network's error.

use std::collections::HashMap;

use chromiumoxide::cdp::browser_protocol::page::StopLoadingParams;
use url::Url;

use super::BrowserContext;
use super::state::{ContextState, Tab};
use crate::browser::addresses::host_and_port;
use crate::browser::assets::LoadFailure;
use crate::browser::truncate::brief;
use crate::types::PageLoad;

/// What a navigation ends with that became a download or has no content, and one that got an empty error page.
pub const NOT_FAILURES: [&str; 2] = ["net::ERR_ABORTED", "net::ERR_HTTP_RESPONSE_CODE_FAILURE"];
/// How Chromium's errors begin where it would not load the address, or wanted a password for it.
const REFUSALS: [&str; 8] = [
    "net::ERR_BLOCKED_",
    "net::ERR_CACHE_MISS",
    "net::ERR_DISALLOWED_URL_SCHEME",
    "net::ERR_FILE_",
    "net::ERR_INVALID_AUTH_CREDENTIALS",
    "net::ERR_INVALID_URL",
    "net::ERR_UNKNOWN_URL_SCHEME",
    "net::ERR_UNSAFE_",
];
/// The headers by which Cloudflare, Vercel, AWS and DataDome mark a page that they put in place of the site's.
const CHALLENGE_HEADERS: [&str; 4] = ["cf-mitigated", "x-vercel-mitigated", "x-amzn-waf-action", "x-dd-b"];
/// A page may reload itself for ever while a model thinks.
const MOST_UNREAD: usize = 100;

#[derive(Debug, Clone, Default)]
pub struct Arrival {
    /// Of its request, and of the document that it brings.
    pub id: String,
    pub load: PageLoad,
    /// Its error is none that a later try would meet for certain.
    pub is_cut_off: bool,
    /// By its headers.
    pub is_challenge: bool,
    pub has_refresh_header: bool,
}

impl Arrival {
    fn fall_silent(&mut self) -> PageLoad {
        (self.load.error, self.is_cut_off) = (Some(LoadFailure::silence().to_string()), true);
        self.load.clone()
    }

    fn of(id: &str, url: &str) -> Self {
        Self { id: id.into(), load: PageLoad { url: brief(url), ..PageLoad::default() }, ..Self::default() }
    }
}

/// The pages of one tab.
#[derive(Default)]
pub struct Arrivals {
    coming: Option<Arrival>,
    pub shown: Arrival,
    /// One that never came, and so left the page as it was.
    pub missed: Option<Arrival>,
}

impl Arrivals {
    /// How the tab's latest navigation ended.
    pub(super) fn latest(&self) -> &Arrival {
        self.missed.as_ref().unwrap_or(&self.shown)
    }

    /// A page that moves on to another path by itself is no longer the one that the server answered with.
    pub(super) fn move_within_document(&mut self, url: &str) {
        let path = |url: &str| Url::parse(url).map(|url| url.path().to_owned());
        if path(url) != path(&self.shown.load.url) {
            self.shown = Arrival::of(&self.shown.id, url);
        }
    }

    /// A redirect is a new request under the same id.
    pub(super) fn expect(&mut self, id: &str, url: &str) {
        self.coming = Some(Arrival::of(id, url));
    }

    fn by_id(&mut self, id: &str) -> Option<&mut Arrival> {
        self.coming.iter_mut().chain([&mut self.shown]).find(|arrival| arrival.id == id)
    }

    /// Chromium's second account of an answer is the only one where it shows no page, but tells of every hop.
    pub(super) fn note_answer(&mut self, id: &str, answer: PageAnswer<'_>) -> Option<()> {
        let PageAnswer { status, headers, is_final } = answer;
        let arrival = self.by_id(id)?;
        if is_final || (arrival.load.status.is_none() && status >= 400) {
            let has = |wanted: &str| headers.keys().any(|name| name.eq_ignore_ascii_case(wanted));
            arrival.load.status = Some(status);
            (arrival.is_challenge, arrival.has_refresh_header) =
                (CHALLENGE_HEADERS.into_iter().any(has), has("refresh"));
        }
        Some(())
    }
}

pub(super) struct PageAnswer<'a> {
    pub status: u16,
    pub headers: &'a HashMap<String, String>,
    pub is_final: bool,
}

impl BrowserContext {
    /// Stops the current tab from waiting for its next page.
    pub fn give_up_navigation(&self, state: &mut ContextState) -> Option<()> {
        let tab = state.tabs.last_mut()?;
        tab.cdp.post(StopLoadingParams::default());
        let (id, coming) = (tab.id, tab.arrivals.coming.take());
        self.close_if_empty(state, id);
        let mut missed = coming?;
        state.record(missed.fall_silent());
        state.tabs.last_mut()?.arrivals.missed = Some(missed);
        Some(())
    }

    pub(super) fn note_page_error(&self, tab: &mut Tab, id: &str, error: &str) -> Option<()> {
        let arrival =
            tab.arrivals.by_id(id).filter(|_| !error.is_empty() && !NOT_FAILURES.contains(&error))?;
        // Chromium only knows that its proxy failed.
        let cause = Url::parse(&arrival.load.url).ok().and_then(|url| self.gateway_failure(&url));
        arrival.is_cut_off = !matches!(cause, Some(LoadFailure::Permanent(_)))
            && !REFUSALS.iter().any(|start| error.starts_with(start));
        arrival.load.error = Some(cause.map_or(error.into(), |cause| cause.to_string()));
        Some(())
    }
}

impl ContextState {
    /// How the current tab's latest navigation ended. An outside agent may close its tab as it ends.
    pub fn latest_arrival(&self) -> Option<&Arrival> {
        let current = self.current().filter(|tab| tab.shows_a_page() || !self.is_handed_over());
        current.map(|tab| tab.arrivals.latest()).or(self.last_closed.as_ref())
    }

    /// The current tab gives up the rest of the page that it shows.
    pub fn note_stall(&mut self) -> Option<()> {
        let load = self.tabs.last_mut()?.arrivals.shown.fall_silent();
        self.record(load);
        Some(())
    }

    /// The tab now shows the document `id`.
    pub(super) fn note_arrival(&mut self, session: Option<&str>, id: &str) -> Option<()> {
        let Tab { arrivals, url, .. } = self.tab_of(session)?;
        let shown = arrivals.coming.take_if(|it| it.id == id).unwrap_or_else(|| Arrival::of(id, url));
        (arrivals.shown, arrivals.missed) = (shown.clone(), None);
        self.record(shown.load);
        Some(())
    }

    fn record(&mut self, load: PageLoad) {
        let Some(url) = Url::parse(&load.url).ok().filter(|url| url.scheme().starts_with("http")) else {
            return;
        };
        if load.status.is_some() {
            self.answering_hosts.insert(host_and_port(&url));
        }
        if self.page_loads.len() < MOST_UNREAD {
            self.page_loads.push(load);
        }
    }
}
