//! What the builder has made so far: the site's own files and, where no browser can fetch them, the solution, a
//! seeded task's function, and the request and the ratings if it changed them.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use walkdir::WalkDir;

use super::assemble::SHARED_DIR;
use super::blueprint::Blueprint;
use crate::files::{read_json, write_json, write_whole};
use crate::types::{digest, file_digest};

pub const START_PAGE: &str = "index.html";
pub const LARGEST_FILE: usize = 512 << 10;
const LARGEST_SITE: u64 = 8 << 20;
const MOST_FILES: usize = 80;
const LONGEST_NAME: usize = 100;
const ENDINGS: [&str; 13] =
    ["html", "css", "js", "json", "svg", "csv", "txt", "md", "png", "jpg", "jpeg", "gif", "webp"];

/// Why a change was not made.
pub enum DraftError {
    /// The model's mistake, in words for it.
    Mistake(String),
    Disk(anyhow::Error),
}

impl From<String> for DraftError {
    fn from(mistake: String) -> Self {
        Self::Mistake(mistake)
    }
}

impl From<anyhow::Error> for DraftError {
    fn from(error: anyhow::Error) -> Self {
        Self::Disk(error)
    }
}

/// Only plain relative names pass, so no name leaves the site's folder or means another file on another system.
pub fn check_name(name: &str) -> Result<(), String> {
    let is_plain =
        |part: &str| part.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
    let has_form = name.rsplit_once('.').is_some_and(|(stem, ending)| {
        let (folders, file) =
            stem.rsplit_once('/').map_or((None, stem), |(folders, file)| (Some(folders), file));
        ENDINGS.contains(&ending)
            && folders
                .iter()
                .flat_map(|folders| folders.split('/'))
                .all(|part| !part.is_empty() && is_plain(part))
            && file.split('.').all(|part| !part.is_empty() && is_plain(part))
    });
    if !has_form || name.len() > LONGEST_NAME {
        return Err(format!(
            "{name:?} cannot be a file of the site. Use a relative path of small letters, digits, - and _, such as \
             img/map.svg, that ends in one of: {}",
            ENDINGS.join(", ")
        ));
    }
    if name.split('/').next() == Some(SHARED_DIR) {
        return Err(format!("the folder {SHARED_DIR} is kept for the scripts that are put in for you"));
    }
    Ok(())
}

#[derive(Clone)]
pub struct Draft(pub PathBuf);

impl Draft {
    fn path(&self, name: &str) -> PathBuf {
        self.0.join("site").join(name)
    }

    /// The size of each file, by name.
    pub fn files(&self) -> BTreeMap<String, u64> {
        let root = self.path("");
        let entries = WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let sized = entries.filter_map(|entry| {
            let name = entry.path().strip_prefix(&root).ok()?.to_str()?.to_owned();
            Some((name, entry.metadata().ok()?.len()))
        });
        sized.filter(|(name, _)| check_name(name).is_ok()).collect()
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>, DraftError> {
        let files = self.files();
        if !files.contains_key(name) {
            let names: Vec<_> = files.into_keys().collect();
            return Err(format!("the site has no file {name:?}. It has: {}", names.join(", ")).into());
        }
        let path = self.path(name);
        Ok(fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?)
    }

    /// It changes with the name or the contents of any of the site's files.
    pub fn site_digest(&self) -> anyhow::Result<String> {
        let line = |name: String| {
            let path = self.path(&name);
            let contents = file_digest(&path).with_context(|| format!("cannot read {}", path.display()))?;
            Ok(format!("{name} {contents}\n"))
        };
        self.files().into_keys().map(line).collect::<anyhow::Result<String>>().map(digest)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<(), DraftError> {
        check_name(name)?;
        let mut files = self.files();
        files.insert(name.into(), bytes.len() as u64);
        if bytes.len() > LARGEST_FILE
            || files.len() > MOST_FILES
            || files.values().sum::<u64>() > LARGEST_SITE
        {
            let (file, site) = (LARGEST_FILE >> 10, LARGEST_SITE >> 20);
            let limits =
                format!("a file may have {file} KiB, and the site {MOST_FILES} files and {site} MiB");
            return Err(format!("that is too much: {limits}").into());
        }
        Ok(write_whole(&self.path(name), bytes)?)
    }

    pub fn delete(&self, name: &str) -> Result<(), DraftError> {
        self.read(name)?;
        Ok(fs::remove_file(self.path(name)).with_context(|| format!("cannot remove {name}"))?)
    }

    pub fn solution_file(&self) -> PathBuf {
        self.0.join("solution.json")
    }

    pub fn solution(&self) -> Option<String> {
        fs::read_to_string(self.solution_file()).ok()
    }

    pub fn set_solution(&self, text: &str) -> anyhow::Result<()> {
        write_whole(&self.solution_file(), text.as_bytes())
    }

    pub fn prompt(&self) -> Option<String> {
        fs::read_to_string(self.0.join("prompt.txt")).ok()
    }

    pub fn set_prompt(&self, text: &str) -> anyhow::Result<()> {
        write_whole(&self.0.join("prompt.txt"), text.as_bytes())
    }

    pub fn instance_function(&self) -> Option<String> {
        fs::read_to_string(self.0.join("instance.js")).ok()
    }

    pub fn set_instance_function(&self, code: &str) -> anyhow::Result<()> {
        write_whole(&self.0.join("instance.js"), code.as_bytes())
    }

    pub fn rerated_blueprint(&self) -> Option<Blueprint> {
        read_json(&self.0.join("blueprint.json")).ok().flatten()
    }

    pub fn set_rerated_blueprint(&self, blueprint: &Blueprint) -> anyhow::Result<()> {
        write_json(&self.0.join("blueprint.json"), blueprint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_relative_names_pass() {
        for name in ["index.html", "img/maps/north-1.svg", "app.min.js"] {
            assert_eq!(check_name(name), Ok(()), "{name}");
        }
        let long = format!("{}.js", "a".repeat(LONGEST_NAME));
        for name in [
            "",
            ".js",
            "../a.js",
            "a/../b.js",
            "/a.js",
            "a//b.js",
            "a\\b.js",
            "./a.js",
            "a.js/b.js",
            "A.js",
            "a.sh",
            "a",
            "a..js",
            "a\0.js",
            "shared/noise.js",
            &long,
        ] {
            assert!(check_name(name).is_err(), "{name}");
        }
    }
}
