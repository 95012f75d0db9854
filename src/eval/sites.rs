//! The served sites of one command: where each lies, and that it stays as the run's results found it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::EvalRequest;
use crate::site::{self, SiteFolder, SiteServer};
use crate::store::SiteVersion;
use crate::types::{BadInput, ErrorCause, Fault, Task, TaskId, some_of};

#[derive(Default)]
pub struct SiteVersions {
    /// `None` where this command serves no site.
    website_dir: Option<PathBuf>,
    /// For each served task, its site's folder or why it has none.
    folders: HashMap<TaskId, Result<PathBuf, String>>,
    /// By folder, the version that results were made on.
    measured: Mutex<HashMap<PathBuf, SiteVersion>>,
}

impl SiteVersions {
    /// Serves the sites of `tasks`, which are this shard's. Problems go to `bad`.
    pub async fn start(
        request: &EvalRequest,
        tasks: &[Task],
        bad: &mut BadInput,
    ) -> (Self, Option<SiteServer>) {
        let Some(dir) = request.website_dir.as_deref().filter(|dir| dir.is_dir()) else {
            bad.gather(site::check(request.website_dir.as_deref(), tasks));
            return Default::default();
        };
        let served = || tasks.iter().filter(|task| task.has_static_site());
        let folders: HashMap<_, _> = served().map(|task| (task.id.clone(), folder_of(dir, task))).collect();
        let (found, missing): (Vec<_>, Vec<_>) =
            served().cloned().partition(|task| folders[&task.id].is_ok());
        // Where nothing at all could run, the folder is more likely the wrong one than incomplete.
        if !request.tasks.iter().any(|task| !task.has_static_site() || folder_of(dir, task).is_ok()) {
            bad.gather(site::check(Some(dir), tasks));
        } else if !missing.is_empty() {
            let ids: Vec<_> = missing.into_iter().map(|task| task.id).collect();
            tracing::warn!("{} has no site for {}", dir.display(), some_of(&ids));
        }
        let mut server = None;
        if !folders.is_empty() {
            // Started even with nothing to serve, to learn whether the port is free.
            server = bad.gather(SiteServer::start(dir, &found, request.port).await);
        }
        let website_dir = server.as_ref().map(|_| dir.into());
        (Self { website_dir, folders, measured: Mutex::default() }, server)
    }

    /// What the tasks on one site share: its folder, its server's command, or its host. `None` for a site
    /// that is missing.
    pub fn name(&self, task: &Task) -> Option<String> {
        match self.folders.get(&task.id) {
            Some(folder) => folder.as_ref().ok().map(|root| root.display().to_string()),
            None => match &task.code.server {
                Some(server) => Some(server.command.join(" ")),
                None => task.live_url().map(|url| url.origin().ascii_serialization()),
            },
        }
    }

    /// Takes note of the version that a stored result was made on, and says so if the site is now another.
    pub fn difference(&self, task: &Task, was: &SiteVersion) -> Option<String> {
        // A site that cannot be read now gives errors, which mix with nothing.
        let root = folder_of(self.website_dir.as_ref()?, task).ok()?;
        let seen = self.measured.lock().get(&root).cloned();
        let is = seen.or_else(|| site::read_version(&root, Some(was)).ok())?;
        let difference = (is.hash != was.hash).then(|| changed(&root));
        self.measured.lock().insert(root, is);
        difference
    }

    /// The version of the task's site as it is now, if the site is a folder. This reads the disk.
    pub fn version(&self, task: &Task) -> Result<Option<SiteVersion>, Fault> {
        let site_error = |message: String| Fault::infrastructure(ErrorCause::Site, message);
        let Some(folder) = self.folders.get(&task.id) else { return Ok(None) };
        let root = folder.clone().map_err(site_error)?;
        let was = self.measured.lock().get(&root).cloned();
        let is = site::read_version(&root, was.as_ref())
            .map_err(|error| site_error(format!("cannot read the site in {}: {error}", root.display())))?;
        if was.is_some_and(|was| was.hash != is.hash) {
            let remedy = "Change it back and run the same command again, or give another --output-dir.";
            return Err(Fault::fatal(format!("{} during the run. {remedy}", changed(&root))));
        }
        Ok(Some(is))
    }

    /// From now on, the task's site must stay this version.
    pub fn note_result(&self, task: &Task, version: &SiteVersion) {
        if let Some(Ok(root)) = self.folders.get(&task.id) {
            self.measured.lock().insert(root.clone(), version.clone());
        }
    }
}

fn folder_of(website_dir: &Path, task: &Task) -> Result<PathBuf, String> {
    SiteFolder::of(website_dir, task).map(|folder| folder.root)
}

fn changed(root: &Path) -> String {
    format!("the site in {} has changed", root.display())
}
