//! Which addresses are public, and where names lead.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::LazyLock;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use super::assets::LoadFailure;

/// IANA keeps this name in being. A machine that cannot look it up can tell nothing about any other.
const KNOWN_NAME: &str = "example.com";
/// How glibc, macOS and musl say that there is no such name, as opposed to no answer.
const WORDS_FOR_NO_NAME: [&str; 4] =
    ["not known", "No address associated", "does not resolve", "no usable address"];

pub fn host_and_port(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default())
}

/// As far as it shows without a look-up.
pub fn is_local(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => !is_public(address.into()),
        Some(Host::Ipv6(address)) => !is_public(address.into()),
        None => true,
    }
}

/// A public address of this machine's own is not: it leads to ports that a firewall keeps from everyone else.
pub fn is_public(address: IpAddr) -> bool {
    static OWN: LazyLock<Vec<IpAddr>> = LazyLock::new(|| {
        let addresses =
            nix::ifaddrs::getifaddrs().into_iter().flatten().filter_map(|interface| interface.address);
        let ip = |it: nix::sys::socket::SockaddrStorage| {
            it.as_sockaddr_in()
                .map(|v4| v4.ip().into())
                .or_else(|| it.as_sockaddr_in6().map(|v6| v6.ip().into()))
        };
        addresses.filter_map(ip).collect()
    });
    let is_special = match address.to_canonical() {
        IpAddr::V4(v4) => {
            // This network, carrier-grade NAT, protocol assignments, and multicast with all above it.
            let is_reserved =
                matches!(v4.octets(), [0, ..] | [100, 64..128, ..] | [192, 0, 0, _] | [224..=255, ..]);
            is_reserved || v4.is_loopback() || v4.is_private() || v4.is_link_local()
        }
        IpAddr::V6(v6) => match v6.segments() {
            // NAT64 leads to the IPv4 address in the last 32 bits.
            [0x64, 0xff9b, ..] => !is_public(Ipv4Addr::from_bits(v6.to_bits() as u32).into()),
            // Only 2000::/3 is routed on the internet.
            [first, ..] => !(0x2000..0x4000).contains(&first),
        },
    };
    !is_special && !OWN.contains(&address.to_canonical())
}

/// A public name may resolve to this machine or its network. Only a proxy may lie there.
pub struct PublicOnly {
    pub proxy_hosts: Vec<String>,
}

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        let is_proxy = self.proxy_hosts.iter().any(|host| host == name.as_str());
        Box::pin(async move {
            let mut found = look_up(name.as_str()).await?;
            found.retain(|address| is_proxy || is_public(address.ip()));
            if found.is_empty() {
                return Err(LoadFailure::no_public_address().into());
            }
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

pub async fn look_up(name: &str) -> Result<Vec<SocketAddr>, LoadFailure> {
    let ask = async |name: &str| tokio::net::lookup_host((name.to_owned(), 0)).await.map(Vec::from_iter);
    match ask(name).await {
        Ok(found) => Ok(found),
        Err(error) => Err(explain(&error, ask(KNOWN_NAME).await.is_ok())),
    }
}

fn explain(error: &io::Error, finds_other_names: bool) -> LoadFailure {
    let words = error.to_string();
    if finds_other_names && WORDS_FOR_NO_NAME.iter().any(|it| words.contains(it)) {
        LoadFailure::Permanent("the host's name does not exist".into())
    } else {
        LoadFailure::unreachable(&words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_believed_absent_only_where_others_are_found() {
        let is_lasting = |words: &str, finds_others| {
            matches!(explain(&io::Error::other(words), finds_others), LoadFailure::Permanent(_))
        };
        assert!(is_lasting("Name or service not known", true));
        assert!(!is_lasting("Name or service not known", false));
        assert!(!is_lasting("Temporary failure in name resolution", true));
    }
}
