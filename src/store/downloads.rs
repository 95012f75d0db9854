//! `downloads/`: the files that an attempt's pages downloaded.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::PathBuf;

use super::layout::{ERROR, RESULT};
use crate::config::redact;
use crate::types::digest;

/// A page may download in a loop.
const MOST_BYTES: usize = 256 << 20;
const MOST_FILES: usize = 100;
const LONGEST_NAME: usize = 120;

pub(super) struct KeptDownloads {
    dir: PathBuf,
    /// The hash of each file, with its name.
    kept: HashSet<String>,
    bytes: usize,
}

impl KeptDownloads {
    pub fn new(dir: PathBuf) -> Self {
        Self { dir, kept: HashSet::new(), bytes: 0 }
    }

    pub fn keep(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        if !self.kept.insert(digest(bytes) + name) {
            return Ok(());
        }
        self.bytes += bytes.len();
        if self.bytes > MOST_BYTES || self.kept.len() > MOST_FILES {
            tracing::info!("{} is full, so {name:?} is not kept", self.dir.display());
            return Ok(());
        }
        fs::create_dir_all(&self.dir)?;
        let name = safe_name(&redact(name));
        // No search for results or errors may find it.
        let is_taken = [RESULT, ERROR].contains(&name.as_str()) || self.dir.join(&name).exists();
        let path = self.dir.join(if is_taken { format!("{}-{name}", self.kept.len()) } else { name });
        match str::from_utf8(bytes) {
            // Masking would break a file that counts its own bytes.
            Ok(text) if !text.starts_with("%PDF") && !text.contains('\0') => fs::write(path, &*redact(text)),
            _ => fs::write(path, bytes),
        }
    }
}

/// The page chooses the name. Its end is kept, which says what kind of file it is.
fn safe_name(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_alphanumeric() && !" ._-()".contains(c), "_");
    let end = &name[name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME))..];
    Some(end.trim_matches(['.', ' '])).filter(|name| !name.is_empty()).unwrap_or("download").into()
}

#[cfg(test)]
mod tests {
    use super::safe_name;

    #[test]
    fn a_name_stays_in_its_folder() {
        let long = format!("{}.pdf", "é".repeat(200));
        assert_eq!(
            ["../a/b.pdf", "..", "Bericht (2).csv"].map(safe_name),
            ["_a_b.pdf", "download", "Bericht (2).csv"]
        );
        assert!(safe_name(&long).len() <= 120 && safe_name(&long).ends_with("é.pdf"));
    }
}
