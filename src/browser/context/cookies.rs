//! Makes cookies expire by page time, although Chromium's jar keeps the real one. See also `hooks/cookies.js`.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use chromiumoxide::cdp::browser_protocol::network::{Cookie, DeleteCookiesParams};
use chromiumoxide::cdp::browser_protocol::storage::{GetCookiesParams, SetCookiesParams};
use jiff::Timestamp;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::{BrowserContext, ContextState};
use crate::browser::cdp::CdpEvent;
use crate::browser::error::{SessionResult, unless_gone};

/// A cookie with a longer life outlasts any attempt.
const SOON: Duration = Duration::from_secs(6 * 3600);

impl BrowserContext {
    /// The payload is the date, which is empty if there is none to wait for, and then `name=value;path`.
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

    /// Notes the cookies as the real clock stops. Once the result is dropped, those that would expire soon are put
    /// back with as much life as they had then.
    pub(super) fn preserve_cookies(&self) -> oneshot::Sender<()> {
        let (browser, browser_context_id, stopped) =
            (self.browser.clone(), self.protocol_id(), Instant::now());
        let jar = browser.call(GetCookiesParams { browser_context_id: browser_context_id.clone() });
        let (stands, has_restarted) = oneshot::channel();
        tokio::spawn(async move {
            let (Ok(jar), _) = tokio::join!(jar, has_restarted) else { return };
            let soon = (Timestamp::now() + SOON).as_second() as f64;
            let prolong = |mut cookie: Cookie| {
                cookie.expires += stopped.elapsed().as_secs_f64();
                // The two types have the same fields.
                serde_json::from_value(json!(cookie)).ok()
            };
            let cookies =
                jar.cookies.into_iter().filter(|it| !it.session && it.expires < soon).filter_map(prolong);
            let cookies = Vec::from_iter(cookies);
            if !cookies.is_empty() {
                browser.post(SetCookiesParams { cookies, browser_context_id });
            }
        });
        stands
    }

    /// On the virtual clock. One that has been given another value since, as by a server, stays.
    pub async fn expire_cookies(&self, now: i64) -> SessionResult<()> {
        let (expired, tab) = {
            let state = &mut *self.state();
            let expired = state.cookie_expiries.extract_if(|_, date| *date <= now).map(|(cookie, _)| cookie);
            (HashSet::<String>::from_iter(expired), state.current().map(|tab| tab.cdp.clone()))
        };
        let Some(tab) = tab.filter(|_| !expired.is_empty()) else { return Ok(()) };
        let jar =
            self.browser.call(GetCookiesParams { browser_context_id: self.protocol_id() }).await?.cookies;
        for cookie in
            jar.into_iter().filter(|it| expired.contains(&format!("{}={};{}", it.name, it.value, it.path)))
        {
            let (domain, path) = (Some(cookie.domain), Some(cookie.path));
            unless_gone(
                tab.call(DeleteCookiesParams { domain, path, ..DeleteCookiesParams::new(cookie.name) }).await,
            )?;
        }
        Ok(())
    }
}
