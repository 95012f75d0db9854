//! One process at a time in a folder.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Held until it is dropped, or the process ends in any way.
///
/// Each constructor gives `None` if another process has the lock. On a disk without locks, such as some network
/// file systems, every lock is granted.
pub struct FolderLock {
    handle: File,
    to_remove: Option<PathBuf>,
}

impl FolderLock {
    /// Locks the folder itself, and so adds no file to it.
    pub fn on_folder(folder: &Path) -> io::Result<Option<Self>> {
        Ok(Self::try_lock(File::open(folder)?))
    }

    /// Locks a file, which is made if need be, and stays.
    pub fn on_file(path: &Path) -> io::Result<Option<Self>> {
        Ok(Self::try_lock(File::options().create(true).append(true).open(path)?))
    }

    /// Locks a file that is removed with the lock.
    pub fn on_temporary_file(path: &Path) -> io::Result<Option<Self>> {
        let Some(mut lock) = Self::on_file(path)? else { return Ok(None) };
        // Its last holder may have removed the file since we opened it.
        let inode = lock.handle.metadata()?.ino();
        if !fs::metadata(path).is_ok_and(|named| named.ino() == inode) {
            return Ok(None);
        }
        lock.to_remove = Some(path.into());
        Ok(Some(lock))
    }

    fn try_lock(handle: File) -> Option<Self> {
        match handle.try_lock() {
            Err(TryLockError::WouldBlock) => None,
            Ok(()) | Err(TryLockError::Error(_)) => Some(Self { handle, to_remove: None }),
        }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        if let Some(path) = &self.to_remove {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_lock_leaves_the_holders_file_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        let held = FolderLock::on_temporary_file(&path).unwrap().unwrap();
        assert!(FolderLock::on_temporary_file(&path).unwrap().is_none() && path.exists());
        drop(held);
        assert!(!path.exists());
    }
}
