//! Who may make a request. Any web page can have its visitor's browser call a local port, a task's own pages too.

use axum::http::header::{AUTHORIZATION, HOST, HeaderName, ORIGIN};
use axum::http::{HeaderMap, StatusCode};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use subtle::ConstantTimeEq;
use url::{Host, Url};

/// A flag would show the token to every user of the machine.
pub const TOKEN_VARIABLE: &str = "WEBFORGE_ENV_TOKEN";

pub struct AccessRules {
    /// On another address we cannot know our own names, and the token stands in for them.
    pub is_local: bool,
    pub token: Option<String>,
}

impl AccessRules {
    pub fn check(&self, headers: &HeaderMap) -> Result<(), (StatusCode, &'static str)> {
        let text = |name: HeaderName| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let own = text(HOST).and_then(|host| Url::parse(&format!("http://{host}")).ok());
        let Some(own) = own.filter(|own| !self.is_local || is_loopback(own)) else {
            return Err((
                StatusCode::FORBIDDEN,
                "This server answers only to localhost and loopback addresses.\n",
            ));
        };
        let is_own = |origin: Url| {
            origin.port() == own.port()
                && (origin.host() == own.host() || is_loopback(&origin) && is_loopback(&own))
        };
        if text(ORIGIN).is_some_and(|origin| !Url::parse(origin).is_ok_and(is_own)) {
            return Err((StatusCode::FORBIDDEN, "Pages of another origin may not use this server.\n"));
        }
        let given = text(AUTHORIZATION).and_then(token_in).unwrap_or_default();
        if self.token.as_ref().is_some_and(|token| !bool::from(token.as_bytes().ct_eq(given.as_bytes()))) {
            let remedy =
                "Send the server's token as `Authorization: Bearer TOKEN`, or as the URL's password.\n";
            return Err((StatusCode::UNAUTHORIZED, remedy));
        }
        Ok(())
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

/// OpenEnv's client sets no headers, but sends the password of its URL.
fn token_in(authorization: &str) -> Option<String> {
    let (scheme, value) = authorization.split_once(' ')?;
    match scheme.to_ascii_lowercase().as_str() {
        "bearer" => Some(value.trim().into()),
        "basic" => {
            Some(String::from_utf8(STANDARD.decode(value.trim()).ok()?).ok()?.split_once(':')?.1.into())
        }
        _ => None,
    }
}
