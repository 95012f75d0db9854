//! `webforge eval`: runs an agent on tasks.

use std::io::{self, ErrorKind};
use std::num::NonZeroU32;
use std::path::Path;

use super::flags::{ConfigFlags, OUTPUT_DIR, RunPaths, SelectionFlags};
use super::logging::presentable;
use super::{Exit, print};
use crate::config::AgentType;
use crate::dataset::{self, Selection};
use crate::eval::{self, EvalRequest, EvalSummary, Scope, Shard};
use crate::jobs::{Signals, StopReason};
use crate::site;
use crate::types::{BadInput, RerunReason, Task, printable};

/// Run an agent on tasks. The same command again resumes the run
#[derive(clap::Args)]
#[command(after_help = "Examples:
  webforge eval --task-file tasks.jsonl --website-dir websites
  webforge eval --task-file tasks.jsonl --website-dir websites --sample 20 --workers 8
  webforge eval --task-file tasks.jsonl --list")]
pub struct EvalArgs {
    #[command(flatten)]
    paths: RunPaths,
    /// Of the site server [default: 8000, or else a free one]
    #[arg(long)]
    port: Option<u16>,
    /// The agent, in place of agent.type
    #[arg(long, value_enum, ignore_case = true)]
    agent: Option<AgentType>,
    /// How many attempts run at once, in place of pipeline.max_workers
    #[arg(long, value_name = "N")]
    workers: Option<NonZeroU32>,
    /// How many attempts each task gets, in place of pipeline.repeats
    #[arg(long, value_name = "K")]
    repeats: Option<NonZeroU32>,
    /// Run only these completed attempts, again. The earlier results are kept, and reports disclose the reruns
    #[arg(long, value_enum, value_name = "WHICH", conflicts_with = "repeats")]
    rerun: Option<RerunReason>,
    /// Run only part I of N, counted from 0. All parts can share one output folder
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run the servers and checks that the task file names. They are programs with your rights
    #[arg(long)]
    trust_task_code: bool,
    /// Print the selected ids, and run nothing
    #[arg(long)]
    list: bool,
    /// Make every check that comes before the first model call, then stop. Nothing is written
    #[arg(long, conflicts_with = "list")]
    dry_run: bool,
    /// Leave the browser out of --dry-run, as on a login node that has none
    #[arg(long, requires = "dry_run")]
    no_browser: bool,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    config: ConfigFlags,
}

pub async fn run(args: EvalArgs) -> anyhow::Result<Exit> {
    if args.list {
        return list(&args);
    }
    let signals = Signals::listen()?;
    let mut problems = BadInput::default();
    let config = problems.gather(args.config.load(args.shorthands()));
    let (tasks, all_tasks) = select(&args.paths.task_file, &args.selection.selection(), &mut problems);
    let Some(config) = config else {
        problems.gather(site::check(args.paths.website_dir.as_deref(), &tasks));
        return Err(problems.into());
    };
    if args.dry_run {
        // On a cluster, the judge is queued along with the run.
        problems.gather(super::judge::configured_judge(&config));
    }
    let request = EvalRequest {
        config,
        tasks,
        all_tasks,
        task_file: Some(args.paths.task_file.clone()),
        trusts_task_code: args.trust_task_code,
        website_dir: args.paths.website_dir.clone(),
        output_dir: args.paths.output_dir.clone(),
        port: args.port,
        shard: args.shard,
        rerun: args.rerun,
        listener: None,
        problems,
    };
    if args.dry_run {
        return tokio::select! {
            checked = eval::dry_run(request, !args.no_browser) => print::line(checked?).map(|()| Exit::Done),
            signal = signals.wait() => Ok(signal.into()),
        };
    }
    let summary = eval::run(request, &signals).await?;
    if args.rerun.is_some() && summary.is_empty() && summary.stop_reason.is_none() {
        print::line("No attempt is left to rerun.")?;
    }
    let exit = conclude(summary)?;
    if exit == Exit::Done {
        let when = if args.shard.is_some() { "Next, once every shard is done" } else { "Next" };
        print::line(format!("{when}: {}", judge_command(&args.config, &args.paths.output_dir)))?;
    }
    Ok(exit)
}

/// Prints the summary and, unless the run is complete, how to resume.
pub fn conclude(summary: EvalSummary) -> anyhow::Result<Exit> {
    let printed = if summary.is_empty() { Ok(()) } else { print::line(presentable(&summary.to_string())) };
    let is_complete = summary.is_complete();
    let (exit, advice) = match summary.stop_reason {
        Some(StopReason::Fatal(fault)) => return Err(with_remedy(fault)),
        Some(StopReason::Signal(signal)) => {
            (signal.into(), "Interrupted. Run the same command again to resume.")
        }
        Some(StopReason::Coordinates(_)) => (
            Exit::Incomplete,
            "If a setting is wrong, correct it and give another --output-dir, since these results are spoilt. \
             If not, run the same command again to resume.",
        ),
        _ if is_complete => return printed.map(|()| Exit::Done),
        Some(StopReason::Budget(_)) => {
            (Exit::Incomplete, "Raise the limit, and run the same command again to resume.")
        }
        Some(StopReason::Errors(_)) => {
            (Exit::Incomplete, "Once that is fixed, run the same command again to resume.")
        }
        Some(StopReason::Idle(_)) => (
            Exit::Incomplete,
            "If so, fix that and give another --output-dir, since these results are scored as wrong. \
             If not, run the same command again to resume.",
        ),
        None => (Exit::Incomplete, "Errors are not scored. Run the same command again to retry them."),
    };
    printed.and_then(|()| print::line(advice)).map(|()| exit)
}

/// The system's words for a full disk do not say that nothing is lost.
pub fn with_remedy(fault: anyhow::Error) -> anyhow::Error {
    match fault.downcast_ref::<io::Error>().map(io::Error::kind) {
        Some(ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge) => anyhow::anyhow!(
            "{fault:#}\nFinished attempts are kept. Make room, and run the same command again to resume."
        ),
        _ => fault,
    }
}

fn list(args: &EvalArgs) -> anyhow::Result<Exit> {
    let mut problems = BadInput::default();
    let (tasks, _) = select(&args.paths.task_file, &args.selection.selection(), &mut problems);
    problems.into_result()?;
    // Only a rerun depends on the settings: on the time limit.
    let config = args.rerun.map(|_| args.config.load([])).transpose()?.unwrap_or_default();
    let (output_dir, shard, rerun) = (args.paths.output_dir.clone(), args.shard, args.rerun);
    let mut request = EvalRequest { config, tasks, output_dir, shard, rerun, ..EvalRequest::default() };
    let tasks = Scope::narrow(&mut request)?.tasks;
    if !tasks.is_empty() {
        print::line(tasks.iter().map(|task| printable(task.id.as_str())).collect::<Vec<_>>().join("\n"))?;
    }
    Ok(Exit::Done)
}

/// The selected tasks, and all of the file's. Where there are problems, those that can still be checked for more.
pub fn select(task_file: &Path, selection: &Selection, problems: &mut BadInput) -> (Vec<Task>, Vec<Task>) {
    let (all, bad_rows) = dataset::read_sound_tasks(task_file);
    problems.problems.extend(bad_rows.problems);
    if all.is_empty() {
        return Default::default();
    }
    let is_named = |task: &&Task| selection.ids.iter().any(|id| id == task.id.as_str());
    let named = || all.iter().filter(is_named).cloned().collect();
    (problems.gather(selection.apply(all.clone())).unwrap_or_else(named), all)
}

impl EvalArgs {
    fn shorthands(&self) -> impl Iterator<Item = String> {
        let shorthands = [
            self.agent.map(|agent| format!("agent.type={}", serde_json::json!(agent))),
            self.workers.map(|workers| format!("pipeline.max_workers={workers}")),
            self.repeats.map(|repeats| format!("pipeline.repeats={repeats}")),
        ];
        shorthands.into_iter().flatten()
    }
}

pub fn judge_command(config: &ConfigFlags, output_dir: &Path) -> String {
    let output_dir = Some(output_dir).filter(|dir| *dir != Path::new(OUTPUT_DIR));
    let flags = [("--config", config.config.as_deref()), ("--output-dir", output_dir)];
    let given =
        flags.into_iter().filter_map(|(flag, path)| Some(format!(" {flag} {}", print::quoted_path(path?))));
    format!("webforge judge{}", given.collect::<String>())
}
