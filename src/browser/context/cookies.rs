//! Removes the cookies that scripts have set once the virtual clock has passed their expiry: see `hooks/cookies.js`.

use std::collections::HashSet;

use chromiumoxide::cdp::browser_protocol::network::DeleteCookiesParams;
use chromiumoxide::cdp::browser_protocol::storage::GetCookiesParams;
use serde_json::Value;

use super::{BrowserContext, ContextState};
use crate::browser::cdp::CdpEvent;
use crate::browser::error::{SessionResult, unless_gone};

impl BrowserContext {
    /// The payload is the date, which is empty if there is none to wait for, and then the name and value.
    pub(super) fn on_cookie_call(&self, state: &mut ContextState, event: &CdpEvent<'_>) -> Option<()> {
        let call: Value = event.parse()?;
        let payload = call["payload"].as_str().filter(|_| call["name"] == self.scripts.cookie_binding)?;
        let (date, cookie) = payload.split_once(' ')?;
        match date.parse() {
            Ok(date) => state.cookie_expiries.insert(cookie.into(), date),
            Err(_) => state.cookie_expiries.remove(cookie),
        };
        Some(())
    }

    /// One that has been given another value since, as by a server, stays.
    pub async fn expire_cookies(&self, now: i64) -> SessionResult<()> {
        let (expired, tab) = {
            let state = &mut *self.state();
            let expired = state.cookie_expiries.extract_if(|_, date| *date <= now).map(|(cookie, _)| cookie);
            (HashSet::<String>::from_iter(expired), state.current().map(|tab| tab.cdp.clone()))
        };
        let Some(tab) = tab.filter(|_| !expired.is_empty()) else { return Ok(()) };
        let jar =
            self.browser.call(GetCookiesParams { browser_context_id: self.protocol_id() }).await?.cookies;
        for cookie in jar.into_iter().filter(|it| expired.contains(&format!("{}={}", it.name, it.value))) {
            let (domain, path) = (Some(cookie.domain), Some(cookie.path));
            unless_gone(
                tab.call(DeleteCookiesParams { domain, path, ..DeleteCookiesParams::new(cookie.name) }).await,
            )?;
        }
        Ok(())
    }
}
