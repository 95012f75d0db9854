//! Addresses, history and tabs.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page::{
    GetNavigationHistoryParams, NavigateParams, NavigateToHistoryEntryParams, ReloadParams, StopLoadingParams,
};
use chromiumoxide::cdp::browser_protocol::target::CloseTargetParams;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::browser::addresses::host_and_port;
use crate::browser::clock::{Instant, timeout_at};
use crate::browser::context::NOT_FAILURES;
use crate::browser::error::{SessionError, SessionResult, refuse};
use crate::browser::network_policy::SiteSource;
use crate::browser::session::Session;
use crate::site::is_page;

impl Session {
    /// Returns once the page has begun to arrive.
    pub(in crate::browser) async fn load(&mut self, url: &Url, deadline: Instant) -> SessionResult<()> {
        if let Some(objection) = self.context.setup.policy.objection(url) {
            return refuse(objection);
        }
        let tab = self.tab().await?.cdp;
        // It is answered only once the site has, so a long silence is no hang of the browser's.
        let navigation = tab.call_within(Duration::MAX, NavigateParams::new(url.as_str()));
        let navigation = timeout_at(deadline, navigation).await;
        let error = match navigation {
            Some(Err(SessionError::Lost(error))) => Some(error),
            Some(Err(SessionError::Unexpected(error))) if error.contains("invalid URL") => Some(error),
            Some(arrived) => arrived?.error_text.filter(|error| !NOT_FAILURES.contains(&error.as_str())),
            None => {
                self.context.give_up_navigation(&mut self.context.state());
                // Once this is answered, the tab has stopped.
                tab.call(StopLoadingParams::default()).await?;
                Some("it did not answer in time".into())
            }
        };
        let Some(error) = error else { return Ok(()) };
        let failed_url = self.context.state().current().and_then(|tab| Url::parse(&tab.url).ok());
        let cause = self.context.gateway_failure(url).or_else(|| self.context.gateway_failure(&failed_url?));
        refuse(format!(
            "{url} cannot be reached{}",
            cause.map_or(format!(" ({error})"), |cause| format!(": {cause}"))
        ))
    }

    pub(super) async fn go_to(&mut self, address: &str) -> SessionResult<String> {
        let url = self.resolve(address).await?;
        self.note_typed(&percent_decode_str(&url[Position::BeforePath..]).decode_utf8_lossy());
        if !self.context.setup.policy.is_named(&url) {
            self.context.state().typed_hosts.insert(host_and_port(&url));
        }
        match self.load(&url, self.navigation_deadline()).await {
            Err(SessionError::Refused(why)) => {
                return refuse(format!("{why}. Check the address, or go back."));
            }
            loaded => loaded?,
        }
        Ok(format!("Opened {url}"))
    }

    pub(super) async fn open_tab(&mut self, address: &str) -> SessionResult<String> {
        let url = self.resolve(address).await?;
        self.context.open_tab().await?;
        let id = self.tab().await?.id;
        Ok(format!("{} in the new tab {id}.", self.go_to(url.as_str()).await?))
    }

    pub(super) async fn go_back(&mut self) -> SessionResult<String> {
        Ok(format!("Went back to {}", self.go_through_history(-1, "earlier").await?))
    }

    pub(super) async fn go_forward(&mut self) -> SessionResult<String> {
        Ok(format!("Went forward to {}", self.go_through_history(1, "later").await?))
    }

    /// Gives the address that it goes to.
    async fn go_through_history(&mut self, step: i64, which: &str) -> SessionResult<String> {
        let tab = self.tab().await?.cdp;
        let history = tab.call(GetNavigationHistoryParams::default()).await?;
        let entry = usize::try_from(history.current_index + step).ok().and_then(|at| history.entries.get(at));
        let Some(entry) = entry.filter(|entry| entry.url != "about:blank") else {
            let remedy = self.context.state().wording.at_end_of_history();
            return refuse(format!("This tab has no {which} page. {remedy}"));
        };
        tab.call(NavigateToHistoryEntryParams::new(entry.id)).await?;
        Ok(entry.url.clone())
    }

    pub(super) async fn reload(&mut self) -> SessionResult<String> {
        self.tab().await?.cdp.call(ReloadParams::default()).await?;
        Ok("Reloaded the page.".into())
    }

    pub(super) fn switch_tab(&self, id: u32) -> SessionResult<String> {
        let mut state = self.context.state();
        if state.make_current(id) {
            return Ok(format!("Switched to tab {id}."));
        }
        let mut open: Vec<_> = state.tabs.iter().map(|tab| tab.id).collect();
        open.sort_unstable();
        refuse(format!("There is no tab {id}. The open tabs are {open:?}."))
    }

    pub(in crate::browser) async fn close_tab(&mut self) -> SessionResult<String> {
        if self.context.state().tabs.len() < 2 {
            let remedy = self.context.state().wording.to_leave_page();
            return refuse(format!("This is the only tab, so it stays open. {remedy}"));
        }
        let tab = self.tab().await?;
        self.context.browser.call(CloseTargetParams::new(tab.target)).await?;
        self.context.state().tabs.retain(|open| open.id != tab.id);
        Ok(format!("Closed tab {}. You are now in tab {}.", tab.id, self.tab().await?.id))
    }

    /// Reads an address as models write them: whole, relative to the page, or without its scheme.
    async fn resolve(&mut self, address: &str) -> SessionResult<Url> {
        let page = Url::parse(&self.tab().await?.url).ok();
        let Some(url) = interpret(address.trim(), page.as_ref()) else {
            return refuse(format!("\"{address}\" is not an address. Give a whole http or https URL."));
        };
        if let Some(objection) = self.context.setup.policy.objection(&url) {
            return refuse(format!("{objection}."));
        }
        if self.is_source_file(&url).await? {
            return refuse(format!(
                "{url} is no page, and no page links to it. Use the site's pages and links."
            ));
        }
        Ok(url)
    }

    /// A served site's scripts and data may hold the answer.
    async fn is_source_file(&mut self, url: &Url) -> SessionResult<bool> {
        const LINKING: &str = "a, area, img, iframe, frame, embed, object";
        let policy = Arc::clone(&self.context.setup.policy);
        let file_at = |url: &Url| match &policy.scope.source {
            _ if !policy.is_site(url) => None,
            SiteSource::Folder(folder) => {
                Some(folder.find(url.path())?.path().to_owned()).filter(|it| !is_page(it))
            }
            // What a program serves can only be told by its name, and most of its routes have no ending.
            _ => Some(PathBuf::from(&*percent_decode_str(url.path()).decode_utf8_lossy()))
                .filter(|it| is_source(it)),
        };
        let Some(file) = file_at(url) else { return Ok(false) };
        let mut links = self.addresses_in(LINKING).await?;
        links.extend(self.linked_files.iter().filter_map(|link| Url::parse(link).ok()));
        let is_linked =
            links.iter().chain([&policy.scope.start]).any(|link| file_at(link).as_ref() == Some(&file));
        // It may be opened in a new tab, which has no links.
        self.linked_files.extend(is_linked.then(|| url.to_string()));
        Ok(!is_linked)
    }
}

fn is_source(path: &Path) -> bool {
    const ENDINGS: &str = "cjs css csv db js json jsonl log map mjs py sh sql sqlite ts txt yaml yml";
    path.extension()
        .is_some_and(|ending| ENDINGS.split(' ').any(|source| ending.eq_ignore_ascii_case(source)))
}

fn interpret(address: &str, page: Option<&Url>) -> Option<Url> {
    const PAGE_ENDINGS: [&str; 9] = ["html", "htm", "php", "aspx", "pdf", "json", "csv", "txt", "xml"];
    let first = address.split(['/', '?', '#']).next().unwrap_or_default();
    if first.rsplit_once(':').is_some_and(|(host, port)| !host.contains(':') && port.parse::<u16>().is_ok())
        && let Ok(url) = Url::parse(&format!("http://{address}"))
    {
        return Some(url);
    }
    let is_host = first.rsplit_once('.').is_some_and(|(name, ending)| {
        !name.is_empty() && !ending.is_empty() && !PAGE_ENDINGS.contains(&ending)
    });
    match Url::parse(address) {
        Ok(url) => Some(url),
        Err(_) if is_host => Url::parse(&format!("https://{address}")).ok(),
        Err(_) => page.filter(|_| !address.is_empty())?.join(address).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_read_as_models_write_them() {
        let page = Url::parse("http://a.localhost:8000/a/shop/index.html").unwrap();
        for (address, url) in [
            ("cart.html?x=1", "http://a.localhost:8000/a/shop/cart.html?x=1"),
            ("../help", "http://a.localhost:8000/a/help"),
            ("/a/", "http://a.localhost:8000/a/"),
            ("a.localhost:8000/a", "http://a.localhost:8000/a"),
            ("www.example.org/x", "https://www.example.org/x"),
            ("view-source:http://a.localhost:8000", "view-source:http://a.localhost:8000"),
        ] {
            assert_eq!(interpret(address, Some(&page)).unwrap().as_str(), url);
        }
        assert_eq!(interpret("", Some(&page)), None);
    }
}
