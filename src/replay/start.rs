//! Checks a request, and starts all that its attempts need.

use std::collections::HashMap;
use std::path::Path;

use super::ReplayRequest;
use super::screenshots::ScreenshotComparer;
use super::sites::ReplaySites;
use crate::config::{self, Clock, Config, note_secrets_of_tasks};
use crate::dataset;
use crate::env::{Env, TaskCommands};
use crate::store::Run;
use crate::types::{BadInput, Task, TaskId, shell_word, some_of};

/// What the attempts of one replay share.
pub struct ReplayContext {
    pub run: Run,
    /// The rows to replay by. A task of the run is absent if `--task-file` lacks it.
    pub rows: HashMap<TaskId, Task>,
    pub config: Config,
    pub env: Env,
    pub commands: Option<TaskCommands>,
    pub has_task_file: bool,
    pub sites: ReplaySites,
    /// `None` where none are compared.
    pub screenshots: Option<ScreenshotComparer>,
}

pub async fn start(request: ReplayRequest) -> anyhow::Result<ReplayContext> {
    let ReplayRequest { run, task_file, .. } = &request;
    let config = settings(run, &request.config)?;
    let rows = rows(run, task_file.as_deref())?;
    let playable = Vec::from_iter(playable(run, &rows, &config).cloned());
    warn_of_missing_sign_ins(&playable, &config);

    let mut bad = BadInput::default();
    let sites = bad.gather(ReplaySites::find(request.website_dir.as_deref(), &playable));
    // The run does not say where its task file lay, so without one the commands run in the current folder.
    let unnamed_file = if request.trusts_task_code { Path::new(".") } else { &run.root };
    let source = task_file.as_deref().unwrap_or(unnamed_file);
    let commands = bad.gather(TaskCommands::permit(&playable, source, request.trusts_task_code));
    let comparer = bad.gather(ScreenshotComparer::new(request.screenshot_dir.clone(), &run.root));
    let (Some(sites), Some(commands), Some(comparer)) = (sites, commands, comparer) else {
        return Err(bad.into());
    };
    let screenshots =
        (config.browser.clock == Clock::Virtual && !request.skips_screenshots).then_some(comparer);
    let env = Env::launch(&config).await?.with_commands(commands.clone());
    let has_task_file = task_file.is_some();
    Ok(ReplayContext { run: request.run, rows, config, env, commands, has_task_file, sites, screenshots })
}

fn settings(run: &Run, own: &Config) -> Result<Config, BadInput> {
    let Some(record) = &run.record else { return Ok(own.clone()) };
    let (mut config, withheld) = config::with_recorded_settings(own, &record.settings_in_effect())?;
    for assignment in withheld {
        tracing::warn!(
            "the run had a setting that a replay does not take from it, so pages may differ. If you trust it, \
             add --set {}",
            shell_word(&assignment)
        );
    }
    if !record.tells_date {
        config.ignore_dates();
    }
    Ok(config)
}

fn rows(run: &Run, task_file: Option<&Path>) -> Result<HashMap<TaskId, Task>, BadInput> {
    let recorded = run.tasks.iter().map(|entry| &entry.task);
    let rows = task_file.map_or_else(|| Ok(recorded.clone().cloned().collect()), dataset::read_tasks)?;
    note_secrets_of_tasks(rows.iter());
    let mut rows: HashMap<_, _> = rows.into_iter().map(|row| (row.id.clone(), row)).collect();
    for task in recorded {
        // A truth that was attached after the run is in no task file.
        if let Some(row) = rows.get_mut(&task.id).filter(|row| row.ground_truth.is_none()) {
            (row.ground_truth, row.truth_is_example) = (task.ground_truth.clone(), task.truth_is_example);
        }
    }
    Ok(rows)
}

/// The rows whose sites and commands may be needed.
fn playable<'a>(
    run: &'a Run,
    rows: &'a HashMap<TaskId, Task>,
    config: &Config,
) -> impl Iterator<Item = &'a Task> {
    let has_actions = run.record.is_some() && !config.agent.drives_own_browser();
    let ours =
        run.tasks.iter().filter(move |it| has_actions && it.attempts.iter().any(|it| it.release().is_some()));
    ours.filter_map(|entry| rows.get(&entry.task.id)).filter(|row| row.live_url().is_none())
}

fn warn_of_missing_sign_ins(rows: &[Task], config: &Config) {
    let is_missing =
        |row: &&Task| row.field("storage_state").is_some() && config.storage_state_for(row).is_none();
    let ids = Vec::from_iter(rows.iter().filter(is_missing).map(|row| row.id.clone()));
    if !ids.is_empty() {
        tracing::warn!("a run keeps no sign-in. To replay {} signed in, give --task-file", some_of(&ids));
    }
}
