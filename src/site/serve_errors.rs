//! Tells those who are using a site when the server fails to deliver one of its files.
//!
//! A browser cannot be relied on to notice: it reports nothing of a worker's requests, and no cause for a failed
//! download. A failure is told before it is answered, so it is known by the time that any page has felt it.

use std::io;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use url::Url;

use crate::types::shortened;

const LONGEST_PATH: usize = 200;

static WATCHES: Mutex<Vec<Weak<ServeErrorWatch>>> = Mutex::new(Vec::new());

/// Holds the first failure on one site since it was made.
pub struct ServeErrorWatch {
    site: Url,
    failure: OnceLock<String>,
}

impl ServeErrorWatch {
    /// Watches the origin of `site`.
    pub fn start(site: &Url) -> Arc<Self> {
        let watch = Arc::new(Self { site: site.clone(), failure: OnceLock::new() });
        let mut watches = WATCHES.lock();
        watches.retain(|watch| watch.strong_count() > 0);
        watches.push(Arc::downgrade(&watch));
        watch
    }

    /// With its cause and remedy.
    pub fn failure(&self) -> Option<&str> {
        self.failure.get().map(String::as_str)
    }
}

/// A request that the server is answering.
#[derive(Clone)]
pub struct ServedRequest {
    /// As in a `Host` header.
    pub host: String,
    pub path: String,
}

impl ServedRequest {
    pub fn report(&self, error: &io::Error) {
        let what = format!("deliver {}", shortened(&self.path, LONGEST_PATH));
        tell(|site| site.authority().eq_ignore_ascii_case(&self.host), &what, error);
    }
}

/// Nobody knows which site a connection is for until it is accepted, so all on that port are told.
pub fn report_unaccepted(port: u16, error: &io::Error) {
    tell(|site| site.port_or_known_default() == Some(port), "accept a connection", error);
}

fn tell(is_hit: impl Fn(&Url) -> bool, what: &str, error: &io::Error) {
    let remedy = match error.raw_os_error() {
        Some(libc::EMFILE | libc::ENFILE) => {
            "Raise the limit on open files (ulimit -n), or use fewer --workers"
        }
        _ => "Check that the site's folder is in place, and that this user can read all its files",
    };
    let message = format!("webforge's site server could not {what}: {error}. {remedy}");
    tracing::info!("{message}");
    let watches = WATCHES.lock();
    for watch in watches.iter().filter_map(Weak::upgrade).filter(|watch| is_hit(&watch.site)) {
        watch.failure.get_or_init(|| message.clone());
    }
}
