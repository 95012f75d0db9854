//! Files that appear whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Context;
use serde::Serialize;
use tempfile::NamedTempFile;

/// Starts the name of a file that is still being written. Only a killed process leaves one behind.
pub const PARTIAL_PREFIX: &str = ".partial-";

pub fn write_whole(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    replace(path, bytes, fs::File::sync_data)
}

/// For a file that can be made again. Not waiting for the disk is faster, but a power cut may leave it empty.
pub fn write_derived(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    replace(path, bytes, |_| Ok(()))
}

/// For a file that will hold a key: only its owner may read it. It never overwrites a file.
pub fn create_private(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let write = || -> io::Result<()> {
        let file = write_partial(path, bytes, 0o600)?;
        file.as_file().sync_data()?;
        file.persist_noclobber(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, bytes: &[u8], flush: fn(&fs::File) -> io::Result<()>) -> anyhow::Result<()> {
    let write = || -> io::Result<()> {
        // The umask decides, as for any file: colleagues share output folders.
        let file = write_partial(path, bytes, 0o666)?;
        flush(file.as_file())?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Writes beside `path`, since only a rename within one file system is atomic.
fn write_partial(path: &Path, bytes: &[u8], mode: u32) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let permissions = fs::Permissions::from_mode(mode);
    let mut file =
        tempfile::Builder::new().prefix(PARTIAL_PREFIX).permissions(permissions).tempfile_in(folder)?;
    file.write_all(bytes)?;
    Ok(file)
}

pub fn write_json(path: &Path, value: &impl Serialize) -> anyhow::Result<()> {
    let mut bytes = serde_json::to_vec_pretty(value)?;
    bytes.push(b'\n');
    write_whole(path, &bytes)
}

/// Removes a file or a whole folder, if it is there.
pub fn remove(path: &Path) -> anyhow::Result<()> {
    let removed = match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    };
    match removed {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// Removes the files that a killed process was writing in `dir`.
pub fn remove_partials(dir: &Path) -> anyhow::Result<()> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut partials =
        entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PARTIAL_PREFIX));
    partials.try_for_each(|entry| remove(&entry.path()))
}
