//! Where things lie in an output folder.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use anyhow::Context;
use serde::Deserialize;

use super::read::entries;
use crate::files::read_json;
use crate::types::{TaskId, digest};

pub(super) const RUN: &str = "run.json";
pub(super) const SCORING: &str = "scoring.json";
pub(super) const INVOCATIONS: &str = "_invocations";
pub(super) const HISTORY: &str = "_history";
pub(super) const LOCKS: &str = ".lock";
pub(super) const RESULT: &str = "result.json";
pub(super) const ERROR: &str = "error.json";
pub(super) const VERDICTS: &str = "verdicts.json";
pub(super) const ARTIFACT_DIR: &str = "artifacts";
pub(super) const DOWNLOAD_DIR: &str = "downloads";
pub(super) const SERVER_LOG: &str = "server.log";
pub(super) const EARLIER: &str = "earlier";
pub(super) const TRACE_DIR: &str = "trace";
pub(super) const TRACE: &str = "trace.jsonl";
/// What one try of an attempt leaves in its folder, beside its result or its error.
pub(super) const LEFT_BY_A_TRY: [&str; 5] = [TRACE_DIR, ARTIFACT_DIR, DOWNLOAD_DIR, SERVER_LOG, VERDICTS];

/// Far below the 255 bytes of most file systems and the 143 of encrypted home folders.
const LONGEST_PLAIN_ID: usize = 100;
const READABLE_PART: usize = 48;
const HASH_DIGITS: usize = 16;

/// Files that lie beside the tasks' folders. Our own folders start with `_`, which no plain id does.
const OWN_FILES: [&str; 7] = [RUN, SCORING, "report.html", "report.md", "log.log", "gantt.png", "gantt.svg"];

/// Whether `eval` has run in the folder.
pub fn is_run(dir: &Path) -> bool {
    dir.join(INVOCATIONS).is_dir()
}

/// The folder of a task's attempt `number`, from 1.
pub(super) fn attempt_dir(root: &Path, id: &TaskId, number: u32) -> PathBuf {
    let task_dir = task_dir(root, id);
    if number == 1 { task_dir } else { task_dir.join(format!("attempt-{number}")) }
}

/// Of a folder that [`attempt_dir`] made for a later attempt than the first.
pub(super) fn attempt_number(dir: &Path) -> Option<u32> {
    dir.file_name()?.to_str()?.strip_prefix("attempt-")?.parse().ok()
}

/// An id that is a safe name is its own folder, unless it was given another (see [`part_namesakes`]).
pub(super) fn task_dir(root: &Path, id: &TaskId) -> PathBuf {
    let hashed = root.join(hashed_name(id));
    if !is_safe(id) {
        python_harness_dir(root, id).unwrap_or(hashed)
    } else if hashed.is_dir() {
        hashed
    } else {
        root.join(id.as_str())
    }
}

/// Some file systems take `T1` and `t1` for one name. Of such ids, one that has its folder keeps it, or else
/// the first. Each other gets a folder with a hashed name, by which [`task_dir`] knows.
pub(super) fn part_namesakes<'a>(root: &Path, ids: impl Iterator<Item = &'a TaskId>) -> anyhow::Result<()> {
    let paths = entries(root)?;
    let present: HashSet<&str> = paths.iter().filter_map(|path| path.file_name()?.to_str()).collect();
    let mut holders: HashMap<_, _> = present.iter().map(|&name| (name.to_ascii_lowercase(), name)).collect();
    for id in ids.filter(|id| is_safe(id) && !present.contains(id.as_str())) {
        let (name, hashed) = (id.as_str(), hashed_name(id));
        if !present.contains(hashed.as_str())
            && *holders.entry(name.to_ascii_lowercase()).or_insert(name) != name
        {
            let dir = root.join(hashed);
            std::fs::create_dir_all(&dir).with_context(|| format!("cannot make {}", dir.display()))?;
        }
    }
    Ok(())
}

/// A name that is safe on any file system and that no other id has there, whichever the others are.
pub fn folder_name(id: &TaskId) -> String {
    if is_plain(id.as_str()) { id.to_string() } else { hashed_name(id) }
}

/// The id made readable, followed by `~` and its hash.
fn hashed_name(id: &TaskId) -> String {
    let id = id.as_str();
    let safe = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' };
    let readable: String = id.chars().take(READABLE_PART).map(safe).collect();
    let readable = readable.trim_matches(['_', '-']);
    format!("{}~{}", if readable.is_empty() { "task" } else { readable }, &digest(id)[..HASH_DIGITS])
}

fn is_safe(id: &TaskId) -> bool {
    is_plain(&id.as_str().to_ascii_lowercase())
}

fn is_plain(id: &str) -> bool {
    let is_letter_or_digit = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    id.len() <= LONGEST_PLAIN_ID
        && id.starts_with(is_letter_or_digit)
        && id.chars().all(|c| is_letter_or_digit(c) || "-_.".contains(c))
        && !id.ends_with('.')
        && !id.contains("..")
        && !OWN_FILES.contains(&id)
        && !is_device_name(id)
}

/// Windows, and so a disk shared with it, reserves these with any extension.
fn is_device_name(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    let port = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt"));
    matches!(stem, "con" | "prn" | "aux" | "nul") || matches!(port.map(str::as_bytes), Some([b'0'..=b'9']))
}

/// The Python harness names a folder by the raw id. It is this task's if it holds a result that is no other's.
fn python_harness_dir(root: &Path, id: &TaskId) -> Option<PathBuf> {
    #[derive(Deserialize)]
    struct Owner {
        task_id: Option<TaskId>,
    }

    let raw = Path::new(id.as_str());
    // `a/` and `a/.` lead to the folder of `a`, and `../a` out of the run.
    let names: PathBuf = raw.components().filter(|part| matches!(part, Component::Normal(_))).collect();
    if id.as_str().is_empty() || names.as_os_str() != raw.as_os_str() {
        return None;
    }
    let dir = root.join(raw);
    let owner: Owner = read_json(&dir.join(RESULT)).ok()??;
    let is_ours = match owner.task_id {
        Some(owner) => owner == *id,
        // Where letter case is ignored, this gives the name as it was first spelled.
        None => dir.canonicalize().is_ok_and(|real| real.ends_with(raw)),
    };
    is_ours.then_some(dir)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::files::write_whole;

    fn name(id: &str) -> String {
        folder_name(&TaskId::new(id))
    }

    #[test]
    fn a_plain_id_is_its_own_folder() {
        for id in ["004771d2422a4915", "plain-link", "7", "task_1.2", "console", "com10"] {
            assert_eq!(name(id), id);
        }
    }

    /// Stored runs are found by these names.
    #[test]
    fn other_names_never_change() {
        assert_eq!(name("Google Map--3"), "Google_Map--3~c655da6f9efbd0c9");
        assert_eq!(name(".."), "task~5ec1f7e700f37c3d");
    }

    #[test]
    fn no_two_ids_share_a_folder_and_none_takes_a_reserved_name() {
        let (long, longer, imitation) = ("x".repeat(300), "x".repeat(301), name("a b"));
        let ids = [
            "a",
            "A",
            "a.",
            "a ",
            "a b",
            "a_b",
            "a/b",
            "a\\b",
            "../a",
            "..",
            ".",
            "",
            "\u{e9}",
            "e\u{301}",
            "nul",
            "NUL",
            "com1.txt",
            "run.json",
            "_invocations",
            "report.html",
            "_report",
            "-rf",
            "a\0",
            &long,
            &longer,
            &imitation,
        ];
        let mut taken: HashSet<String> =
            ["nul", "com1.txt", "run.json", "_invocations", "report.html", "_report"].map(Into::into).into();
        for id in ids {
            let name = name(id);
            assert!(name.len() <= LONGEST_PLAIN_ID && name.starts_with(|c: char| c.is_ascii_alphanumeric()));
            assert!(name.chars().all(|c| c.is_ascii_alphanumeric() || "-_~".contains(c)), "{name}");
            assert!(taken.insert(name.to_lowercase()), "{id:?} shares {name}");
        }
    }

    #[test]
    fn an_id_with_capitals_is_its_own_folder_unless_another_holds_the_name() {
        let run = tempfile::tempdir().unwrap();
        let root = run.path();
        // As the Python harness leaves them, and as an id was once parted from one that is gone.
        for folder in ["Kept", "kept", "Begun", &name("Apart")] {
            std::fs::create_dir(root.join(folder)).unwrap();
        }
        let own = ["Amazon--3", "T1", "Kept", "kept", "apart"].map(TaskId::new);
        let parted = ["t1", "AMAZON--3", "begun", "Apart", "NUL", "Run.json"].map(TaskId::new);
        for _ in 0..2 {
            part_namesakes(root, own.iter().chain(&parted).chain(&own)).unwrap();
            own.iter().for_each(|id| assert_eq!(task_dir(root, id), root.join(id.as_str())));
            parted.iter().for_each(|id| assert_eq!(task_dir(root, id), root.join(hashed_name(id))));
        }
    }

    #[test]
    fn a_folder_of_the_python_harness_is_found_by_its_own_id_alone() {
        let run = tempfile::tempdir().unwrap();
        let root = run.path();
        write_whole(&root.join("Task 1").join(RESULT), b"{}").unwrap();
        write_whole(&root.join("a/attempt-2").join(RESULT), br#"{"task_id": "a"}"#).unwrap();
        assert_eq!(task_dir(root, &TaskId::new("Task 1")), root.join("Task 1"));
        for other in ["Task 1/", "./Task 1", "a/../Task 1", "a/attempt-2", "Task 2"] {
            assert_eq!(task_dir(root, &TaskId::new(other)), root.join(name(other)));
        }
    }
}
