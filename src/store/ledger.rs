//! What each `eval` command has spent, in a form that outlives `kill -9`.
//!
//! An invocation's file lists its tasks, and so is too large to write after every reply. While the command runs,
//! it appends its totals to a ledger beside that file. At the end the last line goes into the file and the ledger
//! is removed; for a command that was killed, the next one does that.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::layout::INVOCATIONS;
use super::read::entries;
use super::{Invocation, InvocationTotals};
use crate::config::redacted_json;
use crate::files::{read_json, remove, write_json};

const EXTENSION: &str = "ledger";

pub(super) struct Ledger {
    file: File,
    path: PathBuf,
}

impl Ledger {
    pub fn begin(invocation: &Path, totals: &InvocationTotals) -> anyhow::Result<Self> {
        let path = ledger_of(invocation);
        let create = || {
            std::fs::create_dir_all(path.parent().unwrap_or(invocation))?;
            File::options().append(true).create_new(true).open(&path)
        };
        let file = create().with_context(|| format!("cannot write {}", path.display()))?;
        let ledger = Self { file, path };
        ledger.append(totals).map(|()| ledger)
    }

    pub fn append(&self, totals: &InvocationTotals) -> anyhow::Result<()> {
        let line = format!("{}\n", redacted_json(totals)?);
        (&self.file)
            .write_all(line.as_bytes())
            .with_context(|| format!("cannot write {}", self.path.display()))
    }
}

pub(super) fn ledger_of(invocation: &Path) -> PathBuf {
    invocation
        .with_file_name(format!(".{}.{EXTENSION}", invocation.file_stem().unwrap_or_default().display()))
}

pub(super) fn invocation_files(root: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut paths = entries(&root.join(INVOCATIONS))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    Ok(paths)
}

/// Removes each ledger whose command was killed before it wrote its file, and so had spent nothing.
pub(super) fn remove_orphan_ledgers(root: &Path) -> anyhow::Result<()> {
    let owned: HashSet<_> = invocation_files(root)?.iter().map(|path| ledger_of(path)).collect();
    let paths =
        std::fs::read_dir(root.join(INVOCATIONS)).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut orphans =
        paths.filter(|path| path.extension() == Some(EXTENSION.as_ref()) && !owned.contains(path));
    orphans.try_for_each(|path| remove(&path))
}

/// The last whole line of the ledger, if the invocation still has one.
fn latest(invocation: &Path) -> Option<InvocationTotals> {
    const TAIL: u64 = 16 * 1024;
    let read = || -> io::Result<Vec<u8>> {
        let (mut file, mut tail) = (File::open(ledger_of(invocation))?, Vec::new());
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL)))?;
        file.read_to_end(&mut tail).map(|_| tail)
    };
    read().ok()?.rsplit(|&byte| byte == b'\n').find_map(|line| serde_json::from_slice(line).ok())
}

/// The invocation with its latest totals.
pub(super) fn read_invocation(path: &Path) -> anyhow::Result<Option<Invocation>> {
    // The ledger first: it is removed only after the file has its totals.
    let totals = latest(path);
    let invocation: Option<Invocation> = read_json(path)?;
    Ok(invocation.map(|invocation| match totals {
        Some(InvocationTotals { shard, spending, known_cost, adaptations, produced_nothing }) => {
            Invocation { shard, spending, known_cost, adaptations, produced_nothing, ..invocation }
        }
        None => Invocation { has_ended: true, ..invocation },
    }))
}

/// Moves the totals of an invocation that has ended into its file.
pub(super) fn settle(path: &Path) -> anyhow::Result<()> {
    if let Some(invocation) = read_invocation(path)? {
        write_json(path, &invocation)?;
    }
    remove(&ledger_of(path))
}

/// The totals of a run's invocations. Those that have ended are read only once.
#[derive(Default)]
pub(super) struct TotalsReader {
    settled: HashMap<PathBuf, InvocationTotals>,
}

impl TotalsReader {
    pub fn read(&mut self, invocation: &Path) -> anyhow::Result<InvocationTotals> {
        if let Some(totals) = self.settled.get(invocation).cloned().or_else(|| latest(invocation)) {
            return Ok(totals);
        }
        let totals: InvocationTotals = read_json(invocation)?.unwrap_or_default();
        self.settled.insert(invocation.into(), totals.clone());
        Ok(totals)
    }
}
