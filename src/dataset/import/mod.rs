//! Benchmarks that do not come as a task file. Each importer turns the files of its `source` into plain rows and
//! sites, so that nothing else has to know its name.

mod download;
pub mod miniwob;
mod source;
pub mod webarena_infinity;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files::write_derived;
use crate::types::BadInput;
use source::FileSet;

pub const TASK_FILE: &str = "tasks.jsonl";
pub const WEBSITE_DIR: &str = "websites";

/// A data set, before it is written.
pub struct ImportedSet {
    pub rows: Vec<Value>,
    /// All but the task file.
    files: FileSet,
}

impl ImportedSet {
    /// Replaces nothing: a file that is there already must be the same, or else nothing is written.
    pub fn write(&self, out: &Path) -> anyhow::Result<()> {
        let rows: String = self.rows.iter().map(|row| format!("{row}\n")).collect();
        let files = self.files.iter().map(|(name, bytes)| (out.join(name), bytes.as_slice()));
        // The task file comes last, so that a folder which has it is whole.
        let all = files.chain([(out.join(TASK_FILE), rows.as_bytes())]);
        let (present, due): (Vec<(PathBuf, _)>, _) =
            all.partition(|(path, _)| path.symlink_metadata().is_ok());
        let differs =
            |(path, bytes): &&(PathBuf, &[u8])| !std::fs::read(path).is_ok_and(|stored| stored == *bytes);
        if let Some((path, _)) = present.iter().rfind(differs) {
            return Err(BadInput::new(format!(
                "{} is not the file that this import would write. Give another --out, or delete the file.",
                path.display()
            ))
            .into());
        }
        due.iter().try_for_each(|(path, bytes)| write_derived(path, bytes))
    }
}
