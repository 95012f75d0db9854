//! The user's files that sites take their data from.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::config::read_text;
use crate::types::BadInput;

const MOST_FILES: usize = 200;
const LARGEST_TEXT_MIB: u64 = 16;

#[derive(Default)]
pub struct DataFiles(BTreeMap<String, PathBuf>);

impl DataFiles {
    /// Hidden files and links are passed over: all that is listed may be sent to a model, and published in a site.
    pub fn list(dir: &Path) -> Result<Self, BadInput> {
        let refusal = |cause: String| {
            BadInput::new(format!(
                "--data {}: {cause}. Name a folder that holds just the files for the sites.",
                dir.display()
            ))
        };
        let mut files = BTreeMap::new();
        let entries = WalkDir::new(dir).min_depth(1).into_iter();
        for entry in entries.filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
            let entry = entry.map_err(|error| refusal(error.to_string()))?;
            if let (true, Ok(name)) = (entry.file_type().is_file(), entry.path().strip_prefix(dir)) {
                files.insert(name.to_string_lossy().into_owned(), entry.path().to_owned());
            }
            if files.len() > MOST_FILES {
                return Err(refusal(format!("it has more than {MOST_FILES} files")));
            }
        }
        if files.is_empty() { Err(refusal("there are no files in it".into())) } else { Ok(Self(files)) }
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    fn path(&self, name: &str) -> Result<&Path, String> {
        let found = self.0.get(name).map(PathBuf::as_path);
        found.ok_or_else(|| format!("there is no data file {name:?}. There are: {}", self.names().join(", ")))
    }

    /// The file, or its first `most` bytes.
    pub(super) fn bytes(&self, name: &str, most: usize) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        let read =
            File::open(self.path(name)?).and_then(|file| file.take(most as u64).read_to_end(&mut bytes));
        read.map(|_| bytes).map_err(|error| format!("cannot read {name}: {error}"))
    }

    /// `length` characters from `offset`, and how to get more if there are.
    pub(super) fn excerpt(&self, name: &str, offset: usize, length: usize) -> Result<String, String> {
        let Ok(text) = read_text(self.path(name)?, "the data file", LARGEST_TEXT_MIB) else {
            return Ok(format!("(Not text, or over {LARGEST_TEXT_MIB} MiB.)"));
        };
        let (total, end) = (text.chars().count(), offset.saturating_add(length));
        let shown: String = text.chars().skip(offset).take(length).collect();
        Ok(if end < total { format!("{shown}\n(Cut at character {end} of {total}.)") } else { shown })
    }
}
