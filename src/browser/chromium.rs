//! The browser as a whole.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::browser::GetVersionParams;
use chromiumoxide::cdp::browser_protocol::target::{
    CreateBrowserContextParams, FilterEntry, SetAutoAttachParams, TargetFilter,
};
use tokio::sync::Mutex;

use super::assets::AssetFetcher;
use super::cdp::Cdp;
use super::context::{BrowserContext, ContextSetup, EventRouter};
use super::error::{BrowserError, SessionResult};
use super::gateway::Gateway;
use super::health::at_the_start;
use super::network_policy::{NetworkPolicy, RefusedOrigins, SiteScope};
use super::process::{ChromiumProcess, LOW_FREE_BYTES, find_executable, lack_of_space};
use super::session::Session;
use crate::config::{BrowserSettings, ImageSettings};
use crate::http::Proxies;
use crate::site::ServeErrorWatch;
use crate::types::Viewport;

/// One browser process, which is restarted when it has died or hangs. It never outlives the program.
pub struct Chromium {
    executable: PathBuf,
    settings: BrowserSettings,
    version: String,
    assets: Arc<AssetFetcher>,
    proxies: Arc<Proxies>,
    refused: Arc<RefusedOrigins>,
    running: Mutex<Option<Arc<Running>>>,
}

/// How one session sees its pages.
pub struct ViewSettings {
    pub viewport: Viewport,
    pub image: ImageSettings,
}

struct Running {
    cdp: Cdp,
    router: Arc<EventRouter>,
    product: String,
    user_agent: String,
    process: ChromiumProcess,
}

/// A browser process that an outside agent drives too. Dropping it ends the process.
pub struct SharedBrowser {
    cdp_url: String,
    running: Running,
}

impl Chromium {
    pub async fn launch(settings: &BrowserSettings) -> Result<Self, BrowserError> {
        let executable = find_executable(settings)?;
        let running = Running::start(&executable, settings, &[]).await?;
        Ok(Self {
            executable,
            settings: settings.clone(),
            version: running.product.clone(),
            assets: AssetFetcher::new(settings.proxy.clone()),
            proxies: Arc::new(Proxies::new(settings.proxy.as_deref())),
            refused: Arc::default(),
            running: Mutex::new(Some(Arc::new(running))),
        })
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
        let id = match running.create_context(&gateway).await {
            Ok(id) => id,
            Err(failure) => {
                running = self.running(Some((&running, failure.to_string()))).await?;
                running.create_context(&gateway).await?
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
        let running = Running::start(&self.executable, &self.settings, &flags).await?;
        let session = self.session_in(&running, None, policy, gateway, view).await?;
        let cdp_url = format!("http://127.0.0.1:{}", running.devtools_port().await?);
        Ok((session, SharedBrowser { cdp_url, running }))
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

    /// The present process, or a new one if there is none or it is the one that `failed`.
    async fn running(&self, failed: Option<(&Arc<Running>, String)>) -> Result<Arc<Running>, BrowserError> {
        let mut slot = self.running.lock().await;
        if let Some((failed, why)) = failed
            && slot.take_if(|running| Arc::ptr_eq(running, failed)).is_some()
        {
            tracing::warn!("{why}; starting a new browser");
        }
        if let Some(running) = &*slot {
            return Ok(Arc::clone(running));
        }
        let running = Running::start(&self.executable, &self.settings, &[]).await?;
        Ok(Arc::clone(slot.insert(Arc::new(running))))
    }

    async fn session_in(
        &self,
        running: &Running,
        id: Option<String>,
        policy: Arc<NetworkPolicy>,
        gateway: Gateway,
        view: ViewSettings,
    ) -> Result<Session, BrowserError> {
        let setup = ContextSetup {
            settings: BrowserSettings { viewport: view.viewport, ..self.settings.clone() },
            user_agent: running.user_agent.clone(),
            downloads: running.process.folder().join("downloads"),
            assets: Arc::clone(&self.assets),
            serve_errors: policy.site().map(ServeErrorWatch::start),
            policy,
            gateway,
        };
        let context = BrowserContext::new(running.cdp.clone(), id, setup);
        running.router.add(&context);
        Session::new(context, view.image).await.map_err(|failure| at_the_start(failure.into()))
    }
}

impl Running {
    async fn start(
        executable: &Path,
        settings: &BrowserSettings,
        flags: &[String],
    ) -> Result<Self, BrowserError> {
        let unavailable = |why: String| {
            let remedy = lack_of_space(LOW_FREE_BYTES)
                .unwrap_or_else(|| "Set browser.executable to a working Chrome or Chromium".into());
            BrowserError::Unavailable(format!(
                "the browser {} does not start: {why}\n{remedy}",
                executable.display()
            ))
        };
        let (process, commands, replies) = ChromiumProcess::spawn(executable, settings, flags)
            .map_err(|error| unavailable(error.to_string()))?;
        let router = Arc::new(EventRouter::default());
        let listener = Arc::clone(&router);
        let cdp = Cdp::connect(commands, replies, move |cdp, event| listener.route(cdp, event));
        // Each new tab is held until it has been set up, so that no pop-up escapes the network policy.
        let tabs = FilterEntry { exclude: None, r#type: Some("page".into()) };
        cdp.post(SetAutoAttachParams {
            flatten: Some(true),
            filter: Some(TargetFilter::new(vec![tabs])),
            ..SetAutoAttachParams::new(true, true)
        });
        let version = cdp.call(GetVersionParams::default()).await;
        let version = version.map_err(|failure| unavailable(format!("{failure}\n{}", process.log_tail())))?;
        Ok(Self { cdp, router, product: version.product, user_agent: version.user_agent, process })
    }

    async fn create_context(&self, gateway: &Gateway) -> SessionResult<String> {
        let params = CreateBrowserContextParams {
            proxy_server: Some(gateway.address()),
            proxy_bypass_list: Some(gateway.bypass_list()),
            ..CreateBrowserContextParams::default()
        };
        Ok(self.cdp.call(params).await?.browser_context_id.into())
    }

    /// Chromium writes it to a file once it listens.
    async fn devtools_port(&self) -> Result<u16, BrowserError> {
        const TRIES: u32 = 1000;
        for _ in 0..TRIES {
            let file = tokio::fs::read_to_string(self.process.folder().join("DevToolsActivePort")).await;
            if let Some(port) = file.ok().and_then(|text| text.split_once('\n')?.0.parse().ok()) {
                return Ok(port);
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Err(BrowserError::Infrastructure("Chromium did not open its DevTools port".into()))
    }
}

impl SharedBrowser {
    /// `http://127.0.0.1:PORT`, as Playwright's `connect_over_cdp` takes it.
    pub fn cdp_url(&self) -> &str {
        &self.cdp_url
    }

    /// A temporary folder that goes with the browser, even if we are killed.
    pub fn scratch_dir(&self) -> &Path {
        self.running.process.folder()
    }
}
