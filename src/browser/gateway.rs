//! The proxy on loopback through which one context reaches all but the origins that it was granted.
//!
//! Every connection passes here, also those of workers and WebSockets. The gateway looks the name up itself and
//! connects to the very address that it has checked, so no DNS answer can lead a page to this machine.

use std::collections::HashMap;
use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, split};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::addresses::{self, host_and_port, is_public};
use super::assets::LoadFailure;
use super::network_policy::{NetworkPolicy, PolicyDecision};
use crate::http::{self, AsyncStream, Proxies, UpstreamConnection, UpstreamPeer};

/// Chromium's own limit for an address is 2 MiB.
const LONGEST_HEAD: u64 = 4 << 20;
const HEAD_PATIENCE: Duration = Duration::from_secs(300);
/// Behind a proxy, this machine may have no DNS at all.
const LOOK_UP_PATIENCE: Duration = Duration::from_millis(500);
const MOST_FAILURES: usize = 1000;
const NO_TUNNEL: &str = "HTTP/1.1 502 Bad Gateway\r\n\r\n";
pub const PROXY_REMEDY: &str =
    ". Give the proxy's user and password in browser.proxy, as in http://user:password@host:3128";

/// Dropping it closes every connection.
pub struct Gateway {
    port: u16,
    shared: Arc<Shared>,
    _accepting: AbortOnDropHandle<()>,
}

struct Shared {
    policy: Arc<NetworkPolicy>,
    proxies: Arc<Proxies>,
    /// Why the latest connection failed, by host and port. Chromium would only say that its proxy did.
    failures: Mutex<HashMap<String, LoadFailure>>,
}

impl Gateway {
    pub async fn start(policy: Arc<NetworkPolicy>, proxies: Arc<Proxies>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let (port, shared) =
            (listener.local_addr()?.port(), Arc::new(Shared { policy, proxies, failures: Mutex::default() }));
        let accepting = tokio::spawn(accept(listener, Arc::clone(&shared)));
        Ok(Self { port, shared, _accepting: AbortOnDropHandle::new(accepting) })
    }

    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// What Chromium connects to by itself. `<-loopback>` ends its habit of doing so for every local address.
    pub fn bypass_list(&self) -> String {
        let direct = self.shared.policy.granted().filter(|url| self.shared.proxies.for_url(url).is_none());
        direct.fold("<-loopback>".into(), |list, url| format!("{list};{}", host_and_port(url)))
    }

    pub fn failure(&self, url: &Url) -> Option<LoadFailure> {
        self.shared.failures().get(&host_and_port(url)).cloned()
    }
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    let mut connections = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((browser, _)) => drop(connections.spawn(Arc::clone(&shared).serve(browser))),
            // Out of descriptors. The connection waits in the queue until one is free.
            Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
        }
        while connections.try_join_next().is_some() {}
    }
}

impl Shared {
    fn failures(&self) -> MutexGuard<'_, HashMap<String, LoadFailure>> {
        self.failures.lock()
    }

    async fn serve(self: Arc<Self>, browser: TcpStream) -> io::Result<()> {
        browser.set_nodelay(true)?;
        let mut browser = BufReader::new(browser);
        let head = tokio::time::timeout(HEAD_PATIENCE, Head::read(&mut browser)).await??;
        let Some(UpstreamConnection { mut stream, peer }) = self.connect_or_note(&head.url).await else {
            // Any answer to a plain request would pass for the site's.
            let answer = if head.is_tunnel() { NO_TUNNEL } else { "" };
            return browser.write_all(answer.as_bytes()).await;
        };
        if head.is_tunnel() {
            return self.tunnel(browser, &head, BufReader::new(stream), &peer).await;
        }
        stream.write_all(&head.addressed_to(&peer)).await?;
        let ((mut request, mut to_browser), (response, mut to_peer)) = (split(browser), split(stream));
        let answering = async {
            // A server may keep the connection open all the same, so Chromium is told too.
            let (mut response, mut status) = (BufReader::new(response), Vec::new());
            (&mut response).take(LONGEST_HEAD).read_until(b'\n', &mut status).await?;
            status.extend(if status.starts_with(b"HTTP/") { "Connection: close\r\n" } else { "" }.bytes());
            tokio::io::copy(&mut status.as_slice().chain(response), &mut to_browser).await
        };
        // A server may answer before it has read an upload, so only Chromium's leaving ends the answer early.
        tokio::select! {
            answered = answering => answered.map(drop),
            Ok(_) = tokio::io::copy(&mut request, &mut to_peer) => Ok(()),
        }
    }

    async fn tunnel(
        &self,
        mut browser: BufReader<TcpStream>,
        head: &Head,
        mut stream: BufReader<Box<dyn AsyncStream>>,
        peer: &UpstreamPeer,
    ) -> io::Result<()> {
        let mut answer = String::new();
        if matches!(peer, UpstreamPeer::Host) {
            answer += "HTTP/1.1 200 OK\r\n\r\n";
        } else {
            stream.write_all(&head.addressed_to(peer)).await?;
            tokio::time::timeout(HEAD_PATIENCE, (&mut stream).take(LONGEST_HEAD).read_line(&mut answer))
                .await??;
        }
        if let Some(status @ 300..) = answer.split_whitespace().nth(1).and_then(|it| it.parse::<u16>().ok()) {
            let remedy = if status == 407 { PROXY_REMEDY } else { "" };
            let refusal = format!("the proxy answers with HTTP status {status}{remedy}");
            self.note(&head.url, Some(LoadFailure::Transient(refusal)));
            return browser.write_all(NO_TUNNEL.as_bytes()).await;
        }
        browser.write_all(answer.as_bytes()).await?;
        tokio::io::copy_bidirectional(&mut browser, &mut stream).await.map(drop)
    }

    async fn connect_or_note(&self, url: &Url) -> Option<UpstreamConnection> {
        let connected = self.connect(url).await;
        self.note(url, connected.as_ref().err().cloned());
        connected.ok()
    }

    fn note(&self, url: &Url, failure: Option<LoadFailure>) {
        let mut failures = self.failures();
        failures.remove(&host_and_port(url));
        if failures.len() < MOST_FAILURES {
            failures.extend(failure.map(|failure| (host_and_port(url), failure)));
        }
    }

    async fn connect(&self, url: &Url) -> Result<UpstreamConnection, LoadFailure> {
        if self.policy.decide(url, "Other", "GET") != PolicyDecision::Allow {
            return Err(LoadFailure::Permanent(self.policy.refuse(url).into()));
        }
        let permitted = |mut found: Vec<std::net::SocketAddr>| {
            found.retain(|address| is_public(address.ip()) || self.policy.is_granted(url));
            if found.is_empty() {
                self.policy.note_refusal(url);
                return Err(LoadFailure::no_public_address());
            }
            Ok(found)
        };
        let name = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let connected = match self.proxies.for_url(url) {
            None => http::connect(url, permitted(addresses::look_up(name).await?)?).await,
            Some(proxy) => {
                if let Ok(Ok(found)) =
                    tokio::time::timeout(LOOK_UP_PATIENCE, tokio::net::lookup_host((name, 0))).await
                {
                    permitted(found.collect())?;
                }
                proxy.connect(url).await
            }
        };
        connected.map_err(|error| LoadFailure::unreachable(&error.root_cause().to_string()))
    }
}

/// The start of a connection, as Chromium sends it to a proxy.
struct Head {
    method: String,
    target: String,
    url: Url,
    /// Each with its line end.
    headers: Vec<Vec<u8>>,
}

impl Head {
    async fn read(browser: &mut BufReader<TcpStream>) -> io::Result<Self> {
        let (mut limited, mut first, mut headers) = (browser.take(LONGEST_HEAD), String::new(), Vec::new());
        limited.read_line(&mut first).await?;
        loop {
            let mut line = Vec::new();
            match limited.read_until(b'\n', &mut line).await? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                _ if line == b"\r\n" => break,
                _ => headers.push(line),
            }
        }
        let mut words = first.split(' ').map(String::from);
        let (method, target) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        // A tunnel names no scheme. Nearly all are for https, and no rule goes by the scheme.
        let url = Url::parse(&if method == "CONNECT" { format!("https://{target}") } else { target.clone() });
        Ok(Self { method, target, url: url.map_err(io::Error::other)?, headers })
    }

    fn is_tunnel(&self) -> bool {
        self.method == "CONNECT"
    }

    /// A plain request is the only one on its connection, since later ones would pass unread.
    fn addressed_to(&self, peer: &UpstreamPeer) -> Vec<u8> {
        let (target, authorization) = match peer {
            UpstreamPeer::Host => {
                let path = self.target.splitn(4, '/').nth(3).unwrap_or_default();
                (format!("/{path}"), None)
            }
            UpstreamPeer::HttpProxy { authorization } => (self.target.clone(), authorization.as_deref()),
        };
        let mut head = format!("{} {target} HTTP/1.1\r\n", self.method).into_bytes();
        let is_for_us = |line: &[u8]| line.to_ascii_lowercase().starts_with(b"proxy-connection:");
        head.extend(self.headers.iter().filter(|line| !is_for_us(line)).flatten());
        head.extend(
            authorization
                .map(|value| format!("Proxy-Authorization: {value}\r\n"))
                .unwrap_or_default()
                .bytes(),
        );
        head.extend(if self.is_tunnel() { "\r\n" } else { "Connection: close\r\n\r\n" }.bytes());
        head
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No test may reach a public host, so what is sent to one is checked here.
    #[tokio::test]
    async fn a_plain_request_is_addressed_to_the_host_itself() {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.unwrap();
        let mut browser = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        let sent = "POST http://a.example/b/c?d=' HTTP/1.1\r\nHost: a.example\r\nProxy-Connection: keep-alive\r\n\r\nbody";
        browser.write_all(sent.as_bytes()).await.unwrap();
        let mut accepted = BufReader::new(listener.accept().await.unwrap().0);
        let head = Head::read(&mut accepted).await.unwrap().addressed_to(&UpstreamPeer::Host);
        assert_eq!(head, b"POST /b/c?d=' HTTP/1.1\r\nHost: a.example\r\nConnection: close\r\n\r\n");
        assert_eq!(accepted.fill_buf().await.unwrap(), b"body");
    }
}
