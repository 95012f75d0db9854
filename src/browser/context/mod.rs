//! One browser context, kept up to date by the browser's events.
//!
//! `router` finds the context that an event is for; `tabs`, `pages`, `requests` (with `arrivals`, `external_assets`,
//! `loads` and `login`), `dialogs`, `downloads` (with `fetched_files`), `clipboard`, `cookies` and `realms` (with
//! `page_time`) handle it; and `state` is what they leave for the session to read.

mod arrivals;
mod clipboard;
mod cookies;
mod dialogs;
mod downloads;
mod external_assets;
mod fetched_files;
mod loads;
mod login;
mod page_time;
mod pages;
mod realms;
mod requests;
mod router;
mod state;
mod tabs;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::browser::{
    BrowserContextId, PermissionDescriptor, PermissionSetting, SetPermissionParams,
};
use chromiumoxide::cdp::browser_protocol::target::DisposeBrowserContextParams;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::Notify;
use url::Url;

pub use arrivals::{Arrival, NOT_FAILURES};
pub use dialogs::{FileChooser, OpenPrompt};
pub use downloads::Download;
pub use page_time::{ClockHold, PageClock, PageTime};
pub use pages::BEGIN_PATIENCE;
pub use realms::Realm;
pub use router::EventRouter;
pub use state::{ContextState, PageFault, RequestEffect, Tab};

use super::assets::{AssetFetcher, LoadFailure};
use super::cdp::{Cdp, CdpEvent};
use super::clock::{Instant, timeout_at};
use super::gateway::Gateway;
use super::network_policy::NetworkPolicy;
use super::process::ScratchRoot;
use super::scripts::{InitScripts, RandomPin};
use crate::config::{BrowserSettings, Clock};
use crate::site::ServeErrorWatch;

/// Some waits end by the clock or with the process, of which no event tells.
const RECHECK: Duration = Duration::from_millis(50);
/// However low `settle_max_ms` is set, a page is given this long to arrive.
pub const LEAST_PAGE_PATIENCE: Duration = Duration::from_secs(10);

pub struct ContextSetup {
    pub settings: BrowserSettings,
    pub random_pin: Option<RandomPin>,
    pub user_agent: String,
    /// None for a hosted browser, as is the gateway.
    pub downloads: Option<PathBuf>,
    pub scratch_root: ScratchRoot,
    pub assets: Arc<AssetFetcher>,
    pub policy: Arc<NetworkPolicy>,
    pub gateway: Option<Gateway>,
    /// None for a live task.
    pub serve_errors: Option<Arc<ServeErrorWatch>>,
}

pub struct BrowserContext {
    pub browser: Cdp,
    pub setup: ContextSetup,
    pub scripts: InitScripts,
    /// None for the browser's default context.
    id: Option<String>,
    state: Mutex<ContextState>,
    changed: Notify,
}

impl BrowserContext {
    pub fn new(browser: Cdp, id: Option<String>, setup: ContextSetup) -> Arc<Self> {
        // A live site's server runs on whatever we do, and an outside agent's calls to its model are not seen.
        let scripts =
            InitScripts::new(&setup.settings, setup.random_pin, !setup.policy.is_live() && id.is_some());
        let context = Self { browser, setup, scripts, id, state: Mutex::default(), changed: Notify::new() };
        context.state().shared_time.time = PageTime::at_the_start(&context.setup.settings);
        context.allow_downloads();
        context.allow_copying();
        Arc::new(context)
    }

    pub fn state(&self) -> MutexGuard<'_, ContextState> {
        self.state.lock()
    }

    /// Gives what `look` finds as soon as it finds something, or nothing at the deadline or after a failure.
    pub async fn wait_for<T>(
        &self,
        deadline: Instant,
        look: impl Fn(&ContextState) -> Option<T>,
    ) -> Option<T> {
        loop {
            let changed = self.changed.notified();
            let found = look(&self.state());
            if found.is_some()
                || Instant::now() >= deadline
                || self.browser.is_closed()
                || self.state().has_failed()
            {
                return found;
            }
            timeout_at(deadline.min(Instant::now() + RECHECK), changed).await;
        }
    }

    pub fn settle_limit(&self) -> Duration {
        Duration::from_millis(self.setup.settings.settle_max_ms)
    }

    /// How long a page, or a script or style sheet that it needs, is given to arrive.
    pub fn page_patience(&self) -> Duration {
        self.settle_limit().max(LEAST_PAGE_PATIENCE)
    }

    /// Why the latest connection to this host failed, where the gateway knows.
    pub fn gateway_failure(&self, url: &Url) -> Option<LoadFailure> {
        self.setup.gateway.as_ref()?.failure(url)
    }

    pub fn dispose(&self) {
        if let Some(id) = self.protocol_id() {
            self.browser.post(DisposeBrowserContextParams::new(id));
        }
    }

    /// Prompts for permissions are all denied, but a person's browser copies without one.
    fn allow_copying(&self) {
        let permission = PermissionDescriptor::new("clipboard-write");
        self.browser.post(SetPermissionParams {
            browser_context_id: self.protocol_id(),
            ..SetPermissionParams::new(permission, PermissionSetting::Granted)
        });
    }

    pub fn protocol_id(&self) -> Option<BrowserContextId> {
        self.id.clone().map(Into::into)
    }

    pub fn has_virtual_clock(&self) -> bool {
        self.setup.settings.clock == Clock::Virtual
    }

    /// How long a page is awaited for what it can do without. The virtual clock must not move on for a busy machine.
    fn timer_limit(&self) -> Duration {
        let settings = &self.setup.settings;
        if self.has_virtual_clock() {
            self.page_patience()
        } else {
            Duration::from_millis(settings.settle_timer_ms)
        }
    }

    /// `None` is an event that is of no concern here.
    fn handle(self: &Arc<Self>, event: &CdpEvent<'_>) -> Option<()> {
        let state = &mut *self.state();
        let may_abandon = ["Page.frameNavigated", "Target.detachedFromTarget", "Network.loadingFailed"];
        let writes = may_abandon.contains(&event.method).then(|| state.unanswered_writes());
        match event.method.split_once('.')?.0 {
            _ if event.method == "Runtime.bindingCalled" => {
                self.on_clipboard_call(state, event).or_else(|| self.on_cookie_call(state, event))
            }
            _ if event.method == "Fetch.authRequired" => self.on_challenge(state, event),
            _ if event.method.starts_with("Page.javascriptDialog")
                || event.method == "Page.fileChooserOpened" =>
            {
                self.on_dialog_event(state, event)
            }
            "Target" | "Inspector" => self.on_tab_event(state, event),
            "Page" | "Runtime" => {
                self.follow_realms(state, event);
                self.on_page_event(state, event)
            }
            _ if event.method == "Debugger.paused" => self.on_worker_paused(state, event),
            "Fetch" | "Network" => self.on_request_event(state, event),
            "Browser" => self.on_download_event(state, event),
            "Input" => {
                event.parse::<serde_json::Value>().map(|mut drag| state.dragged = Some(drag["data"].take()))
            }
            _ => None,
        }?;
        if writes.is_some_and(|before| state.unanswered_writes() < before) {
            state.abandoned_write = Some(Instant::now());
        }
        self.changed.notify_waiters();
        Some(())
    }
}
