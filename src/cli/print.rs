//! Results on standard output.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;

use super::logging::inert;
use crate::config::redact_unmistakable;
use crate::types::shell_word;

/// Prints a line, with no key and nothing that a terminal would obey. A reader that has gone, as `head` does, is no
/// error; a full disk is.
pub fn line(text: impl Display) -> anyhow::Result<()> {
    let text = inert(&redact_unmistakable(&text.to_string()));
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn quoted_path(path: &Path) -> String {
    shell_word(&path.to_string_lossy())
}
