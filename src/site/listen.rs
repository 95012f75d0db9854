//! Takes a port on loopback.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr};

use tokio::net::TcpListener;

use crate::types::BadInput;

const DEFAULT_PORT: u16 = 8000;
/// Those above 1023 on the Fetch standard's list of bad ports.
const REFUSED_BY_BROWSERS: [u16; 19] = [
    1719, 1720, 1723, 2049, 3659, 4045, 4190, 5060, 5061, 6000, 6566, 6665, 6666, 6667, 6668, 6669, 6679,
    6697, 10080,
];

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
