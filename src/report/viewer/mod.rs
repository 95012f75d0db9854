//! `report.html`, which opens from disk with no server and no network.
//!
//! The page holds its styles, its scripts and an `index` of all attempts. Each attempt's story is a script
//! file of its own, since a page on disk may load scripts but not fetch data.

mod charts;
mod index;
mod marks;
mod page;
mod stories;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

pub use stories::ViewerEdition;

use super::Report;
use crate::store::{check_replaceable, write_sealed};

pub const VIEWER_FILE: &str = "report.html";
/// Beside the page. It has a folder for each page there.
const DATA_DIR: &str = "_report";

impl Report<'_> {
    /// Gives the page's absolute path.
    pub fn write_viewer(&self, path: &Path, edition: ViewerEdition) -> anyhow::Result<PathBuf> {
        let name = path.file_name().with_context(|| format!("{} names no file", path.display()))?;
        let folder = std::path::absolute(path)?.with_file_name("");
        // Release 0.1.0 left no seal.
        check_replaceable(path, |page| page.contains("<title>webforge report</title>"))?;
        let data_dir = folder.join(DATA_DIR).join(name).with_added_extension("data");
        fs::create_dir_all(&data_dir).with_context(|| format!("cannot create {}", data_dir.display()))?;

        let stories = stories::StoryFolder::new(&folder, data_dir, edition)?;
        let files = stories.write(&self.runs)?;
        let index = index::Index::new(&self.runs, &self.figures, &files, edition);
        write_sealed(path, &page::html(&index)?)?;
        Ok(folder.canonicalize()?.join(name))
    }
}
