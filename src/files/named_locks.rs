//! Many locks in one output folder, each known by a name, for processes that work there side by side.
//!
//! Each lock is one byte of an empty file, held with `fcntl`. Such locks work over NFS, no child process
//! inherits them, and the system lifts them when their process dies, so none is ever stale.

use std::fs::File;
use std::path::Path;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use nix::errno::Errno;
use nix::fcntl::{FcntlArg, fcntl};

use crate::types::digest;

/// A process must have only one: closing any handle on the file lifts all of its locks.
#[derive(Clone)]
pub struct NamedLocks(Arc<File>);

/// Held until it is dropped.
pub struct NamedLock {
    locks: NamedLocks,
    byte: libc::off_t,
}

impl NamedLocks {
    /// `file_name` is that of the empty file in `root`.
    pub fn open(root: &Path, file_name: &str) -> anyhow::Result<Self> {
        let path = root.join(file_name);
        let open = || {
            std::fs::create_dir_all(root)?;
            File::options().create(true).truncate(false).write(true).open(&path)
        };
        let file = open().with_context(|| format!("cannot write to the output folder {}", root.display()))?;
        Ok(Self(Arc::new(file)))
    }

    /// `None` if another process has it. On a disk without locks, every lock is granted.
    pub fn try_take(&self, name: &str) -> Option<NamedLock> {
        static WARNED: Once = Once::new();
        let byte = byte_of(name);
        match fcntl(&self.0, FcntlArg::F_SETLK(&range(libc::F_WRLCK as _, byte))) {
            Ok(_) => {}
            Err(Errno::EAGAIN | Errno::EACCES) => return None,
            Err(error) => WARNED.call_once(|| {
                tracing::warn!(
                    "the output folder's disk has no file locks ({error}). Shards are safe, \
                     but do not start the same command twice at once."
                );
            }),
        }
        Some(NamedLock { locks: self.clone(), byte })
    }

    /// Waits for a lock that is only ever held briefly.
    pub fn take(&self, name: &str) -> anyhow::Result<NamedLock> {
        const PATIENCE: Duration = Duration::from_secs(600);
        let started = Instant::now();
        loop {
            if let Some(lock) = self.try_take(name) {
                return Ok(lock);
            }
            ensure!(
                started.elapsed() < PATIENCE,
                "another webforge keeps the output folder locked: resume it if it is suspended, or end it"
            );
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Whether it is certain that no other process has the lock.
    pub fn is_free(&self, name: &str) -> bool {
        is_taken(&self.0, name) == Some(false)
    }

    /// Whether it is certain that another process has the lock. It writes nothing.
    pub fn is_held(file: &Path, name: &str) -> bool {
        File::open(file).is_ok_and(|file| is_taken(&file, name) == Some(true))
    }
}

/// `None` on a disk without locks.
fn is_taken(file: &File, name: &str) -> Option<bool> {
    let mut holder = range(libc::F_WRLCK as _, byte_of(name));
    fcntl(file, FcntlArg::F_GETLK(&mut holder)).ok().map(|_| holder.l_type != libc::F_UNLCK as libc::c_short)
}

impl Drop for NamedLock {
    fn drop(&mut self) {
        let _ = fcntl(&self.locks.0, FcntlArg::F_SETLK(&range(libc::F_UNLCK as _, self.byte)));
    }
}

/// From all but one hex digit of an offset, so that it is never negative.
fn byte_of(name: &str) -> libc::off_t {
    let digits = 2 * size_of::<libc::off_t>() - 1;
    libc::off_t::from_str_radix(&digest(name)[..digits], 16).unwrap_or_default()
}

fn range(kind: libc::c_short, byte: libc::off_t) -> libc::flock {
    libc::flock { l_type: kind, l_whence: libc::SEEK_SET as _, l_start: byte, l_len: 1, l_pid: 0 }
}
