//! Tabs as they open, close and crash, and the frames and workers that have sessions of their own.

use std::collections::HashMap;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::emulation::{
    SetDeviceMetricsOverrideParams, SetFocusEmulationEnabledParams, SetLocaleOverrideParams,
    SetTimezoneOverrideParams,
};
use chromiumoxide::cdp::browser_protocol::page::{
    AddScriptToEvaluateOnNewDocumentParams, SetInterceptFileChooserDialogParams,
};
use chromiumoxide::cdp::browser_protocol::target::{
    CloseTargetParams, CreateTargetParams, FilterEntry, SetAutoAttachParams, TargetFilter,
};
use chromiumoxide::cdp::browser_protocol::{network, page};
use chromiumoxide::cdp::js_protocol::runtime;
use serde::Deserialize;

use super::BrowserContext;
use super::arrivals::Arrivals;
use super::state::{ContextState, Navigation, Tab};
use crate::browser::cdp::{Cdp, CdpEvent};
use crate::browser::clock::{Instant, timeout};
use crate::browser::error::{SessionError, SessionResult};
use crate::browser::scripts::WORLD;
use crate::browser::user_agent;
use crate::types::Viewport;

const ATTACH_DEADLINE: Duration = Duration::from_secs(30);
const SET_UP_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TargetAttached {
    pub session_id: String,
    pub target_info: TargetInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TargetInfo {
    target_id: String,
    r#type: String,
    url: String,
    opener_id: Option<String>,
    #[serde(default)]
    can_access_opener: bool,
    pub browser_context_id: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TargetDetached {
    pub session_id: String,
}

/// Attaches to each new target of these types, and holds it until it has been set up.
pub fn hold_new(types: &[&str]) -> SetAutoAttachParams {
    let entries = types.iter().map(|&kind| FilterEntry { exclude: None, r#type: Some(kind.into()) });
    SetAutoAttachParams {
        flatten: Some(true),
        filter: Some(TargetFilter::new(entries.collect::<Vec<_>>())),
        ..SetAutoAttachParams::new(true, true)
    }
}

impl BrowserContext {
    /// Opens a blank tab, which becomes the current one.
    pub async fn open_tab(&self) -> SessionResult<()> {
        let side = self.has_tiny_windows().then_some(1);
        let params = CreateTargetParams {
            width: side,
            height: side,
            // Full Chromium refuses a size for a tab that would join a window.
            new_window: side.map(|_| true),
            browser_context_id: self.protocol_id(),
            ..CreateTargetParams::new("about:blank")
        };
        let target: String = self.browser.call(params).await?.target_id.into();
        let attached =
            |state: &ContextState| Some(state.tabs.iter().find(|tab| tab.target == target)?.cdp.clone());
        let attached = self.wait_for(Instant::now() + ATTACH_DEADLINE, attached).await;
        let tab =
            attached.ok_or_else(|| SessionError::Infrastructure("Chromium did not open a tab".into()))?;
        // Once this is answered, so is all of the set-up.
        tab.call(runtime::GetIsolateIdParams::default()).await.map(drop)
    }

    /// A tab that was opened for a page which does not come has nothing to show, and never draws.
    pub fn close_if_empty(&self, state: &mut ContextState, id: u32) {
        let is_only_tab = state.tabs.len() == 1;
        for tab in state.tabs.extract_if(.., |tab| tab.id == id && tab.url.is_empty() && !is_only_tab) {
            self.browser.post(CloseTargetParams::new(tab.target));
        }
    }

    pub(super) fn on_tab_event(&self, state: &mut ContextState, event: &CdpEvent<'_>) -> Option<()> {
        match event.method {
            "Target.attachedToTarget" => {
                let TargetAttached { session_id, target_info } = event.parse()?;
                let cdp = self.browser.for_session(&session_id);
                match target_info.r#type.as_str() {
                    "page" => self.adopt(state, cdp, target_info),
                    "iframe" => {
                        self.set_up(state, &cdp, SET_UP_PATIENCE);
                        state.tab_of(event.session)?.isolated_frames.insert(target_info.target_id, cdp);
                    }
                    kind => {
                        self.tell_user_agent(&cdp);
                        // A service worker stands in for the server, whose time is real: a page would wait for ever
                        // for an answer that it had put off.
                        if self.scripts.clock.can_stand() && kind != "service_worker" {
                            self.catch_worker(state, &cdp, &target_info.url);
                        }
                        cdp.post(runtime::RunIfWaitingForDebuggerParams::default());
                    }
                }
            }
            "Target.detachedFromTarget" => {
                let TargetDetached { session_id } = event.parse()?;
                state.forget_realms(&session_id);
                state.shared_time.forget(&session_id);
                let stays = |cdp: &Cdp| cdp.session() != Some(&session_id);
                let closed =
                    state.tabs.extract_if(.., |tab| !stays(&tab.cdp)).filter(Tab::shows_a_page).last();
                state.last_closed =
                    closed.map(|tab| tab.arrivals.latest().clone()).or(state.last_closed.take());
                for tab in &mut state.tabs {
                    tab.isolated_frames.retain(|_, frame| stays(frame));
                    tab.worlds.retain(|_, world| stays(&world.session));
                }
            }
            "Inspector.targetCrashed" => {
                state
                    .tab_of(event.session)?
                    .cdp
                    .fail_calls(&SessionError::Infrastructure("the tab crashed".into()));
                state.has_crashed = true;
            }
            _ => return None,
        }
        Some(())
    }

    fn adopt(&self, state: &mut ContextState, cdp: Cdp, target_info: TargetInfo) {
        let Viewport { width, height } = self.setup.settings.viewport;
        cdp.post(SetDeviceMetricsOverrideParams {
            screen_width: Some(width.into()),
            screen_height: Some(height.into()),
            dont_set_visible_size: Some(self.is_unwatched()),
            ..SetDeviceMetricsOverrideParams::new(width, height, 1.0, false)
        });
        self.shrink_surface(&cdp);
        // A tab that is cut off from its opener gets no process, and so takes no command, until it is let go.
        let has_process = target_info.opener_id.is_none() || target_info.can_access_opener;
        self.set_up(state, &cdp, if has_process { SET_UP_PATIENCE } else { Duration::ZERO });
        let expected = state.tab_expected_until.take().filter(|_| target_info.opener_id.is_some());
        state.tabs.push(Tab {
            id: state.tabs_opened,
            target: target_info.target_id,
            cdp,
            url: String::new(),
            arrivals: Arrivals::default(),
            worlds: HashMap::new(),
            isolated_frames: HashMap::new(),
            navigation: expected.map_or(Navigation::Idle, Navigation::Requested),
            loading: HashMap::new(),
            requests: HashMap::new(),
            early_failures: HashMap::new(),
            outside: HashMap::new(),
            has_dialog: false,
            has_room_for_pop_ups: !self.has_tiny_windows(),
        });
        state.tabs_opened += 1;
    }

    fn tell_user_agent(&self, session: &Cdp) {
        session.post(user_agent::override_with(&self.setup.user_agent, &self.setup.settings.locale));
    }

    /// The commands run in order, and the tab or frame is held until the last.
    fn set_up(&self, state: &mut ContextState, tab: &Cdp, patience: Duration) {
        let settings = &self.setup.settings;
        self.tell_user_agent(tab);
        tab.post(SetLocaleOverrideParams { locale: Some(settings.locale.clone()) });
        tab.post(SetTimezoneOverrideParams::new(&settings.timezone));
        tab.post(SetFocusEmulationEnabledParams::new(true));
        tab.post(page::EnableParams::default());
        tab.post(runtime::EnableParams::default());
        // Bodies are never read, so Chromium need not keep them.
        tab.post(network::EnableParams {
            max_total_buffer_size: Some(0),
            max_resource_buffer_size: Some(0),
            ..network::EnableParams::default()
        });
        tab.post(self.requests_to_pause());
        if settings.cdp_url.is_some() {
            // Chromium holds a worker even if it was not asked to attach to one.
            tab.post(hold_new(&["iframe", "worker"]));
        } else if self.scripts.clock.can_stand() {
            tab.post(hold_new(&["worker"]));
        }
        tab.post(runtime::AddBindingParams::new(&self.scripts.clipboard_binding));
        if self.has_virtual_clock() {
            tab.post(runtime::AddBindingParams::new(&self.scripts.cookie_binding));
        }
        tab.post(SetInterceptFileChooserDialogParams::new(true));
        // The blank page on which an attempt begins is left at once, and the scripts would be a twentieth of its start.
        let is_for_present_too = state.tabs_opened > 0 || self.protocol_id().is_none();
        for (source, world) in [(self.scripts.hooks(), None), (self.scripts.page(), Some(WORLD.into()))] {
            tab.post(AddScriptToEvaluateOnNewDocumentParams {
                world_name: world,
                run_immediately: Some(is_for_present_too),
                ..AddScriptToEvaluateOnNewDocumentParams::new(source)
            });
        }
        self.share_time(&mut state.shared_time, tab, is_for_present_too);
        // A navigation holds back the commands that the page has not yet taken, which would then come too late.
        let (taken, tab) = (tab.call(runtime::GetIsolateIdParams::default()), tab.clone());
        tokio::spawn(async move {
            timeout(patience, taken).await;
            tab.post(runtime::RunIfWaitingForDebuggerParams::default());
        });
    }
}
