//! The forged data set on disk. `docs/forge.md` lists its files.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

use super::blueprint::Blueprint;
use super::roles::{ForgeRole, RoleSpending};
use crate::files::{FolderLock, read_json, read_text, remove, write_json, write_whole};
use crate::types::{BadInput, Task, TaskId, Usage, digest};

const FORMAT_VERSION: u32 = 1;
const MARKER: &str = "forge.json";
const TASKS: &str = "tasks.jsonl";
const WORK: &str = "_forge";
const RECORD: &str = "candidate.json";
const LARGEST_TASK_FILE_MIB: u64 = 256;

#[derive(Serialize, Deserialize)]
struct Marker {
    format_version: u32,
    /// Makes this folder's ids and noise its own.
    seed: String,
}

/// Where one candidate stands.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CandidateRecord {
    pub id: TaskId,
    /// The key of the order that it was begun for.
    pub order: String,
    /// Among that order's candidates, from 1.
    pub number: u32,
    /// Once it is planned.
    pub prompt: Option<String>,
    pub spent: Usage,
    /// It leaves out what a release spent that did not tell the roles apart.
    #[serde(default)]
    pub by_role: BTreeMap<ForgeRole, RoleSpending>,
    pub outcome: Option<CandidateOutcome>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum CandidateOutcome {
    /// `proven` is false where the solution states what only a picture shows.
    Accepted {
        proven: bool,
    },
    Rejected {
        reason: String,
    },
}

pub struct DatasetFolder {
    root: PathBuf,
    seed: String,
    task_file: Mutex<PathBuf>,
    _lock: FolderLock,
}

impl DatasetFolder {
    /// Whether `forge` may write here. It writes nothing.
    pub fn check(root: &Path) -> Result<(), BadInput> {
        let refusal = |cause: String| BadInput::new(format!("--out {}: {cause}", root.display()));
        if root.exists() && !root.is_dir() {
            return Err(refusal("it is not a folder. Name another.".into()));
        }
        match read_json::<Marker>(&root.join(MARKER)).map_err(|error| refusal(format!("{error:#}")))? {
            Some(marker) if marker.format_version > FORMAT_VERSION => {
                Err(refusal("a newer webforge wrote it. Upgrade, or name another folder.".into()))
            }
            None if root.join(TASKS).exists() => {
                Err(refusal(format!("it holds a {TASKS} that was not forged. Name another folder.")))
            }
            _ => Ok(()),
        }
    }

    pub fn open(root: &Path) -> anyhow::Result<Self> {
        let work = root.join(WORK);
        let lock = fs::create_dir_all(&work).and_then(|()| FolderLock::on_file(&work.join("lock")));
        let Some(lock) = lock.with_context(|| format!("cannot write to {}", root.display()))? else {
            let busy = format!(
                "another forge is at work in {}. Wait for it, or name another --out.",
                root.display()
            );
            return Err(BadInput::new(busy).into());
        };
        let marker = read_json(&root.join(MARKER))?;
        let marker = marker.unwrap_or_else(|| Marker {
            format_version: FORMAT_VERSION,
            seed: format!("{:032x}", fastrand::u128(..)),
        });
        write_json(&root.join(MARKER), &marker)?;
        Ok(Self {
            root: root.into(),
            seed: marker.seed,
            task_file: Mutex::new(root.join(TASKS)),
            _lock: lock,
        })
    }

    pub fn work_dir(&self, id: &TaskId) -> PathBuf {
        self.root.join(WORK).join(id.as_str())
    }

    /// Holds the folder of a candidate's site while it is looked at.
    pub fn served_dir(&self, id: &TaskId) -> PathBuf {
        self.work_dir(id).join("served")
    }

    /// The candidates of every order, each order's in the sequence of their start.
    pub fn records(&self) -> anyhow::Result<Vec<CandidateRecord>> {
        let work = self.root.join(WORK);
        let mut records = Vec::new();
        for entry in fs::read_dir(&work).with_context(|| format!("cannot read {}", work.display()))? {
            let dir = entry?.path();
            if dir.is_dir() {
                // An id becomes a path, so it must be the name of the folder that it lies in.
                let is_at_home =
                    |record: &CandidateRecord| dir.file_name().is_some_and(|name| name == record.id.as_str());
                records.extend(read_json(&dir.join(RECORD))?.filter(is_at_home));
            }
        }
        records.sort_by_key(|record| record.number);
        Ok(records)
    }

    /// A number of this folder's and order's own.
    pub fn salt(&self, order: &str) -> usize {
        digest(format!("{}:{order}", self.seed)).bytes().map(usize::from).sum()
    }

    pub fn new_record(&self, order: &str, number: u32) -> CandidateRecord {
        let id = TaskId::new(&digest(format!("{}:{order}:{number}", self.seed))[..16]);
        CandidateRecord {
            id,
            order: order.into(),
            number,
            prompt: None,
            spent: Usage::default(),
            by_role: BTreeMap::new(),
            outcome: None,
        }
    }

    pub fn save(&self, record: &CandidateRecord) -> anyhow::Result<()> {
        write_json(&self.work_dir(&record.id).join(RECORD), record)
    }

    /// Adds a task to the data set. Its row comes last, so that no row lacks its site; doing it twice is harmless.
    pub fn accept(
        &self,
        task: &Task,
        site: &Path,
        solution: &str,
        blueprint: &Blueprint,
    ) -> anyhow::Result<()> {
        let id = task.id.as_str();
        move_dir(site, &self.root.join("websites").join(id))?;
        write_whole(&self.root.join(format!("solutions/{id}.json")), solution.as_bytes())?;
        write_json(&self.root.join(format!("blueprints/{id}.json")), blueprint)?;

        let mut row = Map::from_iter([
            ("id".into(), json!(id)),
            ("task_prompt".into(), json!(task.prompt)),
            ("ground_truth".into(), json!(task.ground_truth)),
            ("url".into(), json!(task.url)),
        ]);
        row.extend(task.metadata.clone());
        row.extend([("setup".into(), json!(task.code.setup)), ("check".into(), json!(task.code.check))]);
        row.retain(|_, value| !value.is_null());
        // The file is added to rather than made anew, which would undo the user's own edits.
        let path = self.task_file.lock();
        let mut rows = String::new();
        if path.exists() {
            rows = read_text(&path, "the task file", LARGEST_TASK_FILE_MIB)
                .map_err(|bad| anyhow::anyhow!("{bad}"))?;
        }
        if rows.contains(id) {
            return Ok(());
        }
        let gap = if rows.is_empty() || rows.ends_with('\n') { "" } else { "\n" };
        write_whole(&path, format!("{rows}{gap}{}\n", json!(row)).as_bytes())
    }

    /// Keeps a candidate aside, with whatever it came to. `parts` are copied from its work folder if they exist.
    pub fn reject(&self, id: &TaskId, reason: &str, parts: &[(PathBuf, &str)]) -> anyhow::Result<()> {
        let aside = self.root.join("rejected").join(id.as_str());
        write_whole(&aside.join("reason.txt"), format!("{reason}\n").as_bytes())?;
        for (part, name) in parts {
            if part.is_dir() {
                move_dir(part, &aside.join(name))?;
            } else if let Ok(bytes) = fs::read(part) {
                write_whole(&aside.join(name), &bytes)?;
            }
        }
        Ok(())
    }
}

fn move_dir(from: &Path, to: &Path) -> anyhow::Result<()> {
    remove(to)?;
    let moved = to.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::rename(from, to));
    moved.with_context(|| format!("cannot write {}", to.display()))
}
