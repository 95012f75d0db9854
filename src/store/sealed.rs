//! Files that webforge writes among the user's own. Each is sealed with its hash, by which the next command knows
//! that it may replace the file: webforge wrote it, and nobody has changed it. A page ends in its seal, and a file
//! whose format has no comments gets a hidden one beside it.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::files::{remove, write_derived, write_whole};
use crate::types::{BadInput, short_digest};

/// A comment in HTML, SVG and Markdown alike.
const SEAL: &str = "<!-- Written by webforge, which replaces this file unless it was changed. ";

fn sealed(text: &str) -> String {
    format!("{text}{SEAL}{} -->\n", short_digest(text))
}

/// `is_ours` recognises a file that has no seal.
pub fn check_replaceable(path: &Path, is_ours: impl Fn(&str) -> bool) -> Result<(), BadInput> {
    let is_unchanged = |text: &str| match text.rfind(SEAL) {
        Some(end) => sealed(&text[..end]) == text,
        None if text.is_empty() => true,
        None => fs::read_to_string(seal_beside(path))
            .map_or_else(|_| is_ours(text), |seal| seal == short_digest(text)),
    };
    match fs::read_to_string(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(()),
        Ok(text) if is_unchanged(&text) => Ok(()),
        _ => Err(BadInput::new(format!(
            "{} would be replaced, but webforge did not write it, or it was changed since. Move it away, or name \
             another place.",
            path.display()
        ))),
    }
}

/// Call [`check_replaceable`] first.
pub fn write_sealed(path: &Path, text: &str) -> anyhow::Result<()> {
    write_whole(path, sealed(text).as_bytes())
}

/// Call [`check_replaceable`] first.
pub fn write_with_seal_beside(path: &Path, text: &str) -> anyhow::Result<()> {
    // If we are killed in between, the old seal must not make the new file look changed.
    remove(&seal_beside(path))?;
    write_whole(path, text.as_bytes())?;
    write_derived(&seal_beside(path), short_digest(text).as_bytes())
}

pub(super) fn has_seal_beside(path: &Path) -> bool {
    seal_beside(path).is_file()
}

fn seal_beside(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.seal", path.file_name().unwrap_or_default().display()))
}
