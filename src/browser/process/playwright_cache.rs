//! The browsers that `playwright install` has left on this machine.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

/// Playwright writes it last, so a folder without it holds a download that broke off.
const COMPLETE: &str = "INSTALLATION_COMPLETE";
/// Inside the folder of a platform, whose name differs between processors and between Playwright's releases.
const PROGRAMS: [&str; 5] = [
    "chrome-headless-shell",
    "headless_shell",
    "chrome",
    "Google Chrome for Testing.app/Contents/MacOS/Google Chrome for Testing",
    "Chromium.app/Contents/MacOS/Chromium",
];

/// Newest first, and a revision's headless shell before its full browser.
pub fn playwright_browsers(may_be_shell: bool) -> Vec<PathBuf> {
    let installs = caches().into_iter().flat_map(|cache| entries(&cache));
    let mut ranked: Vec<_> = installs
        .filter_map(|install| {
            let (kind, revision) = install.file_name()?.to_str()?.rsplit_once('-')?;
            let is_shell = kind == "chromium_headless_shell";
            let is_wanted = kind == "chromium" || (is_shell && may_be_shell);
            let rank = Reverse((revision.parse::<u32>().ok()?, is_shell));
            (is_wanted && install.join(COMPLETE).exists()).then_some((rank, install))
        })
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.iter().filter_map(|(_, install)| program_in(install)).collect()
}

fn caches() -> Vec<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let at_home = |folder| std::env::home_dir().map(|home| home.join(folder));
    let usual = [variable("XDG_CACHE_HOME"), at_home(".cache"), at_home("Library/Caches")];
    let usual = usual.into_iter().flatten().map(|cache| cache.join("ms-playwright"));
    variable("PLAYWRIGHT_BROWSERS_PATH").into_iter().chain(usual).collect()
}

fn program_in(install: &Path) -> Option<PathBuf> {
    let mut paths =
        entries(install).into_iter().flat_map(|platform| PROGRAMS.map(|name| platform.join(name)));
    paths.find_map(|path| which::which(path).ok())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}
