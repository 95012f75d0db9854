//! `webforge fetch BENCHMARK`.

use std::path::Path;

use anyhow::{Context, anyhow};

use super::{FetchArgs, eval_command};
use crate::cli::logging::say;
use crate::cli::print;
use crate::config::{NetworkMode, temporary_folder, unusable_temporary_folder};
use crate::dataset::import::webarena_infinity::Apps;
use crate::dataset::import::{ImportedSet, TASK_FILE, WEBSITE_DIR, miniwob, webarena_infinity};
use crate::dataset::read_tasks;
use crate::env::{Env, EpisodeOptions, TaskCommands, retry_after_crash};
use crate::types::{Ending, TaskId, counted, printable};

pub async fn miniwob(args: &FetchArgs) -> anyhow::Result<()> {
    let set = match &args.from {
        Some(source) => miniwob::import(source)?,
        None => {
            check_temporary_folder()?;
            miniwob::import(miniwob::download_wheel().await?.path())?
        }
    };
    // BrowserGym's agents can drag, hover and click a point, and many of the tasks need that.
    write(args, &set, Some(&args.out.join(WEBSITE_DIR)), "--set agent.extra_actions=true")
}

pub async fn webarena_infinity(args: &FetchArgs) -> anyhow::Result<()> {
    check_temporary_folder()?;
    webarena_infinity::check_python().await?;
    let mut apps = match &args.from {
        Some(source) => webarena_infinity::import(source)?,
        None => {
            say("Downloading WebArena-Infinity from GitHub");
            webarena_infinity::import(webarena_infinity::download_archive().await?.path())?
        }
    };
    if !args.keep_free_points {
        let free = free_points(args, &apps).await?;
        apps.set.rows.retain(|row| !free.iter().any(|id| row["id"] == id.as_str()));
        if !free.is_empty() {
            let ids: String = free.iter().map(|id| format!("\n  {}", printable(id.as_str()))).collect();
            let tasks = counted(free.len(), "task");
            print::line(format!("Left out {tasks} whose verifier passes when nothing is done:{ids}\n"))?;
        }
    }
    write(args, &apps.set, None, "--trust-task-code")
}

/// Downloads go there, and their host would get the blame.
fn check_temporary_folder() -> anyhow::Result<()> {
    tempfile::tempfile_in(temporary_folder())
        .map(drop)
        .map_err(|cause| anyhow!(unusable_temporary_folder(cause)))
}

/// An app's first state is made by its page, so each is opened once.
async fn free_points(args: &FetchArgs, apps: &Apps) -> anyhow::Result<Vec<TaskId>> {
    let mut config = args.config.load([])?;
    config.browser.network = Some(NetworkMode::Offline);
    // One check runs hundreds of verifiers.
    config.pipeline.task_code_timeout_seconds *= 10.0;
    let staged = tempfile::tempdir()?;
    apps.set.write(staged.path())?;
    let surveys = apps.surveys(staged.path())?;
    say(&format!("Running the verifiers of {} on their first state", counted(surveys.len(), "app")));
    let commands = TaskCommands::permit(&surveys, &staged.path().join(TASK_FILE), true)?;
    let env = Env::launch(&config).await?.with_commands(commands);
    for survey in &surveys {
        let do_nothing = |_| async {
            env.reset(survey, EpisodeOptions::default()).await?.finish(Ok(Ending::answered("", false))).await
        };
        retry_after_crash(do_nothing).await.with_context(|| format!("the app {} does not run", survey.id))?;
    }
    env.close().await;
    apps.passed(staged.path())
}

fn write(args: &FetchArgs, set: &ImportedSet, website_dir: Option<&Path>, flags: &str) -> anyhow::Result<()> {
    set.write(&args.out)?;
    let (task_file, selection) = (args.out.join(TASK_FILE), args.selection.selection());
    selection.apply(read_tasks(&task_file)?)?;
    let (tasks, next) = (counted(set.rows.len(), "task"), eval_command(&task_file, website_dir, &selection));
    print::line(format!("{} holds {tasks}.\n\nNext:\n  {next} {flags}", task_file.display()))
}
