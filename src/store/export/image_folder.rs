//! The `images/` folder of an export. Each file is named by its hash, so that no name comes from a run, an image that
//! many rows show is there once, and no file of the user's can be taken for one of ours.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::files::{remove, write_derived};
use crate::store::Attempt;
use crate::store::read::entries;
use crate::types::{BadInput, file_digest};

const FOLDER: &str = "images";
const HASH_DIGITS: usize = 20;

#[derive(Clone)]
pub(super) struct ExportedImage {
    /// Relative to the folder that holds `images/`.
    pub path: String,
    pub media_type: &'static str,
}

pub(super) struct ImageFolder {
    parent: PathBuf,
    /// By the attempt's folder and the name in its trace.
    copied: HashMap<(PathBuf, String), ExportedImage>,
}

impl ImageFolder {
    pub fn inside(parent: &Path) -> Self {
        Self { parent: parent.into(), copied: HashMap::new() }
    }

    /// Copies the image of that name in the attempt's trace.
    pub fn add(&mut self, attempt: &Attempt, name: &str) -> anyhow::Result<ExportedImage> {
        let source = (attempt.dir.clone(), name.to_owned());
        if let Some(copied) = self.copied.get(&source) {
            return Ok(copied.clone());
        }
        let image = attempt.image(name)?;
        let path = format!("{FOLDER}/{}", super::file_name(&image.digest()[..HASH_DIGITS], name));
        let file = self.parent.join(&path);
        if !file.exists() {
            write_derived(&file, image.bytes())?;
        } else if !is_ours(&file) {
            let cause = format!("{} was changed since it was exported", file.display());
            return Err(BadInput::new(format!("{cause}. Move it away, or name another place.")).into());
        }
        let copied = ExportedImage { path, media_type: image.media_type() };
        self.copied.insert(source, copied.clone());
        Ok(copied)
    }

    /// Removes what only an earlier export showed, which may be of attempts that are now meant to stay private.
    pub fn remove_unused(self) -> anyhow::Result<()> {
        let used: HashSet<_> = self.copied.values().map(|image| self.parent.join(&image.path)).collect();
        let present = entries(&self.parent.join(FOLDER))?;
        present.iter().filter(|file| !used.contains(*file) && is_ours(file)).try_for_each(|file| remove(file))
    }
}

fn is_ours(file: &Path) -> bool {
    let stem = file.file_stem().and_then(|stem| stem.to_str()).filter(|stem| stem.len() == HASH_DIGITS);
    stem.is_some_and(|stem| file.is_file() && file_digest(file).is_ok_and(|hash| hash.starts_with(stem)))
}
