//! One commit into one folder: first the task file, then the files of the tasks that were selected.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::slice;

use futures::{StreamExt, TryStreamExt, stream};
use percent_encoding::percent_decode_str;

use super::api::RepoSnapshot;
use super::client::HubClient;
use super::file::{RemoteFile, leads_down};
use super::folder::{DownloadFolder, FetchRecord, RECORD};
use super::transfer::{self, NotDelivered};
use crate::types::{BadInput, Task, TaskId};

const WEBFORGE_BENCH: &str = "yuandaxia/WebForge";
const TASKS: &str = "tasks.jsonl";
const SITES: &str = "websites";
const SOLUTIONS: &str = "solutions";
const WORKERS: usize = 8;
/// Listing all of WebForge-Bench's sites takes about as many requests as listing this many one by one.
const FEW_SITES: usize = 30;

/// What is left unset is what the folder already holds, or else the newest WebForge-Bench.
pub struct HubSource {
    pub repo: Option<String>,
    pub revision: Option<String>,
}

pub struct HubDownload {
    snapshot: RepoSnapshot,
    folder: DownloadFolder,
    has_solutions: bool,
}

/// The files of some tasks.
pub struct DownloadPlan {
    /// Those of the same content are together.
    groups: Vec<Vec<RemoteFile>>,
    /// The tasks whose site neither the repository nor the folder has.
    pub siteless: Vec<TaskId>,
}

#[derive(Default)]
pub struct FetchedFiles {
    pub new: usize,
    /// The paths of those that the Hub lists but does not have.
    pub undelivered: BTreeSet<String>,
}

impl DownloadPlan {
    pub fn files(&self) -> usize {
        self.groups.iter().map(Vec::len).sum()
    }

    pub fn bytes(&self) -> u64 {
        self.groups.iter().map(|twins| bytes_in(twins)).fold(0, u64::saturating_add)
    }
}

impl HubDownload {
    /// Pins the revision and fetches the task file.
    pub async fn begin(source: &HubSource, root: &Path) -> anyhow::Result<Self> {
        let record = FetchRecord::read(root)?;
        let snapshot = pin(source, record.as_ref(), root).await?;
        let top = snapshot.top().await?;
        let tasks = top.files.iter().find(|file| file.path() == TASKS).ok_or_else(|| {
            BadInput::new(format!("{} has no {TASKS} at this revision; check --repo", snapshot.repo))
        })?;

        let folder = DownloadFolder::open(root)?;
        if record.is_none() {
            let path = folder.path_of(tasks);
            if path.exists() && !tasks.content.is_in(&path).await {
                let path = path.display();
                return Err(BadInput::new(format!(
                    "{path} is not the Hub's file, so the folder holds other tasks; choose another --out"
                ))
                .into());
            }
            folder.write_record(&FetchRecord::new(&snapshot.repo, &snapshot.commit))?;
        }
        transfer::ensure(&snapshot, &folder, slice::from_ref(tasks)).await?;
        Ok(Self { snapshot, folder, has_solutions: top.folders.iter().any(|name| name == SOLUTIONS) })
    }

    pub fn repo(&self) -> &str {
        &self.snapshot.repo
    }

    pub fn commit(&self) -> &str {
        &self.snapshot.commit
    }

    pub fn task_file(&self) -> PathBuf {
        self.folder.root.join(TASKS)
    }

    pub fn website_dir(&self) -> PathBuf {
        self.folder.root.join(SITES)
    }

    /// Lists the sites of these tasks, and their solutions if the repository has any.
    pub async fn plan(&self, tasks: &[Task]) -> anyhow::Result<DownloadPlan> {
        let served: Vec<_> = tasks.iter().filter(|task| task.has_static_site()).collect();
        let mut files = self.site_files(&served.iter().flat_map(|task| site_folders(task)).collect()).await?;
        let found: HashSet<_> = files.iter().flat_map(|file| folders_above(file.path())).collect();
        // A row that the user added has a site of the user's.
        let is_there =
            |folder: String| found.contains(folder.as_str()) || self.folder.root.join(folder).is_dir();
        let has_site = |task: &&&Task| site_folders(task).any(is_there);
        let siteless = served.iter().filter(|task| !has_site(task)).map(|task| task.id.clone()).collect();
        if self.has_solutions {
            let wanted: HashSet<_> =
                tasks.iter().map(|task| format!("{SOLUTIONS}/{}.json", task.id)).collect();
            let solutions = self.snapshot.files_in(SOLUTIONS).await?;
            files.extend(solutions.into_iter().filter(|file| wanted.contains(file.path())));
        }
        Ok(DownloadPlan { groups: by_content(files), siteless })
    }

    async fn site_files(&self, folders: &BTreeSet<String>) -> anyhow::Result<Vec<RemoteFile>> {
        if folders.len() > FEW_SITES {
            let mut files = self.snapshot.files_in(SITES).await?;
            files.retain(|file| folders_above(file.path()).any(|folder| folders.contains(folder)));
            return Ok(files);
        }
        let listings = stream::iter(folders).map(|folder| self.snapshot.files_in(folder));
        listings.buffered(WORKERS).try_concat().await
    }

    /// Tells `on_done` the number and size of files as they are made sure of.
    pub async fn fetch(
        &self,
        plan: &DownloadPlan,
        on_done: impl Fn(usize, u64),
    ) -> anyhow::Result<FetchedFiles> {
        let transfers = stream::iter(&plan.groups)
            .map(async |twins| (twins, transfer::ensure(&self.snapshot, &self.folder, twins).await));
        let (mut transfers, mut fetched) = (transfers.buffer_unordered(WORKERS), FetchedFiles::default());
        while let Some((twins, outcome)) = transfers.next().await {
            match outcome {
                Ok(new) => fetched.new += new,
                Err(fault) if fault.is::<NotDelivered>() => {
                    let absent = twins.iter().filter(|file| !self.folder.path_of(file).exists());
                    fetched.undelivered.extend(absent.map(|file| file.path().to_owned()));
                }
                Err(fault) => {
                    return Err(
                        fault.context("the data set is not whole yet, and the same command resumes it")
                    );
                }
            }
            on_done(twins.len(), bytes_in(twins));
        }
        Ok(fetched)
    }
}

/// A folder holds one commit, since the tasks of one on the sites of another would be scored wrongly.
async fn pin(source: &HubSource, record: Option<&FetchRecord>, root: &Path) -> anyhow::Result<RepoSnapshot> {
    let repo = source.repo.as_deref().or(record.map(|record| &*record.repo)).unwrap_or(WEBFORGE_BENCH);
    let is_name = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    if !leads_down(repo) || !repo.chars().all(is_name) || repo.split('/').count() > 2 {
        return Err(
            BadInput::new(format!("--repo {repo:?} must be OWNER/NAME, as in {WEBFORGE_BENCH}")).into()
        );
    }
    let pinned = record.filter(|record| record.repo == repo).map(|record| &*record.revision);
    let revision = source.revision.as_deref().or(pinned).unwrap_or("main");
    let snapshot = RepoSnapshot::of(HubClient::from_env()?, repo, revision).await?;
    match record {
        Some(held) if pinned != Some(&snapshot.commit) => Err(BadInput::new(format!(
            "{} holds {} at {} (see its {RECORD}), not {repo} at {}; choose another --out",
            root.display(),
            held.repo,
            held.revision,
            snapshot.commit
        ))
        .into()),
        _ => Ok(snapshot),
    }
}

/// Where a task's site may be: under its id, or in the folder with which its `url` begins.
fn site_folders(task: &Task) -> impl Iterator<Item = String> {
    let named = task.url.trim_start_matches('/').split_once('/');
    let named = named.map(|(folder, _)| percent_decode_str(folder).decode_utf8_lossy().into_owned());
    let names = [task.id.to_string()].into_iter().chain(named);
    names.filter(|name| leads_down(name)).map(|name| format!("{SITES}/{name}"))
}

fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

/// In the order of their paths, so that a download which stops leaves whole sites behind.
fn by_content(mut files: Vec<RemoteFile>) -> Vec<Vec<RemoteFile>> {
    files.sort_by(|a, b| a.path().cmp(b.path()));
    files.dedup_by(|a, b| a.path() == b.path());
    let (mut groups, mut positions) = (Vec::<Vec<RemoteFile>>::new(), HashMap::new());
    for file in files {
        let position = *positions.entry(file.content.clone()).or_insert(groups.len());
        match groups.get_mut(position) {
            Some(twins) => twins.push(file),
            None => groups.push(vec![file]),
        }
    }
    groups
}

fn bytes_in(files: &[RemoteFile]) -> u64 {
    files.iter().map(|file| file.content.size).fold(0, u64::saturating_add)
}
