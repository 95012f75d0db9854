//! The network policy: where a session and its pages may go.
//!
//! There are two layers. A page's requests are paused and [checked](NetworkPolicy::decide), which lets a refused
//! navigation leave the page as it was. Behind that, the `gateway` applies the same rules to every connection, and so
//! to what is never paused: WebSockets, service workers, prefetches.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use url::Url;

use super::addresses::{host_and_port, is_local};
use crate::config::{BrowserSettings, NetworkMode};
use crate::site::{SiteFolder, names_withheld_file};

const ASSET_TYPES: [&str; 5] = ["Font", "Image", "Media", "Script", "Stylesheet"];

/// A task's own site.
#[derive(Debug, Clone)]
pub struct SiteScope {
    /// On a live site it may hold a user and a password.
    pub start: Url,
    pub source: SiteSource,
    /// The search engine, if the agent has an action for one.
    pub search: Option<Url>,
}

#[derive(Debug, Clone)]
pub enum SiteSource {
    Live,
    Folder(SiteFolder),
    /// The task's own server, which runs in this folder.
    Program(PathBuf),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PolicyDecision {
    Allow,
    /// We fetch it in the page's place.
    Supply,
    Refuse,
}

/// The local and private origins that were refused to any session of one browser.
#[derive(Default)]
pub struct RefusedOrigins(Mutex<BTreeSet<String>>);

impl RefusedOrigins {
    fn add(&self, origin: String) {
        /// A page may try every port.
        const MOST: usize = 20;
        let mut origins = self.0.lock();
        if origins.len() < MOST && origins.insert(origin.clone()) {
            tracing::warn!(
                "refused {origin}, which is local or private. If a task needs it, add it to browser.allow"
            );
        }
    }

    pub fn list(&self) -> Vec<String> {
        self.0.lock().iter().cloned().collect()
    }
}

pub struct NetworkPolicy {
    pub scope: SiteScope,
    network: NetworkMode,
    allowed: Vec<Url>,
    refused: Arc<RefusedOrigins>,
}

impl NetworkPolicy {
    pub fn new(scope: SiteScope, settings: &BrowserSettings, refused: Arc<RefusedOrigins>) -> Self {
        let network = match (settings.network, &scope.source) {
            (Some(NetworkMode::Offline), _) => NetworkMode::Offline,
            (_, SiteSource::Live) => NetworkMode::Open,
            (network, _) => network.unwrap_or(NetworkMode::Assets),
        };
        let allowed = settings.allow.iter().filter_map(|origin| Url::parse(origin).ok()).collect();
        Self { scope, network, allowed, refused }
    }

    pub fn is_live(&self) -> bool {
        matches!(self.scope.source, SiteSource::Live)
    }

    /// The start page of a site that we or the task's own program serve.
    pub fn site(&self) -> Option<&Url> {
        Some(&self.scope.start).filter(|_| !self.is_live())
    }

    pub fn is_site(&self, url: &Url) -> bool {
        self.site().is_some_and(|site| site.origin() == url.origin())
    }

    /// The task's own origin and those of `browser.allow`, which may lie anywhere. A search engine on this machine
    /// is one that the user has named for the agent to open.
    pub fn granted(&self) -> impl Iterator<Item = &Url> {
        let search = self.scope.search.iter().filter(|url| is_local(url));
        self.allowed.iter().chain([&self.scope.start]).chain(search).filter(|url| url.has_host())
    }

    /// Whether the task or the user named its host, as opposed to the agent.
    pub fn is_named(&self, url: &Url) -> bool {
        self.is_granted(url) || self.scope.search.as_ref().is_some_and(|search| search.host() == url.host())
    }

    /// A connection has no scheme, so only host and port count.
    pub fn is_granted(&self, url: &Url) -> bool {
        self.granted().any(|granted| host_and_port(granted) == host_and_port(url))
    }

    /// A task's server runs beside the task file, and may well offer it, or a check, to whoever asks.
    fn is_withheld(&self, url: &Url) -> bool {
        matches!(&self.scope.source, SiteSource::Program(dir) if self.is_site(url) && names_withheld_file(dir, url.path()))
    }

    /// `kind` is the protocol's resource type. Where a name leads is left to the gateway.
    pub fn decide(&self, url: &Url, kind: &str, method: &str) -> PolicyDecision {
        match self.network {
            _ if !matches!(url.scheme(), "http" | "https") => PolicyDecision::Refuse,
            // What a page loads for itself may only share such a name, as a server's `app.js` does with its client's.
            _ if kind == "Document" && self.is_withheld(url) => PolicyDecision::Refuse,
            _ if self.is_granted(url) => PolicyDecision::Allow,
            _ if is_local(url) => PolicyDecision::Refuse,
            NetworkMode::Open => PolicyDecision::Allow,
            NetworkMode::Assets if method == "GET" && ASSET_TYPES.contains(&kind) => PolicyDecision::Supply,
            NetworkMode::Assets | NetworkMode::Offline => PolicyDecision::Refuse,
        }
    }

    /// Takes note that a page's request was refused, and says why.
    pub fn refuse(&self, url: &Url) -> &'static str {
        match self.network {
            _ if self.is_withheld(url) => "it names a file that no site may serve",
            _ if is_local(url) => {
                self.note_refusal(url);
                "it is a local or private address, and not in browser.allow"
            }
            NetworkMode::Offline => "browser.network is offline",
            NetworkMode::Assets | NetworkMode::Open => "browser.network does not allow this kind of request",
        }
    }

    pub fn note_refusal(&self, url: &Url) {
        if url.origin().is_tuple() {
            self.refused.add(url.origin().ascii_serialization());
        }
    }

    /// Why the agent may not go there, if it may not.
    pub fn objection(&self, url: &Url) -> Option<String> {
        if url.as_str() == "about:blank" || self.decide(url, "Document", "GET") == PolicyDecision::Allow {
            return None;
        }
        if !url.scheme().starts_with("http") {
            return Some(format!(
                "{}: addresses cannot be opened. Use an http or https address",
                url.scheme()
            ));
        }
        self.refuse(url);
        Some(if self.is_withheld(url) {
            format!("{url} is no page of this task's site")
        } else if self.is_live() && self.network == NetworkMode::Open {
            format!("{url} is a local or private address, which this task may not open")
        } else {
            format!(
                "{url} is outside this task's site. Stay on {}",
                self.scope.start.origin().ascii_serialization()
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(network: NetworkMode, source: SiteSource) -> NetworkPolicy {
        let allow = vec!["http://10.0.0.2:81".into()];
        let settings = BrowserSettings { network: Some(network), allow, ..BrowserSettings::default() };
        NetworkPolicy::new(
            SiteScope { start: "http://a.localhost:8000/a/".parse().unwrap(), source, search: None },
            &settings,
            Arc::default(),
        )
    }

    fn decide(policy: &NetworkPolicy, url: &str, kind: &str) -> PolicyDecision {
        policy.decide(&url.parse().unwrap(), kind, "GET")
    }

    #[test]
    fn only_allow_opens_another_local_address() {
        let hosts = "b.localhost:8000 a.localhost:8001 localhost. 127.1 0.0.0.0 [::ffff:7f00:1] 10.0.0.1 10.0.0.2 \
            169.254.0.1 [fd00::1] [64:ff9b::a00:1] 224.0.0.1";
        for network in [NetworkMode::Assets, NetworkMode::Offline, NetworkMode::Open] {
            for policy in [SiteSource::Live, SiteSource::Folder(SiteFolder::default())]
                .map(|source| policy(network, source))
            {
                assert_eq!(decide(&policy, "http://a.localhost:8000/x", "Fetch"), PolicyDecision::Allow);
                assert_eq!(decide(&policy, "http://10.0.0.2:81/x", "Document"), PolicyDecision::Allow);
                for host in hosts.split(' ') {
                    assert_eq!(
                        decide(&policy, &format!("http://{host}/"), "Image"),
                        PolicyDecision::Refuse,
                        "{host}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_public_host_supplies_assets_only() {
        let served = |network, kind| {
            decide(&policy(network, SiteSource::Folder(SiteFolder::default())), "https://cdn.example/", kind)
        };
        assert_eq!(served(NetworkMode::Assets, "Font"), PolicyDecision::Supply);
        assert_eq!(served(NetworkMode::Assets, "Fetch"), PolicyDecision::Refuse);
        assert_eq!(served(NetworkMode::Assets, "Document"), PolicyDecision::Refuse);
        assert_eq!(served(NetworkMode::Offline, "Font"), PolicyDecision::Refuse);
        assert_eq!(served(NetworkMode::Open, "Document"), PolicyDecision::Allow);
    }
}
