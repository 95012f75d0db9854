//! The static server for task sites, on loopback, with an origin for each task.

use std::path::Path;

use url::Url;

use crate::types::{BadInput, Task};

/// Names every served task whose folder or start page is missing. Live tasks need none.
pub fn check(_website_dir: Option<&Path>, _tasks: &[Task]) -> Result<(), BadInput> {
    todo!()
}

/// Serves until it is dropped.
pub struct SiteServer {}

impl SiteServer {
    /// A `port` that is taken is an error. With none, the default port is used, or else a free one.
    pub async fn start(_website_dir: &Path, _tasks: &[Task], _port: Option<u16>) -> Result<Self, BadInput> {
        todo!()
    }

    /// The start page of a served task, on that task's origin.
    pub fn start_url(&self, _task: &Task) -> Url {
        todo!()
    }
}
