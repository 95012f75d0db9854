//! `webforge serve`

use std::path::PathBuf;

use super::flags::SelectionFlags;
use super::{Exit, print};
use crate::dataset;
use crate::jobs::Signals;
use crate::site::{self, SiteServer};
use crate::types::some_of;

/// Serve the task sites on this machine, for a person or an outside agent
///
/// The front page lists each task's prompt and link, and /tasks.json has the same for programs. Neither has
/// any answer. It runs until Ctrl-C.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  webforge serve --task-file tasks.jsonl --website-dir websites")]
pub struct ServeArgs {
    /// The tasks, in the format of WebForge, WebVoyager or Online-Mind2Web
    #[arg(long, value_name = "FILE")]
    task_file: PathBuf,
    /// The folder that holds a site for each task
    #[arg(long, value_name = "DIR")]
    website_dir: Option<PathBuf>,
    /// The port on loopback [default: 8000, or a free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub async fn run(args: ServeArgs) -> anyhow::Result<Exit> {
    let mut tasks = args.selection.selection().apply(dataset::read_tasks(&args.task_file)?)?;
    let own_servers =
        Vec::from_iter(tasks.extract_if(.., |task| task.code.server.is_some()).map(|task| task.id));
    if !own_servers.is_empty() {
        tracing::warn!("left out, as `serve` runs no task's own server: {}", some_of(&own_servers));
    }
    site::check(args.website_dir.as_deref(), &tasks)?;
    let signals = Signals::listen()?;
    let server = SiteServer::start(&args.website_dir.unwrap_or_default(), &tasks, args.port).await?;
    let front_page = server.open_front_page(&tasks)?;
    let plural = if tasks.len() == 1 { "" } else { "s" };
    print::line(format!("Serving {} task{plural} at {front_page} until Ctrl-C", tasks.len()))?;
    Ok(signals.wait().await.into())
}
