//! The scratch folder of one browser process.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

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
    pub fn create() -> io::Result<Self> {
        let dir = TempDir::with_prefix(PREFIX)?;
        // Locked under another name first, so that nobody finds it unlocked.
        let unnamed = dir.path().join("new");
        let lock = File::create(&unnamed)?;
        lock.lock()?;
        fs::rename(unnamed, dir.path().join(LOCK))?;
        fs::create_dir(dir.path().join("Default"))?;
        fs::write(dir.path().join("Default/Preferences"), PREFERENCES)?;
        remove_stale();
        Ok(Self { dir, _lock: lock })
    }

    pub fn path(&self) -> &Path {
        self.dir.path()
    }

    pub fn log(&self) -> PathBuf {
        self.path().join("stderr.log")
    }
}

fn remove_stale() {
    for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PREFIX);
        if is_ours && File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
