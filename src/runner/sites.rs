//! The served sites of one command: where each lies, and that it stays as the run's results found it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use parking_lot::{Mutex, MutexGuard};

use super::{Job, site_version};
use crate::agent::Stop;
use crate::browser::SiteScope;
use crate::site::{self, SiteFolder, SiteServer};
use crate::store::SiteVersion;
use crate::types::{BadInput, ErrorCause, Task, TaskId, some_of};

#[derive(Default)]
pub struct Sites {
    server: Option<SiteServer>,
    website_dir: PathBuf,
    /// For each served task, its site's folder or why it has none.
    folders: HashMap<TaskId, Result<PathBuf, String>>,
    /// By folder, the version that results were made on.
    measured: Mutex<HashMap<PathBuf, SiteVersion>>,
}

impl Sites {
    /// Serves the sites of `tasks`, which are this shard's. Problems go to `bad`.
    pub async fn start(job: &Job, tasks: &[Task], bad: &mut BadInput) -> Self {
        let Some(dir) = job.website_dir.as_deref().filter(|dir| dir.is_dir()) else {
            bad.gather(site::check(job.website_dir.as_deref(), tasks));
            return Self::default();
        };
        let served = || tasks.iter().filter(|task| task.live_url().is_none());
        let folders: HashMap<_, _> = served().map(|task| (task.id.clone(), folder_of(dir, task))).collect();
        let (found, missing): (Vec<_>, Vec<_>) =
            served().cloned().partition(|task| folders[&task.id].is_ok());
        // Where nothing at all could run, the folder is more likely the wrong one than incomplete.
        if !job.tasks.iter().any(|task| task.live_url().is_some() || folder_of(dir, task).is_ok()) {
            bad.gather(site::check(Some(dir), tasks));
        } else if !missing.is_empty() {
            let ids: Vec<_> = missing.into_iter().map(|task| task.id).collect();
            tracing::warn!("{} has no site for {}", dir.display(), some_of(&ids));
        }
        let mut server = None;
        if !folders.is_empty() {
            // Started even with nothing to serve, to learn whether the port is free.
            server = bad.gather(SiteServer::start(dir, &found, job.port).await);
        }
        Self { server, website_dir: dir.into(), folders, measured: Mutex::default() }
    }

    fn measured(&self) -> MutexGuard<'_, HashMap<PathBuf, SiteVersion>> {
        self.measured.lock()
    }

    /// What the tasks on one site share: its folder, or its host. `None` for a site that is missing.
    pub fn name(&self, task: &Task) -> Option<String> {
        match self.folders.get(&task.id) {
            Some(folder) => folder.as_ref().ok().map(|root| root.display().to_string()),
            None => task.live_url().map(|url| url.origin().ascii_serialization()),
        }
    }

    /// Takes note of the version that a stored result was made on, and says so if the site is now another.
    pub fn difference(&self, task: &Task, was: &SiteVersion) -> Option<String> {
        // A site that cannot be read now gives errors, which mix with nothing.
        let root = folder_of(&self.website_dir, task).ok().filter(|_| self.server.is_some())?;
        let seen = self.measured().get(&root).cloned();
        let is = seen.or_else(|| site_version::read(&root, Some(was)).ok())?;
        let difference = (is.hash != was.hash).then(|| changed(&root));
        self.measured().insert(root, is);
        difference
    }

    /// Where an attempt starts, and on which version of a served site. This reads the disk.
    pub fn open(&self, task: &Task) -> Result<(SiteScope, Option<SiteVersion>), Stop> {
        let site_error = |message: String| Stop::Broken { cause: ErrorCause::Site, message };
        let (Some(server), Some(folder)) = (&self.server, self.folders.get(&task.id)) else {
            let url = task.live_url().ok_or_else(|| Stop::Fatal("the task's site is not served".into()))?;
            return Ok((SiteScope { start: url, folder: None }, None));
        };
        let root = folder.clone().map_err(site_error)?;
        let was = self.measured().get(&root).cloned();
        let is = site_version::read(&root, was.as_ref())
            .map_err(|error| site_error(format!("cannot read the site in {}: {error}", root.display())))?;
        if was.is_some_and(|was| was.hash != is.hash) {
            let remedy = "Change it back and run the same command again, or give another --output-dir.";
            return Err(Stop::Fatal(format!("{} during the run. {remedy}", changed(&root))));
        }
        Ok((SiteScope { start: server.start_url(task), folder: server.folder(task) }, Some(is)))
    }

    /// From now on, the task's site must stay this version.
    pub fn note_result(&self, task: &Task, version: &SiteVersion) {
        if let Some(Ok(root)) = self.folders.get(&task.id) {
            self.measured().insert(root.clone(), version.clone());
        }
    }
}

fn folder_of(website_dir: &Path, task: &Task) -> Result<PathBuf, String> {
    SiteFolder::of(website_dir, task).map(|folder| folder.root)
}

fn changed(root: &Path) -> String {
    format!("the site in {} has changed", root.display())
}
