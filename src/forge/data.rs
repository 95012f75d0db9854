//! The user's files that sites take their data from.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use walkdir::WalkDir;

use crate::config::{is_private, redact};
use crate::files::read_text;
use crate::types::{BadInput, pattern};

const MOST_FILES: usize = 200;
const LARGEST_TEXT_MIB: u64 = 16;

#[derive(Default)]
pub struct DataFiles(BTreeMap<String, PathBuf>);

impl DataFiles {
    /// Hidden files, links, the config and files with a secret are skipped: all that is listed may be sent to a
    /// model, and published in a site. Call it once the config is loaded.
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
                if is_confidential(entry.path()) {
                    tracing::warn!(
                        "--data: {} is skipped, since it holds settings, answers or a secret",
                        name.display()
                    );
                } else {
                    files.insert(name.to_string_lossy().into_owned(), entry.path().to_owned());
                }
            }
            if files.len() > MOST_FILES {
                return Err(refusal(format!("it has more than {MOST_FILES} files")));
            }
        }
        if files.is_empty() {
            Err(refusal("there are no files in it that can be used".into()))
        } else {
            Ok(Self(files))
        }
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

/// Looks at as much of a file as a model or a site can be given.
fn is_confidential(path: &Path) -> bool {
    /// For keys that neither the config nor the environment names, such as those of another config.
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        let named =
            r#"(?i:(?:api|access)[_-]?key|secret|passw(?:or)?d|token)\w*["']? ?[:=] ?["']?[^\s"',]{8}"#;
        pattern(&format!(r"{named}|PRIVATE KEY-----|\bsk-[\w-]*[A-Za-z0-9]{{16}}|://[^/\s:@]+:[^/\s@]+@"))
    });
    let text = read_text(path, "the data file", LARGEST_TEXT_MIB).unwrap_or_else(|_| {
        let mut bytes = Vec::new();
        let _ = File::open(path).and_then(|file| file.take(LARGEST_TEXT_MIB << 20).read_to_end(&mut bytes));
        // Zero bytes would hide a key in UTF-16 or UTF-32.
        String::from_utf8_lossy(&bytes).replace('\0', "")
    });
    path.canonicalize().is_ok_and(|file| is_private(&file)) || redact(&text) != text || KEY.is_match(&text)
}
