//! A hash of a site's files, by which a run notices that its site is no longer the one that it measured.

use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::is_withheld;
use crate::store::SiteVersion;
use crate::types::{digest, file_digest};

/// The version of the site in `root`. Where no file was touched since `known`, none is read: a benchmark's
/// sites take gigabytes.
pub fn read_version(root: &Path, known: Option<&SiteVersion>) -> io::Result<SiteVersion> {
    let files = files(root)?;
    let list = |describe: fn(&DirEntry) -> io::Result<String>| {
        let line = |file: &DirEntry| {
            let name = file.path().strip_prefix(root).unwrap_or(file.path());
            let described = unless_forbidden(describe(file))?.unwrap_or_default();
            Ok(format!("{}\0{described}\0", name.display()))
        };
        files.iter().map(line).collect::<io::Result<String>>().map(digest)
    };
    let stamp = list(stamp_of)?;
    match known.filter(|known| known.stamp == stamp) {
        Some(known) => Ok(known.clone()),
        None => Ok(SiteVersion { hash: list(contents_of)?, stamp }),
    }
}

/// Without those that are never served, such as the hidden files of editors and version control.
fn files(root: &Path) -> io::Result<Vec<DirEntry>> {
    let belongs = |entry: &DirEntry| entry.depth() == 0 || !is_withheld(entry.path());
    let mut files = Vec::new();
    for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(belongs) {
        let entry = unless_forbidden(entry.map_err(io::Error::from))?;
        files.extend(entry.filter(|entry| entry.file_type().is_file() || entry.path_is_symlink()));
    }
    Ok(files)
}

/// What may not be read is not served either, and matters only if a page asks for it.
fn unless_forbidden<T>(read: io::Result<T>) -> io::Result<Option<T>> {
    match read {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(None),
        read => read.map(Some),
    }
}

fn stamp_of(file: &DirEntry) -> io::Result<String> {
    let about = file.path().symlink_metadata()?;
    Ok(format!("{} {} {}.{}", about.len(), about.mtime(), about.ctime(), about.ctime_nsec()))
}

/// A link is served only if it leads to a file of the site, which is hashed under its own name.
fn contents_of(file: &DirEntry) -> io::Result<String> {
    if file.path_is_symlink() {
        Ok(std::fs::read_link(file.path())?.display().to_string())
    } else {
        file_digest(file.path())
    }
}
