//! The folder that `TMPDIR` names.

use std::path::{self, PathBuf};

/// As a full path, since Chromium refuses any other for downloads. An empty `TMPDIR` counts as unset.
pub fn temporary_folder() -> PathBuf {
    path::absolute(std::env::temp_dir()).unwrap_or_else(|_| "/tmp".into())
}

/// The cause and the remedy, for when nothing can be made there.
pub fn unusable_temporary_folder(cause: impl std::fmt::Display) -> String {
    format!(
        "cannot write to the temporary folder {}: {cause}. Set TMPDIR to a folder that exists, has room and that \
         you may write to",
        temporary_folder().display()
    )
}
