//! Fetches outside fonts, styles, images and scripts in the pages' place.
//!
//! Chromium cannot be made to give up on one request, so a host that never answers would block a page for
//! minutes. Here it costs one short wait. Contexts share no cache either, while this one serves the whole run.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use tokio::sync::{OnceCell, watch};
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::fence::is_public;

/// How long a page waits for a host to begin its answer, and for a host that has kept it waiting before.
const PATIENCE: Duration = Duration::from_secs(2);
const PATIENCE_AFTER_SILENCE: Duration = Duration::from_millis(250);
/// How long a page waits for an answer that has begun.
const BODY_PATIENCE: Duration = Duration::from_secs(8);
/// A fetch goes on after the page has given up, for the sake of later pages.
const FETCH_DEADLINE: Duration = Duration::from_secs(60);
const LARGEST_ASSET: usize = 32 << 20;
const CACHE_SIZE: usize = 128 << 20;
const PASSED_HEADERS: [&str; 4] =
    ["content-type", "content-encoding", "location", "access-control-allow-origin"];

pub struct Asset {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub base64_body: String,
}

#[derive(Clone)]
struct Fetch {
    started: Instant,
    has_answered: watch::Receiver<bool>,
    asset: Shared<BoxFuture<'static, Option<Arc<Asset>>>>,
}

#[derive(Default)]
struct Cache {
    fetches: HashMap<Url, Fetch>,
    bytes: usize,
    silent_hosts: HashSet<String>,
    reported_hosts: HashSet<String>,
}

pub struct Assets {
    proxy: Option<String>,
    /// Made on first use: most sites need none, and it takes a while to load the certificates.
    client: OnceCell<Result<reqwest::Client, String>>,
    cache: Mutex<Cache>,
}

impl Assets {
    pub fn new(proxy: Option<String>) -> Arc<Self> {
        Arc::new(Self { proxy, client: OnceCell::new(), cache: Mutex::default() })
    }

    /// Redirects are handed back to the browser, so that the fence rules on each step.
    pub async fn get(self: &Arc<Self>, url: &Url, user_agent: &str) -> Option<Arc<Asset>> {
        let host = url.authority();
        let client = self.client().await.inspect_err(|error| self.report(host, error)).ok()?;
        let (mut fetch, is_silent) = {
            let mut cache = self.cache();
            let fetch = cache
                .fetches
                .entry(url.clone())
                .or_insert_with(|| self.begin(client, url, user_agent))
                .clone();
            (fetch, cache.silent_hosts.contains(host))
        };
        let deadline = fetch.started + if is_silent { PATIENCE_AFTER_SILENCE } else { PATIENCE };
        if timeout_at(deadline, fetch.has_answered.wait_for(|&answered| answered)).await.is_err() {
            self.cache().silent_hosts.insert(host.into());
            self.report(host, "it does not answer");
            return None;
        }
        timeout_at(fetch.started + BODY_PATIENCE, fetch.asset).await.ok().flatten()
    }

    async fn client(self: &Arc<Self>) -> Result<reqwest::Client, String> {
        let assets = Arc::clone(self);
        let build = || async {
            let built = tokio::task::spawn_blocking(move || assets.build_client()).await;
            built.map_err(|error| error.to_string())?.map_err(|error| error.to_string())
        };
        self.client.get_or_init(build).await.clone()
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn report(&self, host: &str, why: &str) {
        if self.cache().reported_hosts.insert(host.into()) {
            tracing::warn!("pages are shown without an asset from {host}: {why}");
        }
    }

    fn begin(self: &Arc<Self>, client: reqwest::Client, url: &Url, user_agent: &str) -> Fetch {
        let (answered, has_answered) = watch::channel(false);
        let (assets, url, user_agent) = (Arc::clone(self), url.clone(), user_agent.to_owned());
        let task = tokio::spawn(async move {
            let fetched = assets.download(&client, &url, &user_agent, answered).await;
            let asset = fetched
                .inspect_err(|error| assets.report(url.authority(), &error.root_cause().to_string()))
                .ok();
            assets.keep_or_forget(&url, asset.as_ref());
            asset.map(Arc::new)
        });
        Fetch {
            started: Instant::now(),
            has_answered,
            asset: task.map(|asset| asset.ok().flatten()).boxed().shared(),
        }
    }

    fn keep_or_forget(&self, url: &Url, asset: Option<&Asset>) {
        let mut cache = self.cache();
        match asset.filter(|asset| asset.status < 400) {
            Some(asset) => cache.bytes += asset.base64_body.len(),
            None => drop(cache.fetches.remove(url)),
        }
        if cache.bytes > CACHE_SIZE {
            cache.fetches.clear();
            cache.bytes = 0;
        }
    }

    async fn download(
        &self,
        client: &reqwest::Client,
        url: &Url,
        user_agent: &str,
        answered: watch::Sender<bool>,
    ) -> anyhow::Result<Asset> {
        // Font hosts choose the format by the browser's name.
        let mut response = client.get(url.clone()).header("user-agent", user_agent).send().await?;
        answered.send_replace(true);
        self.cache().silent_hosts.remove(url.authority());
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend_from_slice(&chunk);
            anyhow::ensure!(body.len() <= LARGEST_ASSET, "it is larger than {} MB", LARGEST_ASSET >> 20);
        }
        let header =
            |name: &str| Some((name.to_owned(), response.headers().get(name)?.to_str().ok()?.to_owned()));
        let headers = PASSED_HEADERS.into_iter().filter_map(header).collect();
        Ok(Asset { status: response.status().as_u16(), headers, base64_body: STANDARD.encode(body) })
    }

    fn build_client(&self) -> reqwest::Result<reqwest::Client> {
        let builder =
            crate::http::with_roots().redirect(reqwest::redirect::Policy::none()).timeout(FETCH_DEADLINE);
        let has_system_proxy = ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]
            .iter()
            .any(|name| std::env::var_os(name).is_some());
        match &self.proxy {
            Some(proxy) => builder.proxy(reqwest::Proxy::all(proxy)?),
            None if has_system_proxy => builder,
            None => builder.dns_resolver(PublicOnly),
        }
        .build()
    }
}

/// A public name may resolve to this machine or its network.
struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str().to_owned(), 0)).await?;
            Ok(Box::new(found.filter(|address| is_public(address.ip()))) as Addrs)
        })
    }
}
