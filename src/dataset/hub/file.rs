//! A file as the Hub lists it, and whether one on disk is the same.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::ensure;
use sha1::{Digest, Sha1};
use sha2::Sha256;

#[derive(Debug, Clone)]
pub struct RemoteFile {
    /// It leads only downwards, on any file system.
    path: String,
    pub content: FileContent,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct FileContent {
    pub size: u64,
    pub hash: ContentHash,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ContentHash {
    /// Git's name for a blob: SHA-1 over a header and the bytes.
    Git(Vec<u8>),
    /// SHA-256 over the bytes, for a large file.
    Lfs(Vec<u8>),
}

impl RemoteFile {
    pub fn new(path: String, content: FileContent) -> anyhow::Result<Self> {
        ensure!(
            leads_down(&path),
            "the Hub lists the path {path:?}, which would leave the folder; do not trust this repository"
        );
        Ok(Self { path, content })
    }

    pub fn path(&self) -> &str {
        &self.path
    }
}

pub fn leads_down(path: &str) -> bool {
    path.split(['/', '\\']).all(|name| !matches!(name, "" | "." | "..")) && !path.contains(char::is_control)
}

impl FileContent {
    pub fn name(&self) -> String {
        let (ContentHash::Git(hash) | ContentHash::Lfs(hash)) = &self.hash;
        format!("{}-{}", hex::encode(hash), self.size)
    }

    /// Whether the file at `path` holds these bytes. One that cannot be read does not.
    pub async fn is_in(&self, path: &Path) -> bool {
        let (content, path) = (self.clone(), path.to_owned());
        matches!(tokio::task::spawn_blocking(move || content.compare(&path)).await, Ok(Ok(true)))
    }

    fn compare(&self, path: &Path) -> io::Result<bool> {
        let found = path.metadata()?;
        if !found.is_file() || found.len() != self.size {
            return Ok(false);
        }
        let file = File::open(path)?;
        Ok(match &self.hash {
            ContentHash::Git(hash) => {
                *hash == digest(Sha1::new_with_prefix(format!("blob {}\0", self.size)), file)?
            }
            ContentHash::Lfs(hash) => *hash == digest(Sha256::new(), file)?,
        })
    }
}

fn digest(mut hasher: impl Digest, mut file: File) -> io::Result<Vec<u8>> {
    let mut buffer = vec![0; 1 << 16];
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.finalize().to_vec()),
            size => hasher.update(&buffer[..size]),
        }
    }
}
