//! Gives a fresh context the cookies and local storage of a saved sign-in.

use chromiumoxide::cdp::browser_protocol::network::CookieParam;
use chromiumoxide::cdp::browser_protocol::page::NavigateParams;
use chromiumoxide::cdp::browser_protocol::storage::SetCookiesParams;
use serde_json::json;
use url::Url;

use super::context::ContextState;
use super::error::{BrowserError, SessionError, SessionResult};
use super::session::Session;
use crate::config::{StorageState, StoredCookie};

impl Session {
    /// Call it before the start page is loaded.
    pub async fn sign_in(&mut self, state: &StorageState) -> Result<(), BrowserError> {
        let cookies = state.cookies.iter().map(cookie_param).collect::<Result<_, _>>();
        let refused = |why: String| {
            BrowserError::Unavailable(format!("Chromium refuses the storage state ({why}). Save it again"))
        };
        let cookies = cookies.map_err(|error| refused(error.to_string()))?;
        // Chromium refuses an empty list.
        if !state.cookies.is_empty() {
            let params = SetCookiesParams { cookies, browser_context_id: self.context.protocol_id() };
            match self.context.browser.call(params).await {
                Err(SessionError::Unexpected(why)) => return Err(refused(why)),
                set => set?,
            };
        }
        self.context.state().serves_blank_pages = true;
        let filled = self.fill_local_storage(state).await;
        let mut context = self.context.state();
        (context.serves_blank_pages, context.page_loads, context.answering_hosts) = Default::default();
        Ok(filled?)
    }

    /// Only a page of an origin can write to its storage, so a spare tab is shown a blank one, and no site is asked.
    async fn fill_local_storage(&mut self, state: &StorageState) -> SessionResult<()> {
        let origins = Vec::from_iter(state.origins.iter().filter(|origin| !origin.local_storage.is_empty()));
        if origins.is_empty() {
            return Ok(());
        }
        self.context.open_tab().await?;
        for stored in origins {
            self.open_quietly(stored.origin.as_str()).await?;
            let items = json!(Vec::from_iter(stored.local_storage.iter().map(|it| [&it.name, &it.value])));
            let fill = format!("for (const [name, value] of {items}) localStorage.setItem(name, value)");
            self.main_world().await?.evaluate(fill).await?;
        }
        self.close_tab().await?;
        // The agent's tabs are numbered as if this one had never been.
        self.context.state().tabs_opened -= 1;
        Ok(())
    }

    async fn open_quietly(&mut self, url: &str) -> SessionResult<()> {
        self.tab().await?.cdp.call(NavigateParams::new(url)).await?;
        let has_arrived = |state: &ContextState| {
            state.current().filter(|tab| !tab.is_navigating() && tab.url == url).map(drop)
        };
        let arrived = self.context.wait_for(self.navigation_deadline(), has_arrived).await;
        arrived
            .ok_or_else(|| SessionError::Infrastructure(format!("cannot restore the local storage of {url}")))
    }
}

fn cookie_param(cookie: &StoredCookie) -> serde_json::Result<CookieParam> {
    let partition = cookie.partition_key.as_ref().map(
        |site| json!({"topLevelSite": site, "hasCrossSiteAncestor": cookie.has_cross_site_ancestor.unwrap_or(true)}),
    );
    let mut param = json!({
        "name": cookie.name, "value": cookie.value, "url": cookie.url.as_ref().map(Url::as_str),
        "domain": cookie.domain, "path": cookie.path.as_deref().unwrap_or("/"), "expires": cookie.expiry(),
        "httpOnly": cookie.http_only, "secure": cookie.secure, "partitionKey": partition,
        // Chromium drops an insecure cookie that says `None`, which Firefox and WebKit save where a site said nothing.
        "sameSite": cookie.same_site.as_ref().filter(|rule| cookie.secure || *rule != "None"),
    });
    param.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
    serde_json::from_value(param)
}
