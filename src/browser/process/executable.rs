//! Finds the browsers on this machine.

use std::collections::HashSet;
use std::path::PathBuf;

use super::playwright_cache::playwright_browsers;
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
pub const HOW_TO_INSTALL: &str = "Install one (with Playwright: `playwright install chromium`; Debian: \
    `sudo apt-get install chromium-headless-shell`; Fedora: `sudo dnf install chromium`; macOS: \
    `brew install --cask google-chrome`), or set browser.executable to the path of a Chrome or Chromium";

/// At least one, in the order in which to try them.
pub fn find_executables(settings: &BrowserSettings) -> Result<Vec<PathBuf>, BrowserError> {
    let missing = |words: String| BrowserError::Unavailable(format!("{words}. {HOW_TO_INSTALL}"));
    if let Some(named) = &settings.executable {
        let found = which::which(named).map(|path| vec![path]);
        return found
            .map_err(|_| missing(format!("browser.executable: {} is not a program", named.display())));
    }
    let shells = HEADLESS_SHELLS.iter().filter(|_| settings.headless);
    let installed = shells.chain(&FULL_BROWSERS).filter_map(|name| which::which(name).ok());
    let mut found: Vec<_> = installed.chain(playwright_browsers(settings.headless)).collect();
    let mut seen = HashSet::new();
    found.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    if found.is_empty() { Err(missing("no Chromium browser was found".into())) } else { Ok(found) }
}
