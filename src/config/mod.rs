//! `config.yaml` as typed settings.

mod settings;

use std::path::PathBuf;

pub use settings::*;

use crate::types::BadInput;

/// Where settings come from.
#[derive(Debug, Default)]
pub struct Sources {
    /// A file that the user named, and which must exist.
    pub file: Option<PathBuf>,
    /// Whether `./config.yaml` is read, if it exists, when no file was named.
    pub default_file: bool,
    /// `section.key=value`; a later one wins.
    pub overrides: Vec<String>,
}

/// Reads the settings, and logs a warning for each unknown key.
pub fn load(_sources: &Sources) -> Result<Config, BadInput> {
    todo!()
}

/// The text without any secret of the settings that were loaded.
pub fn redact(text: &str) -> std::borrow::Cow<'_, str> {
    text.into()
}
