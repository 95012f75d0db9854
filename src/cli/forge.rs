//! `webforge forge`: generates new tasks and their sites.

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use super::flags::{ConfigFlags, key_and_value, web_address};
use super::logging::presentable;
use super::{Exit, print};
use crate::dataset;
use crate::forge::live::{self, LiveOrder, LiveSummary};
use crate::forge::{self, DataFiles, ForgeSummary, Order};
use crate::jobs::{Signals, StopReason, spent};
use crate::types::{BadInput, Dimension, counted};

const LIVE_OUT: &str = "live-tasks";
const INTERRUPTED: &str = "Interrupted. Run the same command again to resume.";

/// Generate new tasks and their sites, with forge_llm (else llm). The same command again resumes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  webforge forge --domain \"Consumer Transaction\" --level 2 --count 10 --out fresh
  webforge forge --domain \"hospital pharmacy\" --level 3 --dimension risk_factor=3 --data catalogue --out fresh
  webforge forge --domain \"Info Retrieval\" --level 1 --seeded --out endless
  webforge forge --live https://www.allrecipes.com --like WebVoyager_data.jsonl --count 20 --out more")]
pub struct ForgeArgs {
    /// One of WebForge's seven, by name or as domain_1 to domain_7; or any other, in your own words
    #[arg(long, required_unless_present = "live")]
    domain: Option<String>,
    /// From 1, the easiest, to 3
    #[arg(long, value_parser = clap::value_parser!(u8).range(1..=3), required_unless_present = "live")]
    level: Option<u8>,
    /// Build no site, but write tasks for this live one, in the format of --like
    #[arg(long, value_name = "URL", requires = "like")]
    #[arg(conflicts_with_all = ["domain", "level", "pinned", "data", "seeded", "workers"])]
    live: Option<String>,
    /// How many tasks must be accepted. Without --live, at most three times as many are tried
    #[arg(long, value_name = "N", default_value = "1")]
    count: NonZeroUsize,
    /// The data set's folder. Tasks of other domains and levels can be added to it later [with --live: live-tasks]
    #[arg(long, value_name = "DIR", required_unless_present = "live")]
    out: Option<PathBuf>,
    /// Pin a dimension, as in jump_depth=3; repeatable
    #[arg(long = "dimension", value_name = "NAME=LEVEL", value_parser = pin)]
    pinned: Vec<(Dimension, u8)>,
    /// Example tasks, to vary without repeating them
    #[arg(long, value_name = "FILE")]
    like: Option<PathBuf>,
    /// Files that the sites take their data from. The model reads them
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Make each site give another instance of its task for each seed
    #[arg(long)]
    seeded: bool,
    /// How many tasks are worked on at once, in place of pipeline.max_workers
    #[arg(long, value_name = "N")]
    workers: Option<NonZeroU32>,
    #[command(flatten)]
    config: ConfigFlags,
}

fn pin(text: &str) -> Result<(Dimension, u8), String> {
    let (name, rating) = key_and_value(text)?;
    let dimension = Dimension::named(&name)
        .ok_or_else(|| format!("the dimensions are {}", Dimension::ALL.map(Dimension::key).join(", ")))?;
    let rating =
        rating.parse().ok().filter(|rating| (1..=3).contains(rating)).ok_or("the level is 1, 2 or 3")?;
    Ok((dimension, rating))
}

pub async fn run(args: ForgeArgs) -> anyhow::Result<Exit> {
    let signals = Signals::listen()?;
    let mut bad = BadInput::default();
    let workers = args.workers.map(|workers| format!("pipeline.max_workers={workers}"));
    let config = bad.gather(args.config.load(workers));
    let examples =
        args.like.as_deref().and_then(|file| bad.gather(dataset::read_tasks(file))).unwrap_or_default();
    let out = args.out.unwrap_or_else(|| LIVE_OUT.into());
    if let Some(address) = &args.live {
        // Not checked by clap, whose error would quote a password.
        let site =
            bad.gather(web_address(address).map_err(|remedy| BadInput::new(format!("--live: {remedy}"))));
        let (Some(config), Some(site)) = (config, site) else { return Err(bad.into()) };
        let order = LiveOrder { site, examples, count: args.count.get(), out };
        return tokio::select! {
            summary = Box::pin(live::run(&config, &order, bad)) => conclude_live(summary?, order.count),
            signal = signals.wait() => print::line(INTERRUPTED).map(|()| signal.into()),
        };
    }
    let order = Order {
        domain: args.domain.unwrap_or_default(),
        level: args.level.unwrap_or_default(),
        pinned: args.pinned.into_iter().collect(),
        examples: examples.into_iter().map(|task| task.prompt).collect(),
        data: args.data.as_deref().and_then(|dir| bad.gather(DataFiles::list(dir))).unwrap_or_default(),
        seeded: args.seeded,
    };
    let Some(config) = config else { return Err(bad.into()) };
    conclude(forge::run(config, order, args.count.get(), &out, bad, &signals).await?, &out)
}

fn conclude(summary: ForgeSummary, out: &Path) -> anyhow::Result<Exit> {
    let printed = print::line(presentable(&summary.to_string()));
    let inside = |name: &str| print::quoted_path(&out.join(name));
    let (is_complete, is_exhausted) = (summary.is_complete(), summary.is_exhausted());
    let (exit, advice) = match summary.stop_reason {
        Some(StopReason::Fatal(fault)) => return Err(fault),
        Some(StopReason::Signal(signal)) => (signal.into(), INTERRUPTED.into()),
        _ if is_complete => {
            let (tasks, sites) = (inside("tasks.jsonl"), inside("websites"));
            (Exit::Done, format!("Next: webforge eval --task-file {tasks} --website-dir {sites}"))
        }
        Some(StopReason::Budget(_)) => {
            (Exit::Incomplete, "Raise the limit, and run the same command again to resume.".into())
        }
        _ if is_exhausted => (
            Exit::Incomplete,
            format!(
                "No more candidates are tried. The reasons are in {}. A higher --count tries more, and a stronger \
                 forge_llm may do better.",
                inside("rejected")
            ),
        ),
        _ => (Exit::Incomplete, "Run the same command again to resume.".into()),
    };
    printed.and_then(|()| print::line(advice)).map(|()| exit)
}

fn conclude_live(summary: LiveSummary, wanted: usize) -> anyhow::Result<Exit> {
    let (file, tasks) = (print::quoted_path(&summary.task_file), counted(summary.count, "task"));
    let duplicates = counted(summary.duplicates, "near duplicate");
    print::line(format_args!(
        "{tasks} for this site in {file}. Left out {duplicates}; {}.",
        spent(summary.usage)
    ))?;
    let advice = match summary.stop_reason {
        _ if summary.count >= wanted => {
            format!("No agent has tried them, so read them first. Next: webforge eval --task-file {file}")
        }
        Some(StopReason::Budget(limit)) => format!("Stopped: {limit}. Run the same command again to resume."),
        Some(StopReason::Errors(fault)) => format!("Stopped: {fault}. Run the same command again to resume."),
        _ => {
            "The model's last replies held no new task. Run the same command again, or try another forge_llm."
                .into()
        }
    };
    print::line(presentable(&advice))?;
    Ok(if summary.count >= wanted { Exit::Done } else { Exit::Incomplete })
}
