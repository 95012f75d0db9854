//! Relative URLs, so that a page still finds its files after they are moved together.

use std::path::{Path, PathBuf};

use anyhow::Context;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub struct Links {
    folder: PathBuf,
}

impl Links {
    /// For a page in this folder.
    pub fn from(folder: &Path) -> anyhow::Result<Self> {
        Ok(Self {
            folder: folder.canonicalize().with_context(|| format!("cannot find {}", folder.display()))?,
        })
    }

    /// `None` if there is no such file.
    pub fn to(&self, file: &Path) -> Option<String> {
        let file = file.parent()?.canonicalize().ok()?.join(file.file_name()?);
        let shared = self.folder.iter().zip(&file).take_while(|(ours, theirs)| ours == theirs).count();
        let up = self.folder.iter().skip(shared).map(|_| "..".into());
        let down =
            file.iter().skip(shared).map(|name| percent_encode(name.as_encoded_bytes(), ESCAPED).to_string());
        file.is_file().then(|| Vec::from_iter(up.chain(down)).join("/"))
    }
}
