//! `webforge replay`: does a run's recorded actions again, and compares.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use tempfile::TempDir;

use super::flags::{SelectionFlags, workers_or_cores};
use super::{Exit, demo, print};
use crate::config::{self, Config, ConfigSources};
use crate::dataset;
use crate::jobs::{Signals, StopReason};
use crate::replay::{self, ReplayConclusion, ReplayRequest};
use crate::store::Run;
use crate::types::BadInput;

/// Do a run's recorded actions again, with no model, and name what differs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  webforge replay output --website-dir websites
  webforge replay their-run --task-file tasks.jsonl --trust-task-code --no-screenshots
  webforge replay demo-output")]
pub struct ReplayArgs {
    /// The run to replay. Nothing is written there
    #[arg(value_name = "DIR", default_value = "output")]
    dir: PathBuf,
    /// Take the tasks' rows from this file, in whose folder their commands run [default: the run's own record]
    #[arg(long, value_name = "FILE")]
    task_file: Option<PathBuf>,
    /// The folder that holds a site for each task. The bundled tasks need none
    #[arg(long, value_name = "DIR")]
    website_dir: Option<PathBuf>,
    /// How many attempts are replayed at once [default: one for each core, up to 8]
    #[arg(long, value_name = "N")]
    workers: Option<NonZeroUsize>,
    /// Run the servers and checks that the tasks name. They are programs with your rights
    #[arg(long)]
    trust_task_code: bool,
    /// Compare no screenshots, which another Chromium or other fonts draw otherwise
    #[arg(long)]
    no_screenshots: bool,
    /// Write each screenshot that differs from the run's into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "no_screenshots")]
    save_screenshots: Option<PathBuf>,
    /// Take this machine's settings, such as browser.executable, from this file. No file is read otherwise
    #[arg(long, value_name = "FILE", help_heading = "Settings")]
    config: Option<PathBuf>,
    /// Give one such setting, as in browser.sandbox=false; repeatable
    #[arg(long = "set", value_name = "SECTION.KEY=VALUE", help_heading = "Settings")]
    overrides: Vec<String>,
    #[command(flatten)]
    selection: SelectionFlags,
}

pub async fn run(args: ReplayArgs) -> anyhow::Result<Exit> {
    let signals = Signals::listen()?;
    let mut bad = BadInput::default();
    let config = bad.gather(args.own_config());
    let opened = bad.gather(Run::open(&args.dir, None, None, &args.selection.selection()));
    let (Some(config), Some((run, _))) = (config, opened) else { return Err(bad.into()) };
    run.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));

    let bundled = if args.website_dir.is_none() { bundled_sites_for(&run)? } else { None };
    let request = ReplayRequest {
        run,
        config,
        task_file: args.task_file,
        website_dir: args.website_dir.or_else(|| Some(bundled.as_ref()?.path().join("websites"))),
        workers: workers_or_cores(args.workers),
        trusts_task_code: args.trust_task_code,
        skips_screenshots: args.no_screenshots,
        screenshot_dir: args.save_screenshots,
    };
    let (summary, stop_reason) = replay::run(request, &signals).await?;
    print::line(&summary)?;
    match (stop_reason, summary.conclusion()) {
        (Some(StopReason::Signal(signal)), _) => Ok(signal.into()),
        (Some(StopReason::Fatal(error)), _) => Err(error.context("the replay stopped")),
        (_, ReplayConclusion::Agrees) => Ok(Exit::Done),
        (_, ReplayConclusion::Differs | ReplayConclusion::NothingReplayed) => Ok(Exit::Fault),
        (_, ReplayConclusion::Incomplete) => Ok(Exit::Incomplete),
    }
}

impl ReplayArgs {
    /// `./config.yaml` is not read: it may have come with the run, and can name any program as the browser.
    fn own_config(&self) -> Result<Config, BadInput> {
        let recorded = self.overrides.iter().filter(|set| config::is_taken_from_record(set));
        let keys = recorded.filter_map(|set| set.split('=').next());
        let refusal = |key| format!("--set {key}: a replay takes this setting from the run. Leave it out.");
        BadInput { problems: keys.map(refusal).collect() }.into_result()?;
        let (file, overrides) = (self.config.clone(), self.overrides.clone());
        config::load(&ConfigSources { file, default_file: false, overrides })
    }
}

/// Unpacks the bundled tasks if the run is of those, as one of `demo` is.
fn bundled_sites_for(run: &Run) -> anyhow::Result<Option<TempDir>> {
    let folder = demo::unpack_tasks()?;
    let bundled = dataset::read_tasks(&folder.path().join("tasks.jsonl"))?;
    let is_of_those = run.tasks.iter().all(|entry| bundled.iter().any(|task| task.id == entry.task.id));
    Ok(is_of_those.then_some(folder))
}
