//! Files from outside hosts: supplying them, and what it means for the attempt when one does not come.

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::fetch::{FailRequestParams, FulfillRequestParams, HeaderEntry};
use chromiumoxide::cdp::browser_protocol::network::ErrorReason;
use url::Url;

use super::BrowserContext;
use super::state::ContextState;
use crate::browser::assets::{AssetTimeouts, FETCH_DEADLINE, LoadFailure};
use crate::browser::cdp::Cdp;
use crate::browser::clock::timeout;
use crate::browser::error::SessionError;
use crate::browser::truncate::brief;
use crate::types::PendingTime;

/// For what a page can do without, such as a picture.
const SHORT_PATIENCE: AssetTimeouts =
    AssetTimeouts { answer: Duration::from_secs(2), body: Duration::from_secs(6) };
const PATIENCE_AFTER_SILENCE: AssetTimeouts =
    AssetTimeouts { answer: Duration::from_millis(250), ..SHORT_PATIENCE };

/// An outside file that a page of the served site is waiting for. It is forgotten once the page no longer is.
pub struct PendingAsset {
    pub frame: String,
    pub is_needed: bool,
    _paused: Option<PendingTime>,
}

impl PendingAsset {
    pub(super) fn new(state: &ContextState, frame: String, is_needed: bool) -> Self {
        let stopwatch = state.outside_agents_time.as_ref().filter(|_| is_needed);
        Self { frame, is_needed, _paused: stopwatch.map(|stopwatch| stopwatch.pause()) }
    }
}

/// One request of one tab for an outside file.
pub(super) struct AssetRequest {
    pub tab: Cdp,
    /// As the events of the `Network` domain know it.
    pub id: String,
    pub url: Url,
}

impl AssetRequest {
    fn stop_waiting(&self, state: &mut ContextState) -> Option<PendingAsset> {
        state.tab_of(self.tab.session())?.outside.remove(&self.id)
    }
}

impl BrowserContext {
    /// Answers the request that is paused under `paused_id`.
    pub(super) async fn supply(self: Arc<Self>, request: AssetRequest, paused_id: String, is_needed: bool) {
        let host = request.url.authority();
        let timeouts = if is_needed {
            AssetTimeouts { answer: self.page_patience(), body: FETCH_DEADLINE }
        } else if self.state().silent_hosts.contains(host) {
            PATIENCE_AFTER_SILENCE
        } else {
            SHORT_PATIENCE
        };
        let fetched = self.setup.assets.get(&request.url, &self.setup.user_agent, timeouts).await;
        let loss =
            fetched.as_ref().map_or_else(|loss| Some(loss.clone()), |it| LoadFailure::of_status(it.status));
        {
            let state = &mut *self.state();
            if loss == Some(LoadFailure::silence()) {
                state.silent_hosts.insert(host.into());
            } else {
                state.silent_hosts.remove(host);
            }
            match &loss {
                Some(loss) => self.lose(state, &request, loss),
                None => drop(request.stop_waiting(state)),
            }
        }
        match fetched {
            Ok(asset) => request.tab.post(FulfillRequestParams {
                response_headers: Some(
                    asset.headers.iter().map(|(name, value)| HeaderEntry::new(name, value)).collect(),
                ),
                body: Some(asset.base64_body.clone().into()),
                ..FulfillRequestParams::new(paused_id, asset.status)
            }),
            Err(_) => request.tab.post(FailRequestParams::new(paused_id, ErrorReason::ConnectionFailed)),
        }
    }

    /// The file is lost for this reason, unless its fate is known by then.
    pub(super) async fn give_up_after(
        self: Arc<Self>,
        patience: Duration,
        request: AssetRequest,
        loss: LoadFailure,
    ) {
        timeout(patience, std::future::pending::<()>()).await;
        let state = &mut *self.state();
        if state.tab_of(request.tab.session()).is_some_and(|tab| tab.outside.contains_key(&request.id)) {
            self.lose(state, &request, &loss);
        }
    }

    /// Records the loss, and ends the attempt if the page was robbed of something that it needs.
    pub(super) fn lose(&self, state: &mut ContextState, request: &AssetRequest, loss: &LoadFailure) {
        let (url, host) = (&request.url, request.url.authority());
        state.note_loss(url, loss);
        let Some(awaited) = request.stop_waiting(state) else { return };
        // A page may load from whatever host it is told to, and that must not earn the agent a retry.
        let is_agents_choice = url.host_str().is_some_and(|name| state.typed.contains(name));
        if awaited.is_needed
            && matches!(loss, LoadFailure::Transient(_))
            && !is_agents_choice
            && !self.browser.is_closed()
        {
            state.fail(SessionError::Site(format!(
                "the page needs {} from {host}, but {loss}. Resume the run once that host is back. On a machine \
                 with no internet, set `browser.network: offline` to run the pages without their outside files",
                brief(url.as_str())
            )));
        } else {
            self.setup.assets.report(host, loss);
        }
    }
}
