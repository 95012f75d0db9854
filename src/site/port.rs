//! A port for a server that is another program, and so must bind it by itself.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::ops::Range;

use tokio::net::TcpSocket;

/// Systems hand out ports from 32768 up. One of those could go to another program before the server has bound it,
/// and the attempt would then talk to that program.
const NEVER_HANDED_OUT: Range<u16> = 20_000..32_000;
const TRIES: usize = 200;

/// No other attempt, of this or any webforge process, gets the port until this is dropped.
pub struct ReservedPort {
    pub number: u16,
    /// The UDP port of the same number serves as a lock, which even `kill -9` releases.
    _lock: UdpSocket,
}

impl ReservedPort {
    /// The `preferred` one if it is free, and else any.
    pub fn find(preferred: Option<u16>) -> io::Result<Self> {
        let preferred = preferred.filter(|number| NEVER_HANDED_OUT.contains(number));
        let others = std::iter::repeat_with(|| fastrand::u16(NEVER_HANDED_OUT));
        let mut tried = preferred.into_iter().chain(others).map(Self::reserve).take(TRIES);
        let is_taken = |reserved: &io::Result<Self>| {
            reserved.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::AddrInUse)
        };
        tried.find(|reserved| !is_taken(reserved)).unwrap_or_else(|| Err(io::ErrorKind::AddrInUse.into()))
    }

    fn reserve(number: u16) -> io::Result<Self> {
        let lock = UdpSocket::bind((Ipv4Addr::LOCALHOST, number))?;
        TcpSocket::new_v4()?.bind(SocketAddr::from((Ipv4Addr::LOCALHOST, number)))?;
        match TcpSocket::new_v6()
            .and_then(|socket| socket.bind(SocketAddr::from((Ipv6Addr::LOCALHOST, number))))
        {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => Err(error),
            // Any other error means that this machine has no IPv6.
            _ => Ok(Self { number, _lock: lock }),
        }
    }
}
