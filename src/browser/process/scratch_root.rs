//! Where a browser's profile and downloads go: a folder that both it and we can see.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::config::{temporary_folder, unusable_temporary_folder};
use crate::types::pattern;

/// A script that only starts another program is no longer than this.
const LONGEST_WRAPPER: u64 = 16 << 10;

#[derive(Debug, Clone)]
pub enum ScratchRoot {
    Temporary,
    /// For a browser whose temporary folder is not ours. It is made when it is first needed.
    AtHome(PathBuf),
}

impl ScratchRoot {
    /// A snap is known beforehand, because it may not even start in a folder that it is kept from.
    pub fn for_browser(executable: &Path) -> Self {
        let own = snap_name(executable).and_then(|name| Self::at_home(&format!("snap/{name}/common")));
        own.unwrap_or(Self::Temporary)
    }

    /// What to try when a browser turns out not to see this one.
    pub fn alternative(&self) -> Option<Self> {
        Self::at_home(".cache/webforge").filter(|_| matches!(self, Self::Temporary))
    }

    fn at_home(folder: &str) -> Option<Self> {
        std::env::home_dir().map(|home| Self::AtHome(home.join(folder)))
    }

    pub fn path(&self) -> PathBuf {
        match self {
            Self::Temporary => temporary_folder(),
            Self::AtHome(folder) => folder.clone(),
        }
    }

    /// Fails with the bare cause, where making a folder in it would also quote that folder's random name.
    pub fn prepare(&self) -> io::Result<PathBuf> {
        if let Self::AtHome(folder) = self {
            fs::create_dir_all(folder)?;
        }
        tempfile::tempfile_in(self.path()).map(|_| self.path())
    }

    /// The cause and the remedy, for when nothing can be made there.
    pub fn unusable(&self, cause: &io::Error) -> String {
        match self {
            Self::Temporary => unusable_temporary_folder(cause),
            Self::AtHome(folder) => format!(
                "cannot write to {}, which stands in for TMPDIR as this browser has a temporary folder of its own: \
                 {cause}. Set HOME to a folder that has room and that you may write to",
                folder.display()
            ),
        }
    }
}

/// By its path, a link to that, or a script that names that, as Ubuntu's `chromium-browser` does.
fn snap_name(executable: &Path) -> Option<String> {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| pattern(r"/snap/bin/([a-z0-9_-]+)"));
    let mut script = Vec::new();
    let _ = File::open(executable).and_then(|file| file.take(LONGEST_WRAPPER).read_to_end(&mut script));
    let link = fs::read_link(executable).unwrap_or_default();
    let script = if script.starts_with(b"#!") { String::from_utf8_lossy(&script) } else { "".into() };
    let mentions = [executable.to_string_lossy(), link.to_string_lossy(), script];
    mentions.iter().find_map(|text| Some(COMMAND.captures(text)?[1].to_owned()))
}
