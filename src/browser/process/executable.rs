//! Finds a browser on this machine.

use std::path::PathBuf;

use crate::browser::BrowserError;
use crate::config::BrowserSettings;

/// These start several times faster than a full browser and need half the memory, but have no window.
const HEADLESS_SHELLS: [&str; 3] = ["chromium-headless-shell", "chrome-headless-shell", "headless_shell"];
const FULL_BROWSERS: [&str; 8] = [
    "chromium",
    "chromium-browser",
    "google-chrome-stable",
    "google-chrome",
    "chrome",
    "microsoft-edge",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
const HOW_TO_INSTALL: &str = "Install one (Debian: `sudo apt-get install chromium-headless-shell`; Fedora: \
    `sudo dnf install chromium`; macOS: `brew install --cask google-chrome`), or set browser.executable to the \
    path of any Chrome or Chromium";

pub fn find_executable(settings: &BrowserSettings) -> Result<PathBuf, BrowserError> {
    if let Some(named) = &settings.executable {
        return which::which(named).map_err(|_| {
            let named = named.display();
            BrowserError::Unavailable(format!(
                "browser.executable: {named} is not a program. {HOW_TO_INSTALL}"
            ))
        });
    }
    let shells = HEADLESS_SHELLS.iter().filter(|_| settings.headless);
    shells
        .chain(&FULL_BROWSERS)
        .find_map(|name| which::which(name).ok())
        .ok_or_else(|| BrowserError::Unavailable(format!("no Chromium browser was found. {HOW_TO_INSTALL}")))
}
