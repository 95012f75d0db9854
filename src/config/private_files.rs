//! The user's files that hold keys or answers, wherever they lie. No site serves them, and no model is shown them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use parking_lot::RwLock;

use super::DEFAULT_FILE;

/// Process-wide, so that no command that reads such a file can forget to hand it on.
static PRIVATE: LazyLock<RwLock<HashSet<PathBuf>>> =
    LazyLock::new(|| HashSet::from_iter(Path::new(DEFAULT_FILE).canonicalize()).into());

/// Takes a file, or a folder of JSON files. A site may keep pages of its own in a folder of that name.
pub fn keep_private(path: &Path) {
    PRIVATE.write().extend(path.canonicalize());
}

/// `file` has its links resolved.
pub fn is_private(file: &Path) -> bool {
    let json_folder = file.parent().filter(|_| file.extension().is_some_and(|ending| ending == "json"));
    let private = PRIVATE.read();
    (private.contains(file) && file.is_file()) || json_folder.is_some_and(|folder| private.contains(folder))
}
