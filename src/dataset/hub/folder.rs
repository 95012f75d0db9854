//! The folder that a data set goes into. Nothing is written outside it, and a file appears only whole.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};

use super::file::{FileContent, RemoteFile};
use crate::files::{FolderLock, read_json, write_json};
use crate::types::BadInput;

pub const RECORD: &str = "fetch.json";
const FORMAT_VERSION: u32 = 1;
/// Holds unfinished downloads, away from anything that is served.
const PARTIAL: &str = ".partial";

/// Where the folder's files came from.
#[derive(Serialize, Deserialize)]
pub struct FetchRecord {
    format_version: u32,
    pub repo: String,
    /// The commit.
    pub revision: String,
}

impl FetchRecord {
    pub fn new(repo: &str, commit: &str) -> Self {
        Self { format_version: FORMAT_VERSION, repo: repo.into(), revision: commit.into() }
    }

    /// `None` if nothing was fetched into `root` yet.
    pub fn read(root: &Path) -> Result<Option<Self>, BadInput> {
        let path = root.join(RECORD);
        match read_json::<Self>(&path) {
            Ok(Some(record)) if record.format_version > FORMAT_VERSION => {
                Err(format!("cannot read {}: a newer webforge wrote it", path.display()))
            }
            read => read.map_err(|error| format!("{error:#}")),
        }
        .map_err(|cause| BadInput::new(format!("{cause}; choose another --out")))
    }
}

pub struct DownloadFolder {
    pub root: PathBuf,
    _lock: FolderLock,
}

impl DownloadFolder {
    pub fn open(root: &Path) -> anyhow::Result<Self> {
        let lock = fs::create_dir_all(root).and_then(|()| FolderLock::on_folder(root));
        let Some(lock) = lock.with_context(|| format!("cannot make the folder {}", root.display()))? else {
            bail!("another `webforge fetch` is writing to {}; wait for it to end", root.display());
        };
        Ok(Self { root: root.into(), _lock: lock })
    }

    pub fn write_record(&self, record: &FetchRecord) -> anyhow::Result<()> {
        write_json(&self.root.join(RECORD), record)
    }

    pub fn path_of(&self, file: &RemoteFile) -> PathBuf {
        self.root.join(file.path())
    }

    /// Where these bytes gather, in this run or the next.
    pub fn partial(&self, content: &FileContent) -> anyhow::Result<PathBuf> {
        self.scratch(&content.name())
    }

    fn scratch(&self, name: &str) -> anyhow::Result<PathBuf> {
        let path = self.prepare(&format!("{PARTIAL}/{name}"))?;
        ensure!(!path.is_symlink(), "{} is a link; remove it", path.display());
        Ok(path)
    }

    /// Moves the checked bytes at `partial` to where each of `files` belongs.
    pub async fn place(&self, partial: &Path, files: &[&RemoteFile]) -> anyhow::Result<()> {
        for (position, file) in files.iter().enumerate().rev() {
            let target = self.prepare(file.path())?;
            let failed = || format!("cannot write {}", target.display());
            let mut source = partial.to_owned();
            if position > 0 {
                source = self.scratch(&format!("{}.copy", file.content.name()))?;
                tokio::fs::copy(partial, &source).await.with_context(failed)?;
            }
            fs::rename(source, &target).with_context(failed)?;
        }
        Ok(())
    }

    /// Makes the folders above a file, unless a link would lead elsewhere.
    fn prepare(&self, inner: &str) -> anyhow::Result<PathBuf> {
        let path = self.root.join(inner);
        let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != self.root);
        if let Some(link) = folders.find(|folder| folder.is_symlink()) {
            bail!(
                "{} is a link, and nothing is written outside {}; remove it, or choose another --out",
                link.display(),
                self.root.display()
            );
        }
        let parent = path.parent().unwrap_or(&self.root);
        fs::create_dir_all(parent).with_context(|| format!("cannot make the folder {}", parent.display()))?;
        Ok(path)
    }
}

impl Drop for DownloadFolder {
    fn drop(&mut self) {
        // It stays if it holds a download to resume.
        let _ = fs::remove_dir(self.root.join(PARTIAL));
    }
}
