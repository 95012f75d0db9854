//! A tab's requests: applying the network policy, knowing which are still loading, and noting those that fail.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide::cdp::browser_protocol::fetch::{
    ContinueRequestParams, EnableParams, FailRequestParams, FulfillRequestParams, HeaderEntry, RequestPattern,
};
use chromiumoxide::cdp::browser_protocol::network::{ErrorReason, ResourceType};
use serde::Deserialize;
use url::Url;

use super::BrowserContext;
use super::arrivals::PageAnswer;
use super::external_assets::{AssetRequest, PendingAsset};
use super::state::{ContextState, Navigation, OpenRequest, PageFault, RequestEffect};
use crate::browser::assets::{LoadFailure, is_needed};
use crate::browser::cdp::CdpEvent;
use crate::browser::clock::Instant;
use crate::browser::error::SessionError;
use crate::browser::network_policy::{PolicyDecision, SiteSource};
use crate::browser::truncate::brief;
use crate::browser::user_agent;

/// `fetch` and `XMLHttpRequest` are followed in the page instead, where it is known what caused them.
const AWAITED_TYPES: [&str; 5] = ["Document", "Font", "Image", "Script", "Stylesheet"];
/// Those by which a page saves and loads its state.
const DATA_TYPES: [&str; 4] = ["Document", "Fetch", "Ping", "XHR"];
/// How Chromium's errors begin when a connection failed, as opposed to a rule of the web forbidding the request.
const CONNECTION_ERRORS: [&str; 15] = [
    "net::ERR_ADDRESS_",
    "net::ERR_CERT_",
    "net::ERR_CONNECTION_",
    "net::ERR_CONTENT_LENGTH_MISMATCH",
    "net::ERR_EMPTY_RESPONSE",
    "net::ERR_HTTP2_",
    "net::ERR_INCOMPLETE_CHUNKED_ENCODING",
    "net::ERR_INTERNET_DISCONNECTED",
    "net::ERR_NAME_",
    "net::ERR_NETWORK_",
    "net::ERR_PROXY_",
    "net::ERR_SOCK",
    "net::ERR_SSL_",
    "net::ERR_TIMED_OUT",
    "net::ERR_TUNNEL_",
];
/// Any server may hang up on a longer address, which is then the doing of whoever wrote it.
const LONGEST_FAIR_URL: usize = 32 << 10;
const HIDDEN_ANSWER: &str = "net::ERR_BLOCKED_BY_ORB";
const STATUS_PATIENCE: Duration = Duration::from_secs(1);

/// The fields that the events about requests have between them.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RequestEvent {
    request_id: String,
    /// What the other events call a request that is paused.
    network_id: Option<String>,
    loader_id: String,
    frame_id: String,
    #[serde(rename = "documentURL")]
    document_url: String,
    #[serde(alias = "resourceType")]
    r#type: String,
    request: Request,
    response: Response,
    status_code: u16,
    headers: HashMap<String, String>,
    error_text: String,
    canceled: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    url: String,
    headers: HashMap<String, String>,
    method: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    status: u16,
    headers: HashMap<String, String>,
}

impl BrowserContext {
    /// Pausing takes time, and a live page makes hundreds of requests that the gateway can rule on by itself.
    pub(super) fn requests_to_pause(&self) -> EnableParams {
        let pages = RequestPattern::builder().resource_type(ResourceType::Document);
        let counter = RequestPattern::builder().url_pattern(format!("{}*", self.scripts.load_counter));
        let are_all_due = !self.setup.policy.is_live() || self.has_login() || self.setup.gateway.is_none();
        EnableParams {
            patterns: (!are_all_due).then(|| vec![pages.build(), counter.build()]),
            handle_auth_requests: Some(self.has_login()),
        }
    }

    pub(super) fn on_request_event(
        self: &Arc<Self>,
        state: &mut ContextState,
        event: &CdpEvent<'_>,
    ) -> Option<()> {
        let handle = match event.method {
            "Fetch.requestPaused" => Self::rule_on,
            "Network.requestWillBeSent" => Self::on_sent,
            // Only the second tells of an error page that came in place of another origin's script.
            "Network.responseReceived" | "Network.responseReceivedExtraInfo" => Self::on_answered,
            "Network.loadingFinished" | "Network.loadingFailed" => Self::on_ended,
            _ => return None,
        };
        handle(self, state, event.session, event.parse()?)
    }

    /// Until [`Self::let_requests_go`], so that a page's loads end at no chance moment among its timers.
    pub fn hold_back_requests(&self) {
        self.state().held_requests.get_or_insert_default();
    }

    pub fn let_requests_go(self: &Arc<Self>) {
        let state = &mut *self.state();
        for (session, paused) in state.held_requests.take().into_iter().flatten() {
            self.rule_on(state, Some(&session), paused);
        }
    }

    fn on_sent(
        self: &Arc<Self>,
        state: &mut ContextState,
        session: Option<&str>,
        sent: RequestEvent,
    ) -> Option<()> {
        let RequestEvent { request_id: id, loader_id, frame_id, document_url, r#type, request, .. } = sent;
        let tab = state.tab_of(session)?;
        let url = Url::parse(&request.url).ok();
        let url = url.filter(|url| url.scheme().starts_with("http") && !self.is_load_counter(url))?;
        let policy = &self.setup.policy;
        let is_page = r#type == "Document" && frame_id == tab.target;
        if is_page {
            tab.arrivals.expect(&id, url.as_str());
        }
        let is_own = policy.is_site(&url)
            || (policy.is_live()
                && (is_page || Url::parse(&tab.url).is_ok_and(|page| page.origin() == url.origin())));
        // A worker's script has no loader, and its end is never reported here.
        let is_followed = !loader_id.is_empty();
        if is_followed && AWAITED_TYPES.contains(&r#type.as_str()) {
            let is_vital = is_own || matches!(r#type.as_str(), "Script" | "Stylesheet");
            let patience = if is_vital { self.settle_limit() } else { self.timer_limit() };
            tab.loading.insert(id.clone(), Instant::now() + patience);
        }
        if url.path() != "/favicon.ico" && (is_own || !is_page) {
            let effect = if request.method == "GET" { RequestEffect::Reads } else { RequestEffect::Writes };
            let unanswered = (is_followed && DATA_TYPES.contains(&r#type.as_str())).then_some(effect);
            tab.requests.insert(id.clone(), OpenRequest { url: url.clone(), is_own, unanswered });
        }
        if is_own {
            return Some(());
        }
        let (cdp, page) = (tab.cdp.clone(), tab.url.clone());
        state.fault(PageFault::OutsideHost { page, url: url.to_string() });
        let is_for_the_site = Url::parse(&document_url).is_ok_and(|document| policy.is_site(&document));
        let goes_out_itself = policy.decide(&url, &r#type, &request.method) == PolicyDecision::Allow;
        if is_followed && is_for_the_site && goes_out_itself && is_needed(&url, &r#type) {
            let awaited = PendingAsset::new(state, frame_id, true);
            state.tab_of(session)?.outside.insert(id.clone(), awaited);
            // Chromium fetches it by itself, and would wait minutes for it.
            let request = AssetRequest { tab: cdp, id, url };
            tokio::spawn(Arc::clone(self).give_up_after(
                self.page_patience(),
                request,
                LoadFailure::silence(),
            ));
        }
        Some(())
    }

    fn on_answered(
        self: &Arc<Self>,
        state: &mut ContextState,
        session: Option<&str>,
        answer: RequestEvent,
    ) -> Option<()> {
        let RequestEvent { request_id: id, frame_id, r#type, response, status_code, headers, .. } = answer;
        let (tab, status) = (state.tab_of(session)?, response.status.max(status_code));
        let is_page = r#type == "Document" && frame_id == tab.target;
        let headers = if is_page { &response.headers } else { &headers };
        tab.arrivals.note_answer(&id, PageAnswer { status, headers, is_final: is_page });
        // The event that names no type also tells of redirects, after which the request goes on.
        if let Some(request) = tab.requests.get_mut(&id).filter(|_| !r#type.is_empty()) {
            request.unanswered = None;
        }
        let loss = LoadFailure::of_status(status)?;
        let Some(OpenRequest { url, is_own, .. }) = tab.requests.remove(&id) else {
            tab.early_failures.insert(id, loss);
            return Some(());
        };
        let (page, tab) = (tab.url.clone(), tab.cdp.clone());
        if is_own {
            state.fault(PageFault::Request { page, url: url.into(), status: Some(status) });
        } else {
            self.lose(state, &AssetRequest { tab, id, url }, &loss);
        }
        Some(())
    }

    fn on_ended(
        self: &Arc<Self>,
        state: &mut ContextState,
        session: Option<&str>,
        end: RequestEvent,
    ) -> Option<()> {
        let RequestEvent { request_id: id, error_text: error, canceled, .. } = end;
        let tab = state.tab_of(session)?;
        tab.loading.remove(&id);
        self.note_page_error(tab, &id, &error);
        let early_failure = tab.early_failures.remove(&id);
        // Chromium hides an error page that came in place of a script, and tells its status by another way.
        if let Some(OpenRequest { url, .. }) = tab.requests.get(&id)
            && error == HIDDEN_ANSWER
            && early_failure.is_none()
            && tab.outside.contains_key(&id)
        {
            let request = AssetRequest { tab: tab.cdp.clone(), id, url: url.clone() };
            tokio::spawn(Arc::clone(self).give_up_after(
                STATUS_PATIENCE,
                request,
                LoadFailure::Permanent(error),
            ));
            return Some(());
        }
        let failed = tab.requests.remove(&id).filter(|_| !error.is_empty() && !canceled);
        let Some(OpenRequest { url, is_own, .. }) = failed else {
            tab.outside.remove(&id);
            return Some(());
        };
        let page = tab.url.clone();
        let is_cut_off = CONNECTION_ERRORS.iter().any(|start| error.starts_with(start));
        if !is_own {
            let cause = is_cut_off
                .then(|| self.gateway_failure(&url).unwrap_or_else(|| LoadFailure::unreachable(&error)));
            let request = AssetRequest { tab: tab.cdp.clone(), id, url };
            self.lose(state, &request, &early_failure.or(cause).unwrap_or(LoadFailure::Permanent(error)));
        } else {
            // An outside agent can fail a request with any error that it likes.
            let is_ours = self.setup.policy.is_site(&url) && !state.is_handed_over();
            if is_ours && is_cut_off && url.as_str().len() <= LONGEST_FAIR_URL {
                let url = brief(url.as_str());
                state.fail(SessionError::Site(match self.setup.policy.scope.source {
                    SiteSource::Program(_) => format!("the task's server did not deliver {url} ({error}). See server.log"),
                    _ => format!(
                        "webforge's site server did not deliver {url} ({error}). Check that nothing changes the \
                         site's files during the run, and that the machine is not short of open files or memory"
                    ),
                }));
            }
            state.was_short_of_resources |= error == "net::ERR_INSUFFICIENT_RESOURCES";
            state.fault(PageFault::Request { page, url: url.into(), status: None });
        }
        Some(())
    }

    fn rule_on(
        self: &Arc<Self>,
        state: &mut ContextState,
        session: Option<&str>,
        paused: RequestEvent,
    ) -> Option<()> {
        // A script may be waiting for one of these. If not, the page itself holds back the answer.
        let is_scripts = matches!(paused.r#type.as_str(), "XHR" | "Fetch");
        if let Some(held) = state.held_requests.as_mut().filter(|_| !is_scripts) {
            held.push((session?.into(), paused));
            return None;
        }
        let serves_blank_pages = state.serves_blank_pages;
        let tab = state.tab_of(session)?;
        let RequestEvent { request_id: id, network_id, frame_id, r#type, request, .. } = paused;
        let (cdp, policy) = (self.browser.for_session(session?), &self.setup.policy);
        let Ok(url) = Url::parse(&request.url) else {
            cdp.post(FailRequestParams::new(id, ErrorReason::BlockedByClient));
            return None;
        };
        if self.is_load_counter(&url) {
            cdp.post(state.loads.count(id, &url));
            return None;
        }
        match policy.decide(&url, &r#type, &request.method) {
            _ if serves_blank_pages => cdp.post(FulfillRequestParams {
                response_headers: Some(vec![HeaderEntry::new("content-type", "text/html")]),
                // So that a full Chrome asks the site for no icon.
                body: Some(STANDARD.encode("<link rel=icon href=data:,>").into()),
                ..FulfillRequestParams::new(id, 200)
            }),
            PolicyDecision::Allow => {
                // A new tab may have sent for its page before it was set up.
                let is_first_page = r#type == "Document" && frame_id == tab.target && tab.url.is_empty();
                if let Some(id) = network_id.filter(|_| is_first_page) {
                    tab.navigation = Navigation::Started;
                    tab.arrivals.expect(&id, url.as_str());
                }
                let headers = user_agent::corrected(&request.headers, &self.setup.user_agent);
                cdp.post(ContinueRequestParams { headers, ..ContinueRequestParams::new(id) });
            }
            PolicyDecision::Supply => {
                let is_needed = is_needed(&url, &r#type);
                let request = AssetRequest { tab: cdp, id: network_id.unwrap_or_else(|| id.clone()), url };
                let awaited = PendingAsset::new(state, frame_id, is_needed);
                state.tab_of(session)?.outside.insert(request.id.clone(), awaited);
                tokio::spawn(Arc::clone(self).supply(request, id, is_needed));
            }
            PolicyDecision::Refuse if r#type == "Document" && frame_id == tab.target => {
                // An aborted navigation leaves the page as it is, where any other error would replace it.
                cdp.post(FailRequestParams::new(id, ErrorReason::Aborted));
                tab.navigation = Navigation::Idle;
                let tab = tab.id;
                self.close_if_empty(state, tab);
                state.refusal = policy.objection(&url);
            }
            PolicyDecision::Refuse => {
                cdp.post(FailRequestParams::new(id, ErrorReason::BlockedByClient));
                state.note_loss(&url, &LoadFailure::Permanent(policy.refuse(&url).into()));
            }
        }
        Some(())
    }
}
