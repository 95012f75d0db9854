//! One judge at a time in a folder: a second would pay for the same calls, and overwrite the first's verdicts.
//!
//! It is none of `eval`'s locks, whose file stays: the folder may be another harness's, or no run at all.

use std::path::Path;
use std::time::Duration;

use crate::files::FolderLock;

const LOCK: &str = ".judge.lock";
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Waits for as long as another judge lives. `None` where the folder is absent or read-only.
pub async fn lock_for_judging(root: &Path) -> Option<FolderLock> {
    let mut has_waited = false;
    loop {
        if let Some(lock) = FolderLock::on_temporary_file(&root.join(LOCK)).ok()? {
            return Some(lock);
        }
        if !std::mem::replace(&mut has_waited, true) {
            tracing::warn!("another judge is at work in {}; waiting for it to end", root.display());
        }
        tokio::time::sleep(POLL_INTERVAL).await;
    }
}
