//! Each task's host name, `<label>.localhost`. Chromium sends such names to loopback with no DNS, and keeps
//! their cookies and storage apart.

use url::Url;

use crate::types::{Task, TaskId, digest};

const HASH_DIGITS: usize = 12;
const MAX_SLUG: usize = 40;

/// The id itself where it can be a DNS label; else what is readable of it, and a hash.
pub fn label(id: &TaskId) -> String {
    let id = id.as_str();
    let words: Vec<_> =
        id.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let mut slug = words.join("-").to_ascii_lowercase();
    slug.truncate(MAX_SLUG);
    // Such an id could be another id's label.
    let looks_hashed = slug.rsplit_once('-').is_some_and(|(_, last)| last.len() == HASH_DIGITS);
    match slug.trim_end_matches('-') {
        "" => format!("task-{}", &digest(id)[..HASH_DIGITS]),
        slug if slug == id && !looks_hashed => slug.into(),
        slug => format!("{slug}-{}", &digest(id)[..HASH_DIGITS]),
    }
}

/// The task's `url` on its own origin.
pub fn start_url(task: &Task, port: u16) -> Url {
    url(&label(&task.id), port, &task.url)
}

pub fn url(label: &str, port: u16, path: &str) -> Url {
    url_on_host(&format!("{label}.localhost"), port, path)
}

/// For a task's own server. `localhost` reaches it on either of IPv4 and IPv6, from any program.
pub fn url_on_server(port: u16, path: &str) -> Url {
    url_on_host("localhost", port, path)
}

/// Whatever the path holds, it cannot change the host.
fn url_on_host(host: &str, port: u16, path: &str) -> Url {
    let path = path.trim_start_matches(['/', '\\']);
    Url::parse(&format!("http://{host}:{port}/{path}"))
        .expect("a label is a valid host, and any text is a valid path")
}

pub enum RequestHost {
    Site {
        label: String,
    },
    BareHost,
    /// A name that someone else pointed at loopback, as DNS rebinding does.
    Foreign,
}

/// Whom a `Host` header means. The port is not compared, since a tunnel changes it.
pub fn request_host(host: &str) -> RequestHost {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => name,
        _ => host,
    };
    let name = name.to_ascii_lowercase();
    match name.strip_suffix(".localhost") {
        Some(label) => RequestHost::Site { label: label.into() },
        None if matches!(name.as_str(), "localhost" | "127.0.0.1" | "[::1]") => RequestHost::BareHost,
        None => RequestHost::Foreign,
    }
}
