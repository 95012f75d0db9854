//! The time that all of a context's documents and workers share, and stopping it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use chromiumoxide::cdp::browser_protocol::animation::SetPlaybackRateParams;
use chromiumoxide::cdp::browser_protocol::page::{
    AddScriptToEvaluateOnNewDocumentParams, RemoveScriptToEvaluateOnNewDocumentParams,
};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;
use tokio::sync::oneshot;

use super::{BrowserContext, ContextState, Realm};
use crate::browser::cdp::Cdp;
use crate::browser::scripts::ClockHooks;
use crate::config::{BrowserSettings, Clock};

/// In milliseconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PageTime {
    /// It stands at this date.
    At(i64),
    /// It runs this far ahead of the real time.
    Offset(i64),
}

impl Default for PageTime {
    fn default() -> Self {
        Self::Offset(0)
    }
}

impl PageTime {
    pub(super) fn at_the_start(settings: &BrowserSettings) -> Self {
        let start = settings.start_time.map_or(Self::default(), |start| Self::At(start.as_millisecond()));
        if settings.clock == Clock::Virtual { start.standing() } else { start.running() }
    }

    pub fn now(self) -> i64 {
        match self {
            Self::At(date) => date,
            Self::Offset(offset) => Timestamp::now().as_millisecond() + offset,
        }
    }

    fn standing(self) -> Self {
        Self::At(self.now())
    }

    fn running(self) -> Self {
        match self {
            Self::At(date) => Self::Offset(date - Timestamp::now().as_millisecond()),
            running => running,
        }
    }

    fn stands(self) -> bool {
        matches!(self, Self::At(_))
    }
}

#[derive(Default)]
pub struct SharedTime {
    pub time: PageTime,
    /// The holds that want the real clock to stand, and those that need it to run.
    stops: u32,
    runs: u32,
    has_stood: bool,
    preserved_cookies: Option<oneshot::Sender<()>>,
    /// By session. To drop one removes the script that tells the session's new documents the time.
    announcements: HashMap<String, oneshot::Sender<()>>,
}

impl SharedTime {
    pub(super) fn forget(&mut self, session: &str) {
        self.announcements.remove(session);
    }
}

/// Stops the real clock of a served site's pages. On any other it does nothing.
#[derive(Clone, Default)]
pub struct PageClock(Weak<BrowserContext>);

/// Lasts until it is dropped.
#[must_use]
pub struct ClockHold {
    clock: PageClock,
    count: fn(&mut SharedTime) -> &mut u32,
}

impl PageClock {
    pub fn stop(&self) -> ClockHold {
        self.hold(|shared| &mut shared.stops)
    }

    /// Whatever stops it. An action that runs beside a model call needs the page to answer.
    pub(in crate::browser) fn keep_running(&self) -> ClockHold {
        self.hold(|shared| &mut shared.runs)
    }

    fn hold(&self, count: fn(&mut SharedTime) -> &mut u32) -> ClockHold {
        self.change(|shared| *count(shared) += 1);
        ClockHold { clock: self.clone(), count }
    }

    fn change(&self, change: impl FnOnce(&mut SharedTime)) {
        let Some(context) = self.0.upgrade() else { return };
        let state = &mut *context.state();
        change(&mut state.shared_time);
        let SharedTime { time, stops, runs, .. } = state.shared_time;
        // Behind a prompt dialog a page would hear of it too late, and the next page's time would lie before its own.
        let stands = stops > 0 && runs == 0 && state.prompt.is_none();
        if stands == time.stands() {
            return;
        }
        context.set_time(state, if stands { time.standing() } else { time.running() });
        state.shared_time.has_stood = true;
        state.shared_time.preserved_cookies = stands.then(|| context.preserve_cookies());
        state.sessions().for_each(|session| session.post(playback_rate(stands)));
        state.realms.iter().for_each(|realm| context.tell_of_holds(&state.shared_time, realm));
    }
}

impl Drop for ClockHold {
    fn drop(&mut self) {
        self.clock.change(|shared| *(self.count)(shared) -= 1);
    }
}

fn playback_rate(stands: bool) -> SetPlaybackRateParams {
    SetPlaybackRateParams::new(if stands { 0.0 } else { 1.0 })
}

impl BrowserContext {
    pub fn page_clock(self: &Arc<Self>) -> PageClock {
        PageClock(if self.scripts.clock == ClockHooks::Stoppable {
            Arc::downgrade(self)
        } else {
            Weak::new()
        })
    }

    /// For the documents and workers to come. Those that are there must be told by themselves.
    pub fn set_time(&self, state: &mut ContextState, time: PageTime) {
        state.shared_time.time = time;
        for session in Vec::from_iter(state.sessions().cloned()) {
            self.announce_time(&mut state.shared_time, &session, false);
        }
    }

    /// For a new tab or frame, once it has been given the hooks.
    pub(super) fn share_time(&self, shared: &mut SharedTime, session: &Cdp, is_for_present_too: bool) {
        if shared.time.stands() {
            session.post(playback_rate(true));
        }
        self.announce_time(shared, session, is_for_present_too);
    }

    /// Also for a new document, which may have begun just as the real clock stopped or started.
    pub(super) fn tell_of_holds(&self, shared: &SharedTime, realm: &Realm) {
        if shared.has_stood {
            drop(self.control::<()>(realm, "hold", json!(shared.time.stands())));
        }
    }

    pub(super) fn start_call(&self, time: PageTime) -> String {
        format!("{}.start({})", self.scripts.control, json!(time))
    }

    /// A document must know the time before its first script runs, and may be forbidden to ask.
    fn announce_time(&self, shared: &mut SharedTime, session: &Cdp, is_for_present_too: bool) {
        let added = session.call(AddScriptToEvaluateOnNewDocumentParams {
            run_immediately: Some(is_for_present_too),
            ..AddScriptToEvaluateOnNewDocumentParams::new(self.start_call(shared.time))
        });
        let (current, outdated) = oneshot::channel();
        shared.announcements.insert(session.session().unwrap_or_default().into(), current);
        let session = session.clone();
        tokio::spawn(async move {
            if let (Ok(added), _) = tokio::join!(added, outdated) {
                session.post(RemoveScriptToEvaluateOnNewDocumentParams::new(added.identifier));
            }
        });
    }
}
