//! A tab's requests: fencing them, knowing which are still loading, and noting those that fail.

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::fetch::{
    ContinueRequestParams, FailRequestParams, FulfillRequestParams, HeaderEntry,
};
use chromiumoxide::cdp::browser_protocol::network::ErrorReason;
use chromiumoxide::cdp::browser_protocol::target::CloseTargetParams;
use serde::Deserialize;
use tokio::time::Instant;
use url::Url;

use super::Context;
use super::state::{Navigation, PageFault, State};
use crate::browser::cdp::{Cdp, Event};
use crate::browser::fence::Ruling;

/// `fetch` and `XMLHttpRequest` are followed in the page instead, where it is known what caused them.
const AWAITED_TYPES: [&str; 5] = ["Document", "Font", "Image", "Script", "Stylesheet"];

/// The fields that the events about requests have between them.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct RequestEvent {
    request_id: String,
    loader_id: String,
    frame_id: String,
    #[serde(alias = "resourceType")]
    r#type: String,
    request: Request,
    response: Response,
    canceled: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    url: String,
    method: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    status: u16,
}

impl Context {
    pub(super) fn on_request_event(self: &Arc<Self>, state: &mut State, event: &Event<'_>) -> Option<()> {
        match event.method {
            "Fetch.requestPaused" => self.rule_on(state, event.session, event.parse()?),
            "Network.requestWillBeSent" => self.on_sent(state, event.session, event.parse()?),
            "Network.responseReceived" => {
                let RequestEvent { request_id, frame_id, r#type, response, .. } = event.parse()?;
                let tab = state.tab_of(event.session)?;
                if r#type == "Document" && frame_id == tab.target {
                    tab.status = Some(response.status);
                }
                let url = tab.requests.remove(&request_id).filter(|_| response.status >= 400)?;
                let fault = PageFault::Request { page: tab.url.clone(), url, status: Some(response.status) };
                state.fault(fault);
                Some(())
            }
            "Network.loadingFinished" | "Network.loadingFailed" => {
                let RequestEvent { request_id, canceled, .. } = event.parse()?;
                let tab = state.tab_of(event.session)?;
                tab.loading.remove(&request_id);
                let has_failed = event.method == "Network.loadingFailed" && !canceled;
                if let Some(url) = tab.requests.remove(&request_id).filter(|_| has_failed) {
                    let fault = PageFault::Request { page: tab.url.clone(), url, status: None };
                    state.fault(fault);
                }
                Some(())
            }
            _ => None,
        }
    }

    fn on_sent(&self, state: &mut State, session: Option<&str>, sent: RequestEvent) -> Option<()> {
        let tab = state.tab_of(session)?;
        let url = Url::parse(&sent.request.url).ok().filter(|url| url.scheme().starts_with("http"))?;
        let fence = &self.setup.fence;
        let is_page = sent.r#type == "Document" && sent.frame_id == tab.target;
        let is_own = fence.is_site(&url)
            || (fence.is_live()
                && (is_page || Url::parse(&tab.url).is_ok_and(|page| page.origin() == url.origin())));
        // A worker's script has no loader, and its end is never reported here.
        if AWAITED_TYPES.contains(&sent.r#type.as_str()) && !sent.loader_id.is_empty() {
            let is_vital = is_own || matches!(sent.r#type.as_str(), "Script" | "Stylesheet");
            let max = Duration::from_millis(self.setup.settings.settle_max_ms);
            let patience = if is_vital { max } else { self.timer_limit() };
            tab.loading.insert(sent.request_id.clone(), Instant::now() + patience);
        }
        if !is_own {
            let fault = PageFault::OutsideHost { page: tab.url.clone(), url: url.into() };
            state.fault(fault);
        } else if url.path() != "/favicon.ico" {
            tab.requests.insert(sent.request_id, url.into());
        }
        Some(())
    }

    fn rule_on(
        self: &Arc<Self>,
        state: &mut State,
        session: Option<&str>,
        paused: RequestEvent,
    ) -> Option<()> {
        let is_only_tab = state.tabs.len() == 1;
        let tab = state.tab_of(session)?;
        let RequestEvent { request_id: id, frame_id, r#type, request, .. } = paused;
        let Ok(url) = Url::parse(&request.url) else {
            tab.cdp.post(FailRequestParams::new(id, ErrorReason::BlockedByClient));
            return None;
        };
        match self.setup.fence.rule(&url, &r#type, &request.method) {
            Ruling::Allow => tab.cdp.post(ContinueRequestParams::new(id)),
            Ruling::Supply => drop(tokio::spawn(Arc::clone(self).supply(tab.cdp.clone(), id, url))),
            Ruling::Refuse if r#type == "Document" && frame_id == tab.target => {
                // An aborted navigation leaves the page as it is, where any other error would replace it.
                tab.cdp.post(FailRequestParams::new(id, ErrorReason::Aborted));
                tab.navigation = Navigation::Idle;
                if tab.url.is_empty() && !is_only_tab {
                    self.browser.post(CloseTargetParams::new(tab.target.clone()));
                    state.tabs.retain(|tab| tab.cdp.session() != session);
                }
                state.refusal = self.setup.fence.objection(&url);
            }
            Ruling::Refuse => tab.cdp.post(FailRequestParams::new(id, ErrorReason::BlockedByClient)),
        }
        Some(())
    }

    async fn supply(self: Arc<Self>, tab: Cdp, id: String, url: Url) {
        let Some(asset) = self.setup.assets.get(&url, &self.setup.user_agent).await else {
            return tab.post(FailRequestParams::new(id, ErrorReason::ConnectionFailed));
        };
        tab.post(FulfillRequestParams {
            response_headers: Some(
                asset.headers.iter().map(|(name, value)| HeaderEntry::new(name, value)).collect(),
            ),
            body: Some(asset.base64_body.clone().into()),
            ..FulfillRequestParams::new(id, asset.status)
        });
    }
}
