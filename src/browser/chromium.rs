//! The browser as a whole.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;

use super::assets::AssetFetcher;
use super::connection::Connection;
use super::context::{BrowserContext, ContextSetup};
use super::error::BrowserError;
use super::gateway::Gateway;
use super::health::at_the_start;
use super::network_policy::{NetworkPolicy, RefusedOrigins, SiteScope};
use super::process::LaunchPlan;
use super::session::Session;
use super::user_agent::user_agent;
use crate::config::{BrowserSettings, Clock, ImageSettings};
use crate::http::Proxies;
use crate::site::ServeErrorWatch;
use crate::types::Viewport;

/// One browser. A process of ours is restarted when it has died or hangs, and never outlives the program. Someone
/// else's browser is connected to again, and is left as it was found.
pub struct Chromium {
    settings: BrowserSettings,
    /// None for someone else's browser.
    plan: Option<LaunchPlan>,
    version: String,
    assets: Arc<AssetFetcher>,
    proxies: Arc<Proxies>,
    refused: Arc<RefusedOrigins>,
    running: Mutex<Option<Arc<Connection>>>,
}

/// How one session sees its pages.
pub struct ViewSettings {
    pub viewport: Viewport,
    pub image: ImageSettings,
    pub clock: Clock,
    pub start_time: Option<jiff::Timestamp>,
    pub seed: Option<i64>,
    pub random_pin: Option<super::RandomPin>,
}

/// A browser process that an outside agent drives too. Dropping it ends the process.
pub struct SharedBrowser {
    cdp_url: String,
    folder: PathBuf,
    _running: Connection,
}

impl Chromium {
    pub async fn launch(settings: &BrowserSettings) -> Result<Self, BrowserError> {
        Self::launch_by(None, settings).await
    }

    async fn launch_by(plan: Option<&LaunchPlan>, settings: &BrowserSettings) -> Result<Self, BrowserError> {
        let running = Connection::open(settings, plan).await?;
        Ok(Self {
            settings: settings.clone(),
            plan: running.plan().cloned(),
            version: running.version.product.clone(),
            assets: AssetFetcher::new(settings.proxy.clone()),
            proxies: Arc::new(Proxies::new(settings.proxy.as_deref())),
            refused: Arc::default(),
            running: Mutex::new(Some(Arc::new(running))),
        })
    }

    /// Some requests are the browser's own and no page's, such as that for a service worker's script. They take their
    /// user agent from the command line, for which the browser must first have told its version.
    pub async fn launch_for_live_sites(settings: &BrowserSettings) -> Result<Self, BrowserError> {
        let first = Self::launch(settings).await?;
        if settings.user_agent.is_some() || settings.cdp_url.is_some() {
            return Ok(first);
        }
        let user_agent = Some(user_agent(&first.running(None).await?.version.user_agent, settings));
        first.close().await;
        Self::launch_by(first.plan.as_ref(), &BrowserSettings { user_agent, ..settings.clone() }).await
    }

    pub fn version(&self) -> String {
        self.version.clone()
    }

    /// The local and private origins that pages or agents were kept from.
    pub fn refused_origins(&self) -> Vec<String> {
        self.refused.list()
    }

    /// A fresh context with one blank tab.
    pub async fn open(&self, scope: SiteScope, view: ViewSettings) -> Result<Session, BrowserError> {
        let (policy, gateway) = self.start_gateway(scope).await?;
        let mut running = self.running(None).await?;
        let gateway = running.reaches_our_loopback().then_some(gateway);
        let id = match running.create_context(gateway.as_ref()).await {
            Ok(id) => id,
            Err(failure) => {
                running = self.running(Some((&running, failure.to_string()))).await?;
                running.create_context(gateway.as_ref()).await?
            }
        };
        self.session_in(&running, Some(id), policy, gateway, view).await
    }

    /// A process of its own, with a DevTools port and one blank tab in its default context, which is where
    /// other tools look for it.
    pub async fn open_shared(
        &self,
        scope: SiteScope,
        view: ViewSettings,
    ) -> Result<(Session, SharedBrowser), BrowserError> {
        let (policy, gateway) = self.start_gateway(scope).await?;
        let flags = [
            "--remote-debugging-port=0".to_owned(),
            format!("--proxy-server={}", gateway.address()),
            format!("--proxy-bypass-list={}", gateway.bypass_list()),
        ];
        let running = Connection::start(&self.settings, self.plan.as_ref(), &flags).await?;
        let session = self.session_in(&running, None, policy, Some(gateway), view).await?;
        let folder = running.folder().map(Path::to_owned).unwrap_or_default();
        let cdp_url = format!("http://127.0.0.1:{}", devtools_port(&folder).await?);
        Ok((session, SharedBrowser { cdp_url, folder, _running: running }))
    }

    pub async fn close(&self) {
        self.running.lock().await.take();
    }

    async fn start_gateway(&self, scope: SiteScope) -> Result<(Arc<NetworkPolicy>, Gateway), BrowserError> {
        let policy = Arc::new(NetworkPolicy::new(scope, &self.settings, Arc::clone(&self.refused)));
        let gateway =
            Gateway::start(Arc::clone(&policy), Arc::clone(&self.proxies)).await.map_err(|error| {
                BrowserError::Infrastructure(format!(
                    "cannot listen on loopback: {error}. Use fewer --workers, or raise ulimit -n"
                ))
            })?;
        Ok((policy, gateway))
    }

    /// The present connection, or a new one if there is none or it is the one that `failed`.
    async fn running(
        &self,
        failed: Option<(&Arc<Connection>, String)>,
    ) -> Result<Arc<Connection>, BrowserError> {
        let mut slot = self.running.lock().await;
        if let Some((failed, why)) = failed
            && slot.take_if(|running| Arc::ptr_eq(running, failed)).is_some()
        {
            tracing::warn!("{why}; starting a new browser");
        }
        if let Some(running) = &*slot {
            return Ok(Arc::clone(running));
        }
        let running = Connection::open(&self.settings, self.plan.as_ref()).await?;
        Ok(Arc::clone(slot.insert(Arc::new(running))))
    }

    async fn session_in(
        &self,
        running: &Connection,
        id: Option<String>,
        policy: Arc<NetworkPolicy>,
        gateway: Option<Gateway>,
        view: ViewSettings,
    ) -> Result<Session, BrowserError> {
        let setup = ContextSetup {
            settings: BrowserSettings {
                viewport: view.viewport,
                clock: view.clock,
                start_time: view.start_time,
                seed: view.seed,
                ..self.settings.clone()
            },
            random_pin: view.random_pin,
            user_agent: user_agent(&running.version.user_agent, &self.settings),
            downloads: running.downloads(),
            scratch_root: running.scratch_root(),
            assets: Arc::clone(&self.assets),
            serve_errors: policy.site().map(ServeErrorWatch::start),
            policy,
            gateway,
        };
        let context = BrowserContext::new(running.cdp.clone(), id, setup);
        running.router.add(&context);
        Session::new(context, view.image)
            .await
            .map_err(|failure| at_the_start(failure.into(), &running.scratch_root()))
    }
}

/// Chromium writes it to a file in its folder once it listens.
async fn devtools_port(folder: &Path) -> Result<u16, BrowserError> {
    const TRIES: u32 = 1000;
    for _ in 0..TRIES {
        let file = tokio::fs::read_to_string(folder.join("DevToolsActivePort")).await;
        if let Some(port) = file.ok().and_then(|text| text.split_once('\n')?.0.parse().ok()) {
            return Ok(port);
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    Err(BrowserError::Infrastructure("Chromium did not open its DevTools port".into()))
}

impl SharedBrowser {
    /// `http://127.0.0.1:PORT`, as Playwright's `connect_over_cdp` takes it.
    pub fn cdp_url(&self) -> &str {
        &self.cdp_url
    }

    /// A temporary folder that goes with the browser, even if we are killed.
    pub fn scratch_dir(&self) -> &Path {
        &self.folder
    }
}
