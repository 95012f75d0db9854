//! The scratch folder of one browser process.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::ScratchRoot;

const PREFIX: &str = "webforge-chromium-";
const LOCK: &str = "in-use";
/// A full Chromium would show a PDF in a viewer that cannot be read; the headless shell downloads it anyway.
const PREFERENCES: &str =
    r#"{"plugins":{"always_open_pdf_externally":true},"credentials_enable_service":false}"#;

/// It is removed when dropped. One that a killed program left is removed when the next is made.
pub struct ChromiumProfile {
    dir: TempDir,
    _lock: File,
}

impl ChromiumProfile {
    /// An error names the folder and the remedy.
    pub fn create(root: &ScratchRoot) -> Result<Self, String> {
        root.prepare().and_then(|root| Self::create_in(&root)).map_err(|cause| root.unusable(&cause))
    }

    fn create_in(root: &Path) -> io::Result<Self> {
        // First, since they may be what fills the folder.
        remove_stale(root);
        let dir = TempDir::with_prefix_in(PREFIX, root)?;
        // Locked under another name first, so that nobody finds it unlocked.
        let unnamed = dir.path().join("new");
        let lock = File::create(&unnamed)?;
        lock.lock()?;
        fs::rename(unnamed, dir.path().join(LOCK))?;
        fs::create_dir(dir.path().join("Default"))?;
        fs::write(dir.path().join("Default/Preferences"), PREFERENCES)?;
        let profile = Self { dir, _lock: lock };
        File::create(profile.log())?;
        Ok(profile)
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }

    pub fn log(&self) -> PathBuf {
        self.path().join("stderr.log")
    }

    /// Whether it is certain that a process finds other files at this path, or none. Only Linux tells.
    pub fn is_hidden_from(&self, pid: i32) -> bool {
        let their_root = PathBuf::from(format!("/proc/{pid}/root"));
        // A link on the way would lead back to our own files.
        let Ok(lock) = self.path().join(LOCK).canonicalize() else { return false };
        let theirs = their_root.join(lock.strip_prefix("/").unwrap_or(&lock));
        their_root.is_dir() && matches!(theirs.try_exists(), Ok(false))
    }
}

fn remove_stale(root: &Path) {
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX);
        if is_ours && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
