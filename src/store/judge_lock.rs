//! One judge at a time in a folder: a second would pay for the same calls, and overwrite the first's verdicts.
//!
//! It is none of `eval`'s locks, whose file stays: the folder may be another harness's, or no run at all.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

const LOCK: &str = ".judge.lock";
const BETWEEN_TRIES: Duration = Duration::from_millis(50);

/// Held until it is dropped, or the process ends in any way.
pub struct JudgeLock {
    path: PathBuf,
    _file: File,
}

impl JudgeLock {
    /// Waits for as long as another judge lives. `None` where the folder is absent, read-only or has no locks.
    pub async fn acquire(root: &Path) -> Option<Self> {
        let path = root.join(LOCK);
        let mut has_waited = false;
        loop {
            if let Some(file) = try_lock(&path).ok()? {
                return Some(Self { path, _file: file });
            }
            if !std::mem::replace(&mut has_waited, true) {
                tracing::warn!("another judge is at work in {}; waiting for it to end", root.display());
            }
            tokio::time::sleep(BETWEEN_TRIES).await;
        }
    }
}

fn try_lock(path: &Path) -> io::Result<Option<File>> {
    let file = File::options().create(true).append(true).open(path)?;
    match file.try_lock() {
        Ok(()) => {
            // Its last holder may have removed the file since we opened it.
            let inode = file.metadata()?.ino();
            Ok(fs::metadata(path).is_ok_and(|named| named.ino() == inode).then_some(file))
        }
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

impl Drop for JudgeLock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
