//! The folder of script files, one for each attempt.

use std::collections::HashSet;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, anyhow};

use super::page::script_json;
use crate::files::write_derived;
use crate::report::links::Links;
use crate::report::scored::{ScoredAttempt, ScoredRun, ScoredTask};
use crate::report::story::Story;
use crate::types::digest;

/// A file is named by so much of the hash of its contents, so that one which exists is never out of date.
const NAME_DIGITS: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ViewerEdition {
    /// It shows the screenshots where they lie.
    Local,
    /// To share. It has copies of the screenshots, and so needs no run.
    Bundle { with_truths: bool },
}

pub struct StoryFolder {
    dir: PathBuf,
    links: Links,
    edition: ViewerEdition,
}

/// What is in the folder for one attempt.
struct Written {
    url: String,
    files: Vec<PathBuf>,
}

impl StoryFolder {
    pub fn new(page_folder: &Path, dir: PathBuf, edition: ViewerEdition) -> anyhow::Result<Self> {
        Ok(Self { dir, links: Links::from(page_folder)?, edition })
    }

    /// Gives the URL of each attempt's file, run by run, and removes the files of an earlier report.
    pub fn write(&self, runs: &[ScoredRun]) -> anyhow::Result<Vec<String>> {
        let attempts: Vec<&ScoredAttempt> =
            runs.iter().flat_map(|run| &run.tasks).flat_map(ScoredTask::results).collect();
        // More than there are cores, as traces that are not in the page cache keep a thread waiting.
        let threads = 2 * thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let written: Vec<Vec<Written>> = thread::scope(|scope| {
            let shares = attempts.chunks(attempts.len().div_ceil(threads).max(1));
            let workers: Vec<_> = shares
                .map(|share| scope.spawn(|| share.iter().map(|each| self.write_one(each)).collect()))
                .collect();
            let results =
                workers.into_iter().map(|worker| worker.join().map_err(|_| anyhow!("a writer failed"))?);
            results.collect::<anyhow::Result<_>>()
        })?;
        self.remove_all_but(&written.iter().flatten().flat_map(|each| &each.files).collect())?;
        Ok(written.into_iter().flatten().map(|each| each.url).collect())
    }

    fn write_one(&self, scored: &ScoredAttempt) -> anyhow::Result<Written> {
        let (mut files, mut failure) = (Vec::new(), Ok(()));
        let mut story = Story::of(scored, &mut |name| {
            if self.edition == ViewerEdition::Local {
                return self.links.to(&scored.attempt.image_path(name)?);
            }
            let image = scored.attempt.image(name).inspect_err(|error| tracing::warn!("{error:#}")).ok()?;
            let stored = self.store(image.bytes(), if image.is_png() { "png" } else { "jpg" });
            files.push(stored.map_err(|error| failure = Err(error)).ok()?);
            self.links.to(files.last()?)
        });
        failure?;
        if self.edition == (ViewerEdition::Bundle { with_truths: false }) {
            story.leave_out_truth();
        }
        let file = self.store(format!("storyLoaded({});\n", script_json(&story)?).as_bytes(), "js")?;
        let url = self.links.to(&file).with_context(|| format!("{} has vanished", file.display()))?;
        files.push(file);
        Ok(Written { url, files })
    }

    fn store(&self, bytes: &[u8], extension: &str) -> anyhow::Result<PathBuf> {
        let path = self.dir.join(format!("{:.NAME_DIGITS$}.{extension}", digest(bytes)));
        // Compared, not just found: a folder that came from someone else could hold any script under this name.
        if !fs::read(&path).is_ok_and(|stored| stored == bytes) {
            write_derived(&path, bytes)?;
        }
        Ok(path)
    }

    fn remove_all_but(&self, wanted: &HashSet<&PathBuf>) -> anyhow::Result<()> {
        let is_ours = |path: &Path| {
            let stem = path.file_stem().unwrap_or_default().as_encoded_bytes();
            stem.len() == NAME_DIGITS && stem.iter().all(u8::is_ascii_hexdigit)
        };
        for entry in fs::read_dir(&self.dir).with_context(|| format!("cannot read {}", self.dir.display()))? {
            let path = entry?.path();
            if is_ours(&path) && !wanted.contains(&path) {
                // One that stays only takes up room.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}
