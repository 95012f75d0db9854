//! One attempt's use of the browser. `observe`, `read`, `act`, `settle` and `health` add their methods to it.

use std::collections::{HashMap, HashSet};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page::{
    BringToFrontParams, CreateIsolatedWorldParams, HandleJavaScriptDialogParams,
};
use url::Url;

use super::act::UnfinishedInput;
use super::cdp::Cdp;
use super::clock::Instant;
use super::context::{BrowserContext, Download, PageClock, PageFault};
use super::cpu_queue::CpuPermit;
use super::error::{BrowserError, SessionError, SessionResult};
use super::gateway::PROXY_REMEDY;
use super::health::at_the_start;
use super::network_policy::PolicyDecision;
use super::observation::{DocumentView, Observation};
use super::observe::Place;
use super::scripts::WORLD;
use super::world::IsolatedWorld;
use crate::config::ImageSettings;
use crate::types::{LostResource, PageLoad, Stopwatch, without_login};

/// A start page that does not arrive costs the whole attempt, so it gets longer than other pages.
const START_PATIENCE: Duration = Duration::from_secs(30);

/// One attempt's browser context and its tabs. Dropping it disposes of the context.
pub struct Session {
    pub(super) context: Arc<BrowserContext>,
    pub(super) image: ImageSettings,
    /// What was last observed in each tab, by the tab's id.
    pub(super) views: HashMap<u32, DocumentView>,
    /// The latest observation, which stands in for the page while a prompt dialog blocks it.
    pub(super) last_seen: Option<Observation>,
    /// Where the page stood when it last settled, which saves the next screenshot from asking.
    pub(super) settled_at: Option<Place>,
    /// Text that the model has been told came and went, since the latest observation.
    pub(super) told: Vec<String>,
    /// What the observed pages linked to, and their own addresses.
    pub(super) linked_files: HashSet<String>,
    /// Held from an action until its observation, unless the page has to be waited for.
    pub(super) cpu_permit: CpuPermit,
    /// The agent's time, which stands still while the browser waits for what is not the agent's doing.
    pub stopwatch: Stopwatch,
    /// The id of the one that the session began with.
    pub(super) network_process: Option<i64>,
    /// The document of the latest wall that did not clear itself in its time.
    pub(super) lasting_wall: Option<String>,
    pub(super) unfinished: UnfinishedInput,
    front_tab: u32,
}

/// The tab that the agent is in.
pub(super) struct CurrentTab {
    pub id: u32,
    pub target: String,
    pub cdp: Cdp,
    pub url: String,
}

impl Session {
    pub(super) async fn new(context: Arc<BrowserContext>, image: ImageSettings) -> SessionResult<Self> {
        let mut session = Self {
            cpu_permit: CpuPermit::new(context.has_virtual_clock()),
            context,
            image,
            stopwatch: Stopwatch::default(),
            views: HashMap::new(),
            last_seen: None,
            settled_at: None,
            told: Vec::new(),
            linked_files: HashSet::new(),
            network_process: None,
            lasting_wall: None,
            unfinished: UnfinishedInput::default(),
            front_tab: 0,
        };
        session.cpu_permit.take(&session.stopwatch).await;
        session.context.open_tab().await?;
        session.check_network_process().await?;
        Ok(session)
    }

    /// Loads the start page and lets it settle. What happened meanwhile shows in the first observation.
    pub async fn start(&mut self, url: &Url) -> Result<(), BrowserError> {
        self.context.state().dismiss_prompt();
        let opened = self.open_start_page(&without_login(url)).await;
        self.vouch_for(opened).await.map_err(|error| at_the_start(error, &self.context.setup.scratch_root))
    }

    async fn open_start_page(&mut self, url: &Url) -> SessionResult<()> {
        let site_error = |why| SessionError::Site(format!("the start page cannot be opened: {why}"));
        match self.load(url, Instant::now() + START_PATIENCE).await {
            Err(SessionError::Refused(why)) => return Err(site_error(why)),
            loaded => loaded?,
        }
        self.settle(Duration::ZERO).await?;
        let seems_cleared = self.outwait_wall().await?;
        let has_no_page = self.context.state().current().is_none_or(|tab| !tab.shows_a_page());
        if let Some(why) = self.context.state().refusal.clone().filter(|_| has_no_page) {
            return Err(site_error(format!(
                "it leads on, but {why}. If the task needs that origin, add it to browser.allow"
            )));
        }
        let load = self.context.state().latest_arrival().map(|arrival| arrival.load.clone());
        let Some(load) = load.filter(|load| load.has_failed() && !seems_cleared) else { return Ok(()) };
        let remedy = match load.status {
            Some(401) => {
                ". To sign in, set browser.storage_state, or put the user and password in the address"
            }
            Some(407) => PROXY_REMEDY,
            _ => "",
        };
        Err(site_error(format!("{url} answers with {}{remedy}", load.outcome())))
    }

    /// The agent's search engine, if it has one that the network policy lets it open.
    pub fn search_engine(&self) -> Option<Url> {
        let policy = &self.context.setup.policy;
        policy
            .scope
            .search
            .clone()
            .filter(|url| policy.decide(url, "Document", "GET") == PolicyDecision::Allow)
    }

    /// For a page that is not to be observed yet.
    pub fn release_cpu(&mut self) {
        self.cpu_permit.release();
    }

    pub fn page_clock(&self) -> PageClock {
        self.context.page_clock()
    }

    /// Leaves dialogs to an outside agent, and follows the tab in which it last opened a page.
    pub fn hand_over(&mut self) {
        let mut state = self.context.state();
        state.outside_agents_time = Some(self.stopwatch.clone());
        // It could not attach to a page that stands still.
        state.dismiss_prompt();
    }

    /// Whether a prompt dialog waits for the agent. Until it is answered, the page stands still.
    pub fn has_prompt(&self) -> bool {
        self.context.state().prompt.is_some()
    }

    /// Dismisses the prompt dialog that is open, and any that open before the next action or observation.
    pub fn dismiss_prompts(&self) {
        let mut state = self.context.state();
        state.dismisses_prompts = true;
        state.dismiss_prompt();
    }

    /// The files that were downloaded since the last call. A PDF that is opened is a download too.
    pub fn take_downloads(&mut self) -> Vec<Download> {
        mem::take(&mut self.context.state().downloads)
    }

    /// As [`Self::take_downloads`], for the attempt's record, which gets all of them.
    pub fn take_unrecorded_downloads(&mut self) -> Vec<Download> {
        mem::take(&mut self.context.state().unrecorded_downloads)
    }

    /// How the navigations ended, in any tab, since the last call.
    pub fn take_page_loads(&mut self) -> Vec<PageLoad> {
        mem::take(&mut self.context.state().page_loads)
    }

    /// What went wrong in the pages since the last call.
    pub fn take_page_faults(&mut self) -> Vec<PageFault> {
        mem::take(&mut self.context.state().faults)
    }

    /// What the pages went without, so far.
    pub fn lost_resources(&self) -> Vec<LostResource> {
        self.context.state().lost_resources.clone()
    }

    /// Brings the current tab to the front, since only there does it draw. A page may have closed the last one.
    pub(super) async fn tab(&mut self) -> SessionResult<CurrentTab> {
        self.check_health()?;
        if self.context.state().tabs.is_empty() {
            self.context.open_tab().await?;
        }
        let state = self.context.state();
        self.views.retain(|id, _| state.tabs.iter().any(|tab| tab.id == *id));
        let tab = state.current().ok_or_else(|| SessionError::Lost("the tab closed".into()))?;
        if mem::replace(&mut self.front_tab, tab.id) != tab.id {
            tab.cdp.post(BringToFrontParams::default());
        }
        // An outside agent left it open, and it would block every call.
        if tab.has_dialog {
            tab.cdp.post(HandleJavaScriptDialogParams::new(false));
        }
        Ok(CurrentTab { id: tab.id, target: tab.target.clone(), cdp: tab.cdp.clone(), url: tab.url.clone() })
    }

    pub(super) async fn main_world(&mut self) -> SessionResult<IsolatedWorld> {
        let tab = self.tab().await?;
        self.world_of(&tab.cdp, &tab.target).await
    }

    /// A frame in which no script has run yet, or may run, has no world until it is asked for.
    pub(super) async fn world_of(&self, tab: &Cdp, frame: &str) -> SessionResult<IsolatedWorld> {
        let known = || self.context.state().tab_of(tab.session())?.worlds.get(frame).cloned();
        if let Some(world) = known() {
            return Ok(world);
        }
        let create = CreateIsolatedWorldParams::new(frame.to_owned());
        let own = self
            .context
            .state()
            .tab_of(tab.session())
            .and_then(|tab| tab.isolated_frames.get(frame).cloned());
        own.as_ref()
            .unwrap_or(tab)
            .call(CreateIsolatedWorldParams { world_name: Some(WORLD.into()), ..create })
            .await?;
        let world = known().ok_or_else(|| SessionError::Lost("the frame went away".into()))?;
        world.evaluate(format!("void (globalThis.webforge ?? {})", self.context.scripts.page())).await?;
        Ok(world)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.context.dispose();
    }
}
