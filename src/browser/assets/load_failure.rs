//! Why a page went without an outside file, and whether it can do without.

use url::Url;

/// Those whose names do not begin with `fonts.`.
const FONT_SERVICES: [&str; 6] = [
    "api.fontshare.com",
    "cloud.typography.com",
    "fast.fonts.net",
    "hello.myfonts.net",
    "p.typekit.net",
    "use.typekit.net",
];

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LoadFailure {
    /// Every attempt goes without it, so that is how the site is.
    #[error("{0}")]
    Permanent(String),
    /// Another attempt, or another machine, may get it.
    #[error("{0}")]
    Transient(String),
}

impl LoadFailure {
    pub fn of_status(status: u16) -> Option<Self> {
        let reason = format!("the host answers with HTTP status {status}");
        match status {
            407 | 408 | 429 | 500.. => Some(Self::Transient(reason)),
            400.. => Some(Self::Permanent(reason)),
            _ => None,
        }
    }

    pub fn silence() -> Self {
        Self::Transient("the host does not answer in time".into())
    }

    /// A DNS filter answers so for the names that it blocks, and another machine may have none.
    pub fn no_public_address() -> Self {
        Self::unreachable("its name leads to no public address")
    }

    pub fn unreachable(cause: &str) -> Self {
        Self::Transient(format!("the host cannot be reached ({cause})"))
    }
}

/// Whether a page may be of no use without it. `kind` is the protocol's resource type.
pub fn is_needed(url: &Url, kind: &str) -> bool {
    let host = url.host_str().unwrap_or_default();
    let is_font_service = host.starts_with("fonts.") || FONT_SERVICES.contains(&host);
    kind == "Script" || (kind == "Stylesheet" && !is_font_service)
}
