use std::path::PathBuf;
use std::sync::Arc;

use super::Shard;
use crate::config::Config;
use crate::types::{BadInput, Event, RerunReason, Task};

pub type EventListener = Arc<dyn Fn(&Event) + Send + Sync>;

/// What to run, and where.
#[derive(Default)]
pub struct EvalRequest {
    pub config: Config,
    /// The selection, before sharding.
    pub tasks: Vec<Task>,
    /// The whole task file, whose needs are projected if `tasks` are only a part of it.
    pub all_tasks: Vec<Task>,
    /// Where the tasks came from; solutions lie beside it.
    pub task_file: Option<PathBuf>,
    /// Whether the commands in that file may run.
    pub trusts_task_code: bool,
    /// Only static sites need one.
    pub website_dir: Option<PathBuf>,
    pub output_dir: PathBuf,
    /// Of the site server.
    pub port: Option<u16>,
    pub shard: Option<Shard>,
    /// Run only the completed attempts of this kind, again.
    pub rerun: Option<RerunReason>,
    /// Hears each trace event as it happens, and takes the place of the progress display.
    pub listener: Option<EventListener>,
    /// What the caller found wrong, to be named together with the rest. Nothing runs unless it is empty.
    pub problems: BadInput,
}
