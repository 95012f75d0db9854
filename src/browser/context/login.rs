//! Signs in with the user and password of a live task's start URL.
//!
//! They are given only when the site asks, and never stand in an address, so neither a page nor the model sees them.

use chromiumoxide::cdp::browser_protocol::fetch::{
    AuthChallengeResponse, AuthChallengeResponseResponse as Answer, ContinueWithAuthParams,
};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use url::Url;

use super::{BrowserContext, ContextState};
use crate::browser::cdp::CdpEvent;

impl BrowserContext {
    pub(super) fn has_login(&self) -> bool {
        let start = &self.setup.policy.scope.start;
        !start.username().is_empty() || start.password().is_some()
    }

    pub(super) fn on_challenge(&self, state: &mut ContextState, event: &CdpEvent<'_>) -> Option<()> {
        let (challenge, start) = (event.parse::<Value>()?, &self.setup.policy.scope.start);
        let id = challenge["requestId"].as_str()?.to_owned();
        let asker = Url::parse(challenge["authChallenge"]["origin"].as_str()?).ok();
        let is_own = |asker: Url| {
            asker.origin() == start.origin()
                || (asker.host() == start.host() && asker.scheme() == "https" && asker.port().is_none())
        };
        let decoded = |part| Some(percent_decode_str(part).decode_utf8_lossy().into_owned());
        // A request that is asked twice has had its password refused.
        let answer = if asker.is_some_and(is_own) && state.signed_in.insert(id.clone()) {
            let (username, password) =
                (decoded(start.username()), decoded(start.password().unwrap_or_default()));
            AuthChallengeResponse { response: Answer::ProvideCredentials, username, password }
        } else {
            AuthChallengeResponse::new(Answer::CancelAuth)
        };
        self.browser.for_session(event.session?).post(ContinueWithAuthParams::new(id, answer));
        Some(())
    }
}
