//! What pages are told of the browser. Many sites turn away one that calls itself headless.

use std::collections::HashMap;
use std::sync::LazyLock;

use chromiumoxide::cdp::browser_protocol::emulation::{
    SetUserAgentOverrideParams, UserAgentBrandVersion, UserAgentMetadata,
};
use chromiumoxide::cdp::browser_protocol::fetch::HeaderEntry;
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

/// The headers of a request that was made before its tab was told, if they give the browser away.
pub fn corrected(headers: &HashMap<String, String>, user_agent: &str) -> Option<Vec<HeaderEntry>> {
    headers.values().find(|value| value.contains("HeadlessChrome"))?;
    let hints = client_hints(user_agent);
    let correct = |(name, value): (&String, &String)| {
        let value = match name.to_lowercase().as_str() {
            "user-agent" => user_agent.into(),
            "sec-ch-ua" => {
                let brands = hints.as_ref()?.brands.iter().flatten();
                Vec::from_iter(brands.map(|it| format!("\"{}\";v=\"{}\"", it.brand, it.version))).join(", ")
            }
            "sec-ch-ua-platform" => format!("\"{}\"", hints.as_ref()?.platform),
            _ => value.clone(),
        };
        Some(HeaderEntry::new(name, value))
    };
    Some(headers.iter().filter_map(correct).collect())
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
