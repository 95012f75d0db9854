//! Chromium's command line.

use crate::config::{BrowserSettings, Clock};

/// Nothing may call home, prompt, or depend on the machine.
const QUIET: [&str; 18] = [
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-field-trial-config",
    "--disable-search-engine-choice-screen",
    "--disable-sync",
    "--disable-quic",
    "--deny-permission-prompts",
    // UDP would get round the gateway. The headless shell knows only the first spelling, and full Chromium the second.
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--mute-audio",
    "--password-store=basic",
    "--use-mock-keychain",
];

/// Every tab runs at full speed and draws alike, seen or not.
const STEADY: [&str; 14] = [
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-hang-monitor",
    "--disable-ipc-flooding-protection",
    "--disable-popup-blocking",
    "--disable-prompt-on-repost",
    "--disable-smooth-scrolling",
    "--disable-dev-shm-usage",
    "--force-color-profile=srgb",
    "--allow-pre-commit-input",
    // A tile that is drawn in parts can differ in a few pixels from one that is drawn whole.
    "--disable-partial-raster",
    // A large picture would be left out of a screenshot until it has been decoded.
    "--disable-checker-imaging",
    // Without a screen, Chromium would tell pages that there is no mouse.
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

const DISABLED_FEATURES: [&str; 16] = [
    // All frames of a tab stay in its process, where one connection reaches them.
    "IsolateOrigins",
    "IsolateSandboxedIframes",
    "site-per-process",
    // A navigation reuses the process and its compositor, and going back loads the page afresh.
    "BackForwardCache",
    "ProactivelySwapBrowsingInstance",
    "RenderDocument",
    "PaintHolding",
    "Prerender2",
    "SpareRendererForSitePerProcess",
    // It would ask before a public page may use an origin of `browser.allow`.
    "LocalNetworkAccessChecks",
    // Our first question after a click would wait for a frame, and then we for another.
    "DeferRendererTasksAfterInput",
    "AutofillServerCommunication",
    "HttpsUpgrades",
    "MediaRouter",
    "OptimizationHints",
    "Translate",
];

const ENABLED_FEATURES: [&str; 3] = [
    // A screenshot need not wait for the frame before it to be presented.
    "CDPScreenshotNewSurface",
    // Nor need the frame that follows input.
    "UrgentMainFrameForInput",
    // What lies out of view is not drawn ahead, since no screenshot would use those tiles.
    "SmallerInterestArea:size_in_pixels/0",
];

const LISTS: [&str; 4] = ["--enable-features", "--disable-features", "--blink-settings", "--js-flags"];

pub fn flags(settings: &BrowserSettings) -> Vec<String> {
    let mut flags: Vec<String> = QUIET.iter().chain(&STEADY).map(|&flag| flag.into()).collect();
    flags.extend([
        "--remote-debugging-pipe".into(),
        "--no-startup-window".into(),
        "--disable-site-isolation-trials".into(),
        // V8 would compact each renderer's heap eight seconds after every navigation, while other attempts queue
        // for the cores.
        "--js-flags=--memory-reducer-delay-ms=300000".into(),
        format!("--enable-features={}", ENABLED_FEATURES.join(",")),
        format!("--disable-features={}", DISABLED_FEATURES.join(",")),
        format!("--lang={}", settings.locale),
        format!("--accept-lang={}", settings.locale),
        format!("--window-size={},{}", settings.viewport.width, settings.viewport.height),
    ]);
    flags.extend(settings.user_agent.iter().map(|user_agent| format!("--user-agent={user_agent}")));
    if settings.headless {
        flags.extend(["--headless", "--hide-scrollbars", "--disable-gpu"].map(String::from));
    }
    // The smoothed edge of a layer differs from one scaled screenshot to the next. Hard edges can cost a hairline,
    // which is worth it only where screenshots must repeat.
    if settings.clock == Clock::Virtual {
        flags.push("--disable-composited-antialiasing".into());
    }
    if !is_sandboxed(settings) {
        flags.push("--no-sandbox".into());
    }
    settings.args.iter().for_each(|switch| add(&mut flags, switch));
    flags
}

/// Chromium's sandbox refuses to run as root.
pub fn is_sandboxed(settings: &BrowserSettings) -> bool {
    settings.sandbox && !nix::unistd::geteuid().is_root()
}

/// Chromium reads only the last of two like switches, so a user's list must join ours.
fn add(flags: &mut Vec<String>, switch: &str) {
    let (name, items) = switch.split_once('=').unwrap_or((switch, ""));
    let is_same_list = |flag: &&mut String| LISTS.contains(&name) && flag.split('=').next() == Some(name);
    match flags.iter_mut().find(is_same_list) {
        Some(_) if items.is_empty() => {}
        Some(ours) => *ours = format!("{ours},{items}"),
        None => flags.push(switch.into()),
    }
}
