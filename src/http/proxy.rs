//! Connections for someone else's requests: to a host itself, or through the user's proxy.

use std::future::ready;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::http::Uri;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::{SocksV4, SocksV5};
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use rustls_platform_verifier::ConfigVerifierExt;
use tokio::io::{AsyncRead, AsyncWrite};
use tower::ServiceExt;
use url::Url;

use super::client::{install_cryptography, is_loopback};

const CONNECT_PATIENCE: Duration = Duration::from_secs(30);

pub trait AsyncStream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> AsyncStream for T {}

pub struct UpstreamConnection {
    pub stream: Box<dyn AsyncStream>,
    pub peer: UpstreamPeer,
}

pub enum UpstreamPeer {
    Host,
    /// It has yet to be told where to go.
    HttpProxy {
        authorization: Option<String>,
    },
}

/// The configured proxy, or else those of the environment and the system.
pub struct Proxies(Matcher);

pub struct Proxy(Intercept);

impl Proxies {
    pub fn new(configured: Option<&str>) -> Self {
        Self(configured.map_or_else(Matcher::from_system, |proxy| Matcher::builder().all(proxy).build()))
    }

    pub fn for_url(&self, url: &Url) -> Option<Proxy> {
        self.0.intercept(&uri_of(url).ok().filter(|_| !is_loopback(url))?).map(Proxy)
    }
}

impl Proxy {
    pub fn host(&self) -> &str {
        self.0.uri().host().unwrap_or_default()
    }

    pub async fn connect(&self, url: &Url) -> anyhow::Result<UpstreamConnection> {
        let connecting = tokio::time::timeout(CONNECT_PATIENCE, self.connect_in_any_time(url));
        connecting.await.context("the proxy does not answer")?
    }

    async fn connect_in_any_time(&self, url: &Url) -> anyhow::Result<UpstreamConnection> {
        const SOCKS_PORT: u16 = 1080;
        let (proxy, tcp) = (self.0.uri().clone(), set_up(HttpConnector::new()));
        let socks = format!("socks://{}:{}", self.host(), proxy.port_u16().unwrap_or(SOCKS_PORT)).parse()?;
        let stream = match proxy.scheme_str() {
            Some(scheme @ ("socks4" | "socks4a")) => {
                SocksV4::new(socks, tcp).local_dns(scheme == "socks4").oneshot(uri_of(url)?).await?
            }
            Some("socks5" | "socks5h") => {
                let socks = SocksV5::new(socks, tcp);
                let socks = match self.0.raw_auth() {
                    Some((user, password)) => socks.with_auth(user.into(), password.into()),
                    None => socks,
                };
                socks.oneshot(uri_of(url)?).await?
            }
            scheme => {
                let stream = tcp.oneshot(proxy.clone()).await?.into_inner();
                let stream =
                    if scheme == Some("https") { self.encrypt(stream).await? } else { Box::new(stream) };
                let authorization =
                    self.0.basic_auth().and_then(|value| value.to_str().ok()).map(String::from);
                return Ok(UpstreamConnection { stream, peer: UpstreamPeer::HttpProxy { authorization } });
            }
        };
        Ok(UpstreamConnection { stream: Box::new(stream.into_inner()), peer: UpstreamPeer::Host })
    }

    async fn encrypt(&self, stream: impl AsyncStream + 'static) -> anyhow::Result<Box<dyn AsyncStream>> {
        static CONFIG: tokio::sync::OnceCell<Arc<rustls::ClientConfig>> = tokio::sync::OnceCell::const_new();
        install_cryptography();
        let config =
            CONFIG.get_or_try_init(async || rustls::ClientConfig::with_platform_verifier().map(Arc::new));
        let name = self.host().trim_matches(['[', ']']).to_owned().try_into()?;
        Ok(Box::new(tokio_rustls::TlsConnector::from(Arc::clone(config.await?)).connect(name, stream).await?))
    }
}

/// Connects to the host of `url` at one of `addresses`. Its name is not looked up again, as it may then lead elsewhere.
pub async fn connect(url: &Url, addresses: Vec<SocketAddr>) -> anyhow::Result<UpstreamConnection> {
    let resolver = tower::service_fn(move |_| ready(std::io::Result::Ok(addresses.clone().into_iter())));
    let stream = set_up(HttpConnector::new_with_resolver(resolver)).oneshot(uri_of(url)?).await?;
    Ok(UpstreamConnection { stream: Box::new(stream.into_inner()), peer: UpstreamPeer::Host })
}

fn set_up<R>(mut connector: HttpConnector<R>) -> HttpConnector<R> {
    connector.enforce_http(false);
    connector.set_nodelay(true);
    connector.set_connect_timeout(Some(CONNECT_PATIENCE));
    connector
}

fn uri_of(url: &Url) -> anyhow::Result<Uri> {
    Ok(url.origin().ascii_serialization().parse()?)
}
