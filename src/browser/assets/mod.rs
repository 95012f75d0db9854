//! Fetches outside fonts, styles, images and scripts in the pages' place.
//!
//! Chromium cannot be made to give up on one request, so a host that never answers would block a page for
//! minutes. Contexts share no cache either, while this one serves the whole run. It holds only what arrived:
//! no attempt inherits another's failure.

mod load_failure;

use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{OnceCell, oneshot};
use url::Url;

pub use load_failure::{LoadFailure, is_needed};

use super::addresses::PublicOnly;
use super::clock::timeout;
use crate::http::Proxies;

/// However steadily a file trickles in.
pub const FETCH_DEADLINE: Duration = Duration::from_secs(60);
const LARGEST_ASSET: usize = 32 << 20;
const CACHE_SIZE: usize = 128 << 20;
const PASSED_HEADERS: [&str; 4] =
    ["content-type", "content-encoding", "location", "access-control-allow-origin"];

pub struct Asset {
    pub status: u16,
    pub headers: Vec<(String, String)>,
    pub base64_body: String,
}

/// How long a page waits for the host to begin its answer, and then for the rest.
#[derive(Clone, Copy)]
pub struct AssetTimeouts {
    pub answer: Duration,
    pub body: Duration,
}

#[derive(Default)]
struct Cache {
    assets: HashMap<Url, Arc<Asset>>,
    bytes: usize,
    reported_hosts: HashSet<String>,
}

pub struct AssetFetcher {
    proxy: Option<String>,
    /// Made on first use: most sites need none, and it takes a while to load the certificates.
    client: OnceCell<reqwest::Client>,
    cache: Mutex<Cache>,
}

impl AssetFetcher {
    pub fn new(proxy: Option<String>) -> Arc<Self> {
        Arc::new(Self { proxy, client: OnceCell::new(), cache: Mutex::default() })
    }

    /// Redirects are handed back to the browser, so that the network policy decides each step.
    pub async fn get(
        self: &Arc<Self>,
        url: &Url,
        user_agent: &str,
        timeouts: AssetTimeouts,
    ) -> Result<Arc<Asset>, LoadFailure> {
        if let Some(asset) = self.cache().assets.get(url) {
            return Ok(Arc::clone(asset));
        }
        // Font hosts choose the format by the browser's name.
        let request = self.client().await?.get(url.clone()).header("user-agent", user_agent);
        let (answered, has_answered) = oneshot::channel();
        let (assets, url) = (Arc::clone(self), url.clone());
        // The fetch keeps running after the page has given up, for the sake of later pages.
        let fetch = tokio::spawn(async move {
            let asset = timeout(FETCH_DEADLINE, download(request, answered)).await;
            let asset = Arc::new(asset.ok_or_else(LoadFailure::silence)??);
            assets.keep(url, &asset);
            Ok(asset)
        });
        let _ = timeout(timeouts.answer, has_answered).await.ok_or_else(LoadFailure::silence)?;
        timeout(timeouts.body, fetch).await.and_then(Result::ok).ok_or_else(LoadFailure::silence)?
    }

    /// Logs the first loss of each host.
    pub fn report(&self, host: &str, loss: &LoadFailure) {
        if self.cache().reported_hosts.insert(host.into()) {
            tracing::warn!("pages are shown without an asset from {host}: {loss}");
        }
    }

    async fn client(self: &Arc<Self>) -> Result<&reqwest::Client, LoadFailure> {
        let assets = Arc::clone(self);
        let build = || async {
            let built = tokio::task::spawn_blocking(move || assets.build_client()).await;
            built.map_err(|error| LoadFailure::unreachable(&error.to_string()))?.map_err(loss_of)
        };
        self.client.get_or_try_init(build).await
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock()
    }

    fn keep(&self, url: Url, asset: &Arc<Asset>) {
        let mut cache = self.cache();
        if asset.status < 400 && cache.assets.insert(url, Arc::clone(asset)).is_none() {
            cache.bytes += asset.base64_body.len();
        }
        if cache.bytes > CACHE_SIZE {
            cache.assets.clear();
            cache.bytes = 0;
        }
    }

    fn build_client(&self) -> reqwest::Result<reqwest::Client> {
        let builder = crate::http::with_roots().redirect(reqwest::redirect::Policy::none());
        let proxies = Proxies::new(self.proxy.as_deref());
        let anywhere = ["http://host", "https://host"].into_iter().flat_map(Url::parse);
        let proxy_hosts = anywhere.filter_map(|url| Some(proxies.for_url(&url)?.host().into())).collect();
        let builder = builder.dns_resolver(PublicOnly { proxy_hosts });
        match &self.proxy {
            Some(proxy) => builder.proxy(reqwest::Proxy::all(proxy)?),
            None => builder,
        }
        .build()
    }
}

async fn download(
    request: reqwest::RequestBuilder,
    answered: oneshot::Sender<()>,
) -> Result<Asset, LoadFailure> {
    let mut response = request.send().await.map_err(loss_of)?;
    let _ = answered.send(());
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(loss_of)? {
        body.extend_from_slice(&chunk);
        if body.len() > LARGEST_ASSET {
            return Err(LoadFailure::Transient(format!("it is larger than {} MB", LARGEST_ASSET >> 20)));
        }
    }
    let header =
        |name: &str| Some((name.to_owned(), response.headers().get(name)?.to_str().ok()?.to_owned()));
    let headers = PASSED_HEADERS.into_iter().filter_map(header).collect();
    Ok(Asset { status: response.status().as_u16(), headers, base64_body: STANDARD.encode(body) })
}

/// A failed name lookup has been sorted already.
fn loss_of(error: reqwest::Error) -> LoadFailure {
    let mut causes = std::iter::successors(error.source(), |cause| (*cause).source());
    let sorted = causes.find_map(|cause| cause.downcast_ref::<LoadFailure>()).cloned();
    sorted.unwrap_or_else(|| LoadFailure::unreachable(&crate::http::root_cause(error)))
}
