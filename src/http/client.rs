//! The set-up of a client, and the ways in which its requests fail.

use std::error::Error;
use std::sync::LazyLock;
use std::time::Duration;

use reqwest::ClientBuilder;
use url::{Host, Url};

pub(super) fn install_cryptography() {
    // This fails only if a provider is installed already.
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but the alternative is a far larger C build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

fn builder() -> ClientBuilder {
    install_cryptography();
    reqwest::Client::builder().user_agent(concat!("webforge/", env!("CARGO_PKG_VERSION")))
}

/// On a machine with no CA certificates it still speaks plain HTTP.
pub fn with_roots() -> ClientBuilder {
    static HAS_ROOTS: LazyLock<bool> = LazyLock::new(|| builder().build().is_ok());
    if *HAS_ROOTS { builder() } else { builder().tls_certs_only([]) }
}

/// A client for the host of `url`. It follows no redirect.
pub fn client_for(url: &Url) -> reqwest::Result<reqwest::Client> {
    builder_for(url).build()
}

pub fn builder_for(url: &Url) -> ClientBuilder {
    let builder = match (is_loopback(url), url.scheme()) {
        // Loading the machine's certificates is the slow part of making a client.
        (true, "http") => builder().tls_certs_only([]).no_proxy(),
        (true, _) => with_roots().no_proxy(),
        (false, _) => with_roots(),
    };
    // A redirect would hand `api-key` and `x-api-key` to whichever host it names.
    builder.redirect(reqwest::redirect::Policy::none())
}

/// One step of a download, which may take any time as long as bytes keep coming.
pub async fn in_time<T>(step: impl Future<Output = reqwest::Result<T>>) -> Result<T, String> {
    const LONGEST_SILENCE: Duration = Duration::from_secs(60);
    let timed = tokio::time::timeout(LONGEST_SILENCE, step).await;
    timed.map_err(|_| format!("nothing came for {LONGEST_SILENCE:?}"))?.map_err(root_cause)
}

/// The innermost error, which alone says what happened. Unlike the outer ones, it does not quote the URL.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}

/// A proxy would take such an address for its own.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback() || address.is_unspecified(),
        None => false,
    }
}
