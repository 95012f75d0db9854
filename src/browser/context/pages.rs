//! What happens in a tab: navigations, documents and script errors.

use std::sync::Arc;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;

use super::BrowserContext;
use super::state::{ContextState, Navigation, PageFault, Tab};
use crate::browser::cdp::{Cdp, CdpEvent};
use crate::browser::clock::Instant;
use crate::browser::scripts::WORLD;
use crate::browser::world::IsolatedWorld;

/// How long a navigation, tab or download that a page asked for may take to begin.
pub const BEGIN_PATIENCE: Duration = Duration::from_secs(3);

/// The fields that the events about frames have between them.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct FrameEvent {
    frame_id: String,
    url: String,
    disposition: String,
}

#[derive(Deserialize)]
struct Navigated {
    frame: Frame,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Frame {
    id: String,
    loader_id: String,
    url: String,
    unreachable_url: Option<String>,
    mime_type: String,
}

impl BrowserContext {
    pub(super) fn on_page_event(
        self: &Arc<Self>,
        state: &mut ContextState,
        event: &CdpEvent<'_>,
    ) -> Option<()> {
        let is_handed_over = state.is_handed_over();
        let tab = state.tab_of(event.session)?;
        match event.method {
            "Page.frameRequestedNavigation" | "Page.frameStartedLoading" | "Page.frameStartedNavigating" => {
                self.on_departure(tab, event.method, event.parse()?);
            }
            "Page.frameNavigated" => {
                let Navigated { frame } = event.parse()?;
                let (id, document) = (tab.id, frame.loader_id.clone());
                let pdf = (frame.mime_type == "application/pdf").then(|| frame.url.clone());
                if self.on_arrival(tab, frame) {
                    if let Some(url) = pdf {
                        let name = url.split('?').next()?.rsplit('/').next()?;
                        let name = percent_decode_str(name).decode_utf8_lossy().into_owned();
                        self.fetch_file(state, url, name);
                    }
                    state.note_arrival(event.session, &document);
                    // Nothing else tells which tab an outside agent is using.
                    if is_handed_over {
                        state.make_current(id);
                    }
                }
            }
            "Page.navigatedWithinDocument" | "Page.frameStoppedLoading" | "Page.frameDetached" => {
                let FrameEvent { frame_id, url, .. } = event.parse()?;
                tab.loading.remove(&frame_id);
                if event.method == "Page.frameDetached" {
                    tab.outside.retain(|_, awaited| awaited.frame != frame_id);
                }
                if frame_id == tab.target {
                    on_halt(tab, url);
                }
            }
            "Page.windowOpen" if event.parse::<FrameEvent>()?.url.starts_with("http") => {
                state.tab_expected_until = Some(Instant::now() + BEGIN_PATIENCE);
            }
            "Runtime.executionContextCreated" => {
                let world = add_world(
                    tab,
                    self.browser.for_session(event.session?),
                    &event.parse::<Value>()?["context"],
                )?;
                if !state.clipboard.is_empty() {
                    self.tell_clipboard(&world, &state.clipboard);
                }
            }
            "Runtime.executionContextDestroyed" => {
                let destroyed: Value = event.parse()?;
                tab.worlds.retain(|_, world| destroyed["executionContextUniqueId"] != world.id());
            }
            "Runtime.executionContextsCleared" => {
                tab.worlds.retain(|_, world| world.session.session() != event.session)
            }
            "Runtime.exceptionThrown" => {
                let fault = script_fault(tab, &event.parse::<Value>()?["exceptionDetails"]);
                state.fault(fault);
            }
            _ => return None,
        }
        Some(())
    }

    fn on_departure(
        &self,
        tab: &mut Tab,
        method: &str,
        FrameEvent { frame_id, url, disposition }: FrameEvent,
    ) {
        let is_request = method == "Page.frameRequestedNavigation";
        if is_request && (disposition != "currentTab" || !url.starts_with("http")) {
            return;
        }
        if frame_id != tab.target {
            tab.loading.insert(frame_id, Instant::now() + self.timer_limit());
        } else if !is_request {
            tab.navigation = Navigation::Started;
        } else if tab.navigation != Navigation::Started {
            tab.navigation = Navigation::Requested(Instant::now() + BEGIN_PATIENCE);
        }
    }

    /// Says whether it was the main frame.
    fn on_arrival(&self, tab: &mut Tab, frame: Frame) -> bool {
        let is_main = frame.id == tab.target;
        tab.outside.retain(|_, awaited| !is_main && awaited.frame != frame.id);
        if is_main {
            tab.url = frame.unreachable_url.unwrap_or(frame.url);
            tab.navigation = Navigation::Idle;
            // The document itself may still be on its way.
            tab.requests.retain(|id, _| *id == frame.loader_id);
            tab.loading.clear();
            tab.loading.insert(frame.id, Instant::now() + self.timer_limit());
        }
        is_main
    }
}

/// The main frame has stopped loading, or has moved to `url` within its document.
fn on_halt(tab: &mut Tab, url: String) {
    // A page may stop loading, or change its address, just after it has asked to leave.
    if tab.navigation == Navigation::Started {
        tab.navigation = Navigation::Idle;
    }
    if !url.is_empty() {
        tab.arrivals.move_within_document(&url);
        tab.url = url;
    }
}

fn add_world(tab: &mut Tab, session: Cdp, context: &Value) -> Option<IsolatedWorld> {
    let frame = context["auxData"]["frameId"].as_str().filter(|_| context["name"] == WORLD)?;
    let world =
        IsolatedWorld::new(tab.cdp.clone(), session, context["uniqueId"].as_str()?, context["id"].as_i64()?);
    tab.worlds.insert(frame.into(), world.clone());
    Some(world)
}

fn script_fault(tab: &Tab, details: &Value) -> PageFault {
    let thrown = &details["exception"];
    let words =
        [&thrown["description"], &thrown["value"], &details["text"]].into_iter().find_map(Value::as_str);
    let line = details["lineNumber"].as_u64().unwrap_or(0) + 1;
    PageFault::Script {
        source: format!("{}:{line}", details["url"].as_str().unwrap_or(&tab.url)),
        message: words.and_then(|words| words.lines().next()).unwrap_or_default().into(),
    }
}
