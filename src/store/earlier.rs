//! `earlier/<n>/`: what an attempt's folder held before the attempt was retried. Nothing there is ever deleted.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::layout::{ARTIFACT_DIR, EARLIER, LEFT_BY_A_TRY, TRACE_DIR};
use crate::files::remove_partials;

/// Moves the trace, artifacts, downloads, log and verdicts in `dir` aside. Each file that is `to_copy` goes along under a
/// new name, so that no search for results or errors finds it.
pub(super) fn set_aside(dir: &Path, to_copy: &[(&str, &str)]) -> anyhow::Result<()> {
    remove_partials(&dir.join(TRACE_DIR))?;
    for folder in [TRACE_DIR, ARTIFACT_DIR] {
        // Only an empty one goes.
        let _ = fs::remove_dir(dir.join(folder));
    }
    let is_there = |name: &str| dir.join(name).symlink_metadata().is_ok();
    let to_move: Vec<_> = LEFT_BY_A_TRY.into_iter().filter(|name| is_there(name)).collect();
    let to_copy: Vec<_> = to_copy.iter().filter(|(name, _)| is_there(name)).collect();
    if to_move.is_empty() && to_copy.is_empty() {
        return Ok(());
    }
    let aside = unused(|number| dir.join(EARLIER).join(number.to_string()));
    let keep = || -> io::Result<()> {
        fs::create_dir_all(&aside)?;
        to_copy
            .iter()
            .try_for_each(|(name, new_name)| fs::copy(dir.join(name), aside.join(new_name)).map(drop))?;
        to_move.iter().try_for_each(|name| fs::rename(dir.join(name), aside.join(name)))
    };
    keep().with_context(|| format!("cannot write {}", aside.display()))
}

/// Renames a file that cannot be parsed to `<stem>.damaged`, or the like if that is taken, and gives its new path.
pub(super) fn keep_damaged(path: &Path) -> anyhow::Result<PathBuf> {
    let kept = unused(|number| {
        path.with_extension(if number == 1 { "damaged".into() } else { format!("damaged-{number}") })
    });
    fs::rename(path, &kept).with_context(|| format!("cannot move {}", path.display()))?;
    Ok(kept)
}

fn unused(numbered: impl Fn(u32) -> PathBuf) -> PathBuf {
    (1..u32::MAX).map(&numbered).find(|path| path.symlink_metadata().is_err()).unwrap_or_else(|| numbered(0))
}
