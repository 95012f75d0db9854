//! Checks all that can be checked, and starts all that attempts need, before the first model call.

use std::sync::Arc;

use tokio::task::block_in_place;
use tokio_util::task::AbortOnDropHandle;

use super::request::EventListener;
use super::sites::SiteVersions;
use super::spending::SpendingAccount;
use super::{AttemptDriver, EvalRequest, Scope, clock, live, measurement, stored_results};
use crate::agent::{self, Agent, AgentSetup};
use crate::config::{AgentType, Config, note_secrets_of_tasks};
use crate::env::{Env, TaskCommands};
use crate::site::SiteServer;
use crate::store::{self, InvocationDetails, Measurement, RunWriter};
use crate::types::{BadInput, Task};

/// What the attempts of one command share.
pub struct EvalContext {
    pub driver: AttemptDriver,
    pub scope: Scope,
    pub agent: Box<dyn Agent>,
    pub output: Arc<RunWriter>,
    pub spending: SpendingAccount,
    pub listener: Option<EventListener>,
}

pub type BuildAgent = fn(&AgentSetup<'_>) -> Result<Box<dyn Agent>, BadInput>;

/// A command whose checks have passed, and whose browser and sites are up. It has written nothing yet.
pub struct Prepared {
    pub driver: AttemptDriver,
    pub scope: Scope,
    agent: Box<dyn Agent>,
    measurement: Measurement,
}

pub struct Checked {
    agent: Box<dyn Agent>,
    sites: SiteVersions,
    server: Option<SiteServer>,
    commands: Option<TaskCommands>,
    measurement: Measurement,
}

pub async fn start(mut request: EvalRequest) -> anyhow::Result<EvalContext> {
    let mut prepared = prepare(&mut request, agent::build).await?;
    let output = prepared.join_run(&request).await?;
    let Prepared { driver, scope, agent, .. } = prepared;
    let models = agent.models().into_iter().cloned().collect();
    let spending = SpendingAccount::new(Arc::clone(&output), models, &request.config, request.shard);
    Ok(EvalContext { driver, scope, agent, output, spending, listener: request.listener })
}

impl Prepared {
    /// Records the command in its output folder. If that fails, the browser is closed.
    pub async fn join_run(&mut self, request: &EvalRequest) -> anyhow::Result<Arc<RunWriter>> {
        let how = InvocationDetails {
            chromium_version: Some(self.driver.env.browser_version()),
            shard: request.shard.map(|shard| shard.to_string()),
            repeats: request.config.pipeline.repeats,
            is_open_ended: request.config.agent.kind == AgentType::Client,
        };
        let measurement = std::mem::take(&mut self.measurement);
        match block_in_place(|| RunWriter::join(&request.output_dir, measurement, how)) {
            Ok(output) => {
                self.driver.start_time = output.start_time;
                Ok(Arc::new(output))
            }
            Err(error) => {
                self.driver.env.close().await;
                Err(error)
            }
        }
    }
}

/// Gives the command's attempts, and all that they need but the output folder.
pub async fn prepare(request: &mut EvalRequest, build: BuildAgent) -> anyhow::Result<Prepared> {
    // The browser takes longest, so all else happens while it starts.
    let config = request.config.clone();
    let has_live_tasks = request.tasks.iter().any(|task| task.live_url().is_some());
    let launching = AbortOnDropHandle::new(tokio::spawn(async move {
        if has_live_tasks { Env::launch_for_live_sites(&config).await } else { Env::launch(&config).await }
    }));

    let scope = settle(request);
    match (check(request, &scope.tasks, build).await, launching.await?) {
        (Ok(Checked { agent, sites, server, commands, measurement }), Ok(env)) => {
            let (config, start_time) = (request.config.clone(), measurement.record.start_time);
            let env = env.with_server(server).with_commands(commands).with_config(&config);
            Ok(Prepared {
                driver: AttemptDriver { config, env, sites, start_time },
                scope,
                agent,
                measurement,
            })
        }
        (Ok(_), Err(no_browser)) => Err(no_browser),
        (Err(mut bad), Err(no_browser)) => {
            bad.push(no_browser.to_string());
            Err(bad.into())
        }
        (Err(bad), Ok(env)) => {
            env.close().await;
            Err(bad.into())
        }
    }
}

/// Fits the request to its shard and to the run that it resumes.
pub fn settle(request: &mut EvalRequest) -> Scope {
    note_secrets_of_tasks(request.tasks.iter());
    block_in_place(|| live::move_booking_dates(request));
    let scope = block_in_place(|| Scope::narrow(request));
    let scope = request.problems.gather(scope).unwrap_or_default();
    if let Some(shard) = request.shard {
        divide_rates(&mut request.config, shard.count());
    }
    let recorded = store::settings_of_first_release(&request.output_dir);
    request
        .config
        .use_paper_sampling(|key| recorded.as_ref().is_some_and(|settings| settings["llm"][key].is_null()));
    if recorded.is_some() {
        request.config.ignore_row_settings();
    }
    if store::is_undated(&request.output_dir) {
        request.config.ignore_dates();
    }
    for key in request.config.overridden_row_settings(&scope.tasks) {
        tracing::warn!(
            "{key} overrides what the tasks' rows give, so scores may not compare with published ones"
        );
    }
    scope
}

/// Names every problem of the request, of which `tasks` are this shard's. It writes nothing.
pub async fn check(request: &EvalRequest, tasks: &[Task], build: BuildAgent) -> Result<Checked, BadInput> {
    let mut bad = request.problems.clone();
    let (sites, server) = SiteVersions::start(request, tasks, &mut bad).await;
    bad.gather(live::check(request, tasks));
    bad.gather(clock::check(&request.config, &request.tasks));
    let permit = |file| TaskCommands::permit(tasks, file, request.trusts_task_code);
    let commands = request.task_file.as_deref().and_then(|file| bad.gather(permit(file))).flatten();
    let Some(agent) =
        bad.gather(build(&AgentSetup::new(&request.config, request.task_file.as_deref(), tasks)))
    else {
        return Err(bad);
    };
    let measurement = measurement::of(request, &*agent);
    let stored = || {
        measurement
            .check(&request.output_dir)
            .and_then(|()| stored_results::check(request, &*agent, &sites, commands.as_ref()))
    };
    bad.gather(block_in_place(stored));
    bad.into_result().map(|()| Checked { agent, sites, server, commands, measurement })
}

fn divide_rates(config: &mut Config, shards: u32) {
    let models =
        [&mut config.llm, &mut config.text_llm, &mut config.secondary_llm, &mut config.secondary_text_llm];
    for rate in models.into_iter().flatten().filter_map(|llm| llm.requests_per_minute.as_mut()) {
        *rate /= f64::from(shards);
    }
}
