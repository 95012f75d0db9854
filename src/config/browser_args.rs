//! Which of Chromium's switches `browser.args` may hold.

use super::child_environment::is_listed;

const OWN_CONNECTION: &str = "webforge needs its own connection to the browser. To use a browser that you start, \
    set browser.cdp_url";
const OWN_PROFILE: &str = "each browser gets a fresh profile. To start signed in, set browser.storage_state";
const POLICY: &str =
    "it would get round the network policy. Use browser.proxy, browser.allow or browser.network";

/// Chromium obeys the last of two like switches, so these would silently undo one of ours.
const RESERVED: [(&str, &str); 10] = [
    ("remote-debugging-*", OWN_CONNECTION),
    ("user-data-dir profile-directory", OWN_PROFILE),
    ("proxy-* no-proxy-server host-resolver-rules host-rules", POLICY),
    ("enable-quic origin-to-force-quic-on force-webrtc-ip-handling-policy webrtc-ip-handling-policy", POLICY),
    ("site-per-process isolate-origins", "webforge sees only the frames that stay in their tab's process"),
    ("no-sandbox", "set browser.sandbox: false instead"),
    ("headless", "set browser.headless instead"),
    ("user-agent", "set browser.user_agent instead"),
    ("lang accept-lang", "set browser.locale instead"),
    ("window-size", "set browser.viewport instead"),
];

/// The switch, if it is allowed. No complaint quotes its value, which could hold a secret.
pub fn switch(text: &str) -> Result<String, String> {
    let name = text.strip_prefix("--").and_then(|rest| rest.split('=').next()).unwrap_or_default();
    let is_name = name.starts_with(char::is_alphanumeric) && !name.contains(char::is_whitespace);
    if !is_name || text.contains(char::is_control) {
        return Err(
            "must list one switch in each item, as in [--disable-lcd-text, --disk-cache-size=0]. Put a \
                    switch that holds a comma in quotes"
                .into(),
        );
    }
    match RESERVED.iter().find(|(names, _)| is_listed(name, names)) {
        Some((_, why)) => Err(format!("may not hold --{name}: {why}")),
        None => Ok(text.into()),
    }
}
