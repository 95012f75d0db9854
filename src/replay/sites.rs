//! The served sites of a replay: each on the port that it had in the run, where that is free.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use tokio::task::block_in_place;

use crate::env::Env;
use crate::site::{self, SiteFolder, SiteServer};
use crate::store::SiteVersion;
use crate::types::{BadInput, ErrorCause, Fault, Task};

/// Lower ones belong to the system, whatever a run says.
const LOWEST_PORT: u16 = 1024;
const ANY_PORT: u16 = 0;

pub struct ReplaySites {
    website_dir: PathBuf,
    /// The tasks whose site is there.
    found: Vec<Task>,
    /// By the port in the run, which may differ between its commands.
    served: tokio::sync::Mutex<HashMap<u16, Env>>,
    /// By folder.
    versions: Mutex<HashMap<PathBuf, SiteVersion>>,
}

impl ReplaySites {
    /// Where no site at all is found, the folder is more likely the wrong one than incomplete, and is refused.
    pub fn find(website_dir: Option<&Path>, tasks: &[Task]) -> Result<Self, BadInput> {
        let is_there = |task: &&Task| {
            task.has_static_site() && website_dir.is_some_and(|dir| SiteFolder::of(dir, task).is_ok())
        };
        let found = Vec::from_iter(tasks.iter().filter(is_there).cloned());
        if found.is_empty() {
            site::check(website_dir, tasks).map_err(|mut bad| {
                bad.push("a run holds no copy of its sites. Give the --website-dir that it was made with");
                bad
            })?;
        }
        let website_dir = website_dir.map(Into::into).unwrap_or_default();
        Ok(Self { website_dir, found, served: Default::default(), versions: Mutex::default() })
    }

    /// `env`, with the task's site served.
    pub async fn serve(&self, env: &Env, task: &Task, recorded_port: Option<u16>) -> Result<Env, Fault> {
        if !task.has_static_site() {
            return Ok(env.clone());
        }
        SiteFolder::of(&self.website_dir, task)
            .map_err(|why| Fault::infrastructure(ErrorCause::Site, why))?;
        let port = recorded_port.filter(|&port| port >= LOWEST_PORT).unwrap_or(ANY_PORT);
        match self.served.lock().await.entry(port) {
            Entry::Occupied(known) => Ok(known.get().clone()),
            Entry::Vacant(place) => {
                let start_on = |port| SiteServer::start(&self.website_dir, &self.found, Some(port));
                let server = match start_on(port).await {
                    Ok(server) => server,
                    Err(_) => start_on(ANY_PORT).await?,
                };
                Ok(place.insert(env.with_server(Some(server))).clone())
            }
        }
    }

    /// Whether the task's files are known to be others than those of `was`. This reads the disk.
    pub fn has_changed(&self, task: &Task, was: &SiteVersion) -> bool {
        let Ok(SiteFolder { root, .. }) = SiteFolder::of(&self.website_dir, task) else { return false };
        let seen = self.versions.lock().get(&root).cloned();
        let Some(is) = seen.or_else(|| block_in_place(|| site::read_version(&root, Some(was))).ok()) else {
            return false;
        };
        let has_changed = is.hash != was.hash;
        self.versions.lock().insert(root, is);
        has_changed
    }
}
