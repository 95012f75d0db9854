//! What pages are told of the browser. Many sites turn away one that calls itself headless.

use std::sync::LazyLock;

use chromiumoxide::cdp::browser_protocol::emulation::{
    SetUserAgentOverrideParams, UserAgentBrandVersion, UserAgentMetadata,
};
use regex::Regex;

use crate::config::BrowserSettings;
use crate::types::pattern;

/// The user agent for pages, given the browser's `own`.
pub fn user_agent(own: &str, settings: &BrowserSettings) -> String {
    // Chrome itself gives only its major version here.
    static HEADLESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"HeadlessChrome/(\d+)[\d.]*"));
    settings.user_agent.clone().unwrap_or_else(|| HEADLESS.replace(own, "Chrome/$1.0.0.0").into())
}

/// The command that tells it to a tab, a frame or a worker, in client hints too.
pub fn override_with(user_agent: &str, locale: &str) -> SetUserAgentOverrideParams {
    SetUserAgentOverrideParams {
        accept_language: Some(locale.into()),
        user_agent_metadata: client_hints(user_agent),
        ..SetUserAgentOverrideParams::new(user_agent)
    }
}

/// Hints that agree with the user agent. One that is not Chrome's gets none, as other browsers send none.
fn client_hints(user_agent: &str) -> Option<UserAgentMetadata> {
    const PLATFORMS: [(&str, &str); 4] =
        [("Android", "Android"), ("Windows", "Windows"), ("Macintosh", "macOS"), ("CrOS", "Chrome OS")];
    let version = user_agent.split_once("Chrome/")?.1.split(' ').next()?;
    let brands = |ours: &str, decoy: &str| {
        let brands = [("Chromium", ours), ("Google Chrome", ours), ("Not_A Brand", decoy)];
        Some(brands.map(|(brand, version)| UserAgentBrandVersion::new(brand, version)).into())
    };
    let platform =
        PLATFORMS.iter().find(|(word, _)| user_agent.contains(word)).map_or("Linux", |(_, name)| name);
    let is_mobile = user_agent.contains("Mobile");
    Some(UserAgentMetadata {
        brands: brands(version.split('.').next()?, "24"),
        full_version_list: brands(version, "24.0.0.0"),
        platform: platform.into(),
        platform_version: String::new(),
        architecture: if is_mobile { "" } else { "x86" }.into(),
        model: String::new(),
        mobile: is_mobile,
        bitness: Some("64".into()),
        wow64: Some(false),
        form_factors: None,
    })
}
