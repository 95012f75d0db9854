//! Takes a port on loopback, and accepts connections on it.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};

use super::serve_errors;
use crate::types::BadInput;

const DEFAULT_PORT: u16 = 8000;
/// Those above 1023 on the Fetch standard's list of bad ports.
const REFUSED_BY_BROWSERS: [u16; 19] = [
    1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668, 6669, 6679,
    6697, 10080,
];

const ACCEPT_PAUSE: Duration = Duration::from_millis(50);
/// A connection keeps its place in the queue, so a short want of descriptors only delays it.
const ACCEPT_TRIES: u32 = 20;

/// Unlike a bare listener, it does not keep quiet about connections that it cannot accept.
pub struct SiteListener {
    pub listener: TcpListener,
    pub port: u16,
}

impl axum::serve::Listener for SiteListener {
    type Io = TcpStream;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (TcpStream, SocketAddr) {
        loop {
            for tries in 1..=ACCEPT_TRIES {
                match self.listener.accept().await {
                    Ok((stream, visitor)) => {
                        // Nagle's algorithm would hold a small body back behind its headers for 40 ms.
                        let _ = stream.set_nodelay(true);
                        return (stream, visitor);
                    }
                    Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                    Err(error) if tries == ACCEPT_TRIES => serve_errors::report_unaccepted(self.port, &error),
                    Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
                }
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

/// The port, and its listeners. A `port` that is taken is an error; 0 is any free one.
pub async fn on_loopback(port: Option<u16>) -> Result<(u16, Vec<TcpListener>), BadInput> {
    match port {
        Some(port) if REFUSED_BY_BROWSERS.contains(&port) => {
            Err(BadInput::new(format!("--port {port} is one that browsers refuse to open; choose another")))
        }
        Some(0) => any_free().await,
        Some(port) => bind(port).await.map_err(|error| {
            let cause = match error.kind() {
                io::ErrorKind::AddrInUse => "is already in use".into(),
                _ => format!("cannot be used ({error})"),
            };
            BadInput::new(format!(
                "--port {port} {cause}; choose another, or leave the flag out to get a free one"
            ))
        }),
        None => match bind(DEFAULT_PORT).await {
            Ok(bound) => Ok(bound),
            Err(_) => any_free().await,
        },
    }
}

async fn any_free() -> Result<(u16, Vec<TcpListener>), BadInput> {
    let mut tries_left = 20;
    loop {
        match bind(0).await {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse && tries_left > 0 => tries_left -= 1,
            bound => {
                return bound.map_err(|error| BadInput::new(format!("cannot listen on loopback: {error}")));
            }
        }
    }
}

/// Chromium tries `::1` first, so whoever else held the port there would get our requests.
async fn bind(port: u16) -> io::Result<(u16, Vec<TcpListener>)> {
    let v4 = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    let port = v4.local_addr()?.port();
    match TcpListener::bind((Ipv6Addr::LOCALHOST, port)).await {
        Ok(v6) => Ok((port, vec![v4, v6])),
        Err(error) if error.kind() == io::ErrorKind::AddrInUse => Err(error),
        // This machine has no IPv6.
        Err(_) => Ok((port, vec![v4])),
    }
}
