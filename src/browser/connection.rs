//! A connection to one browser: a process of our own, or the browser at `browser.cdp_url`.

use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::browser::{GetVersionParams, GetVersionReturns};
use chromiumoxide::cdp::browser_protocol::target::{
    CreateBrowserContextParams, CreateTargetParams, DisposeBrowserContextParams,
};
use tokio::net::TcpListener;
use url::Url;

use super::cdp::Cdp;
use super::context::EventRouter;
use super::error::{BrowserError, SessionResult};
use super::gateway::Gateway;
use super::launch::{Launched, launch};
use super::process::{ChromiumProcess, ChromiumProfile, LaunchPlan, ScratchRoot};
use super::remote::{self, RemoteLink};
use super::scripts::DEAD_HOST;
use super::version::check_version;
use crate::config::BrowserSettings;
use crate::http::is_loopback;

pub struct Connection {
    pub cdp: Cdp,
    pub router: Arc<EventRouter>,
    pub version: GetVersionReturns,
    browser: Browser,
}

enum Browser {
    Ours(ChromiumProcess),
    /// Someone else's on this machine, which can use our gateway, and a folder of ours for downloads.
    Running {
        _link: RemoteLink,
        folder: ChromiumProfile,
    },
    /// One that can use neither.
    Hosted {
        _link: RemoteLink,
    },
}

impl Connection {
    /// `plan` is that of an earlier connection.
    pub async fn open(settings: &BrowserSettings, plan: Option<&LaunchPlan>) -> Result<Self, BrowserError> {
        match settings.cdp_url.as_ref().and_then(|address| Url::parse(address.expose()).ok()) {
            Some(address) => Self::attach(&address, settings).await.map_err(|why| {
                let origin = address.origin().ascii_serialization();
                BrowserError::Unavailable(format!(
                    "browser.cdp_url: the browser at {origin} cannot be used: {why}"
                ))
            }),
            None => Self::start(settings, plan, &[]).await,
        }
    }

    pub async fn start(
        settings: &BrowserSettings,
        plan: Option<&LaunchPlan>,
        flags: &[String],
    ) -> Result<Self, BrowserError> {
        let Launched { process, cdp, router, version } = launch(settings, plan, flags).await?;
        Ok(Self { cdp, router, version, browser: Browser::Ours(process) })
    }

    async fn attach(address: &Url, settings: &BrowserSettings) -> Result<Self, String> {
        const FORM: &str = "Give the address of a running Chrome, as in http://localhost:9222, or the ws:// address \
            of a whole browser";
        let (_link, stream) = remote::connect(address).await.map_err(|why| format!("{why}. {FORM}"))?;
        let (replies, commands) = tokio::io::split(stream);
        let (cdp, router) = EventRouter::listen(commands, replies);
        let version = cdp.call(GetVersionParams::default()).await.map_err(|why| format!("{why}. {FORM}"))?;
        check_version(&version.product)?;
        let is_here = is_on_this_machine(&cdp, address).await;
        let browser = match is_here.map_err(|why| format!("it opens no context for us ({why}). {FORM}"))? {
            true => Browser::Running { _link, folder: ChromiumProfile::create(&ScratchRoot::Temporary)? },
            false if settings.proxy.is_some() => {
                return Err(
                    "it runs on another machine, where browser.proxy does not apply. Remove that setting, \
                            and give the proxy to whoever starts the browser"
                        .into(),
                );
            }
            false => Browser::Hosted { _link },
        };
        Ok(Self { cdp, router, version, browser })
    }

    /// How to start another browser like this one, if it is ours.
    pub fn plan(&self) -> Option<&LaunchPlan> {
        match &self.browser {
            Browser::Ours(process) => Some(&process.plan),
            _ => None,
        }
    }

    pub fn scratch_root(&self) -> ScratchRoot {
        self.plan().map_or(ScratchRoot::Temporary, |plan| plan.scratch_root.clone())
    }

    /// A temporary folder that the browser can write to. If we are killed, the next command removes it.
    pub fn folder(&self) -> Option<&Path> {
        match &self.browser {
            Browser::Ours(process) => Some(process.folder()),
            Browser::Running { folder, .. } => Some(folder.path()),
            Browser::Hosted { .. } => None,
        }
    }

    pub fn downloads(&self) -> Option<PathBuf> {
        self.folder().map(|folder| folder.join("downloads"))
    }

    pub fn reaches_our_loopback(&self) -> bool {
        !matches!(self.browser, Browser::Hosted { .. })
    }

    pub async fn create_context(&self, gateway: Option<&Gateway>) -> SessionResult<String> {
        create_context(&self.cdp, gateway.map(Gateway::address), gateway.map(Gateway::bypass_list)).await
    }
}

/// The browser closes it once we are gone, however we end.
async fn create_context(
    cdp: &Cdp,
    proxy: Option<String>,
    bypass_list: Option<String>,
) -> SessionResult<String> {
    let params = CreateBrowserContextParams {
        dispose_on_detach: Some(true),
        proxy_server: proxy,
        proxy_bypass_list: bypass_list,
        ..CreateBrowserContextParams::default()
    };
    Ok(cdp.call(params).await?.browser_context_id.into())
}

/// A port on loopback may be a tunnel's or a container's, so the browser is asked to call back. It fails if the
/// browser opens no context.
async fn is_on_this_machine(cdp: &Cdp, address: &Url) -> anyhow::Result<bool> {
    const PATIENCE: Duration = Duration::from_secs(5);
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let proxy = is_loopback(address).then_some(format!("http://{}", listener.local_addr()?));
    let context = create_context(cdp, proxy.clone(), None).await?;
    let mut has_called = false;
    if proxy.is_some() {
        let page = CreateTargetParams::new(format!("http://{DEAD_HOST}/"));
        cdp.call(CreateTargetParams { browser_context_id: Some(context.clone().into()), ..page }).await?;
        has_called = tokio::time::timeout(PATIENCE, listener.accept()).await.is_ok();
    }
    cdp.call(DisposeBrowserContextParams::new(context)).await?;
    Ok(has_called)
}
