//! Generates new tasks and their sites. `docs/forge.md` is the manual.
//!
//! An [`Order`] says what is wanted. `schedule` starts candidates until enough are accepted, and each goes down
//! the `pipeline`: `plan` gives a `blueprint`; the `builder` works on a `draft` of the site through its `tools`;
//! `assemble` adds the shared scripts and the noise; `inspect` and `review` decide. Every step that costs money
//! is kept by `memo`, so a candidate that was interrupted simply goes down the pipeline again. `folder` is the
//! data set on disk. `live` writes tasks for a site that exists, and builds none.

mod assemble;
mod blueprint;
mod builder;
mod candidate;
mod data;
mod draft;
mod duplicates;
mod folder;
mod inspect;
pub mod live;
mod memo;
mod noise;
mod order;
mod pipeline;
mod plan;
mod review;
mod schedule;
mod summary;
mod tools;

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

pub use data::DataFiles;
pub use order::Order;
pub use summary::ForgeSummary;

use crate::config::{Config, LlmSection, NetworkMode};
use crate::env::Env;
use crate::jobs::{Budget, Signals};
use crate::llm::{Model, Prompts};
use crate::types::BadInput;
use folder::DatasetFolder;
use plan::TakenTasks;

const PROMPTS: [&str; 7] =
    ["forge_rules", "forge_draft", "forge_plan", "forge_mend", "forge_build", "forge_repair", "forge_review"];

/// What the candidates of one command share.
struct Forge {
    config: Config,
    order: Order,
    model: Model,
    prompts: Prompts,
    env: Env,
    folder: DatasetFolder,
    budget: Mutex<Budget>,
    taken: TakenTasks,
}

/// Works until `out` holds `count` accepted tasks of this order. `bad` is what the caller found wrong already.
pub async fn run(
    mut config: Config,
    order: Order,
    count: usize,
    out: &Path,
    mut bad: BadInput,
    signals: &Signals,
) -> anyhow::Result<ForgeSummary> {
    bad.gather(order.check());
    bad.gather(DatasetFolder::check(out));
    let model = bad.gather(Model::new(&config, LlmSection::Forge));
    let prompts = bad.gather(Prompts::load(config.agent.prompt_dir.as_deref(), &PROMPTS));
    let (Some(model), Some(prompts), true) = (model, prompts, bad.is_empty()) else { return Err(bad.into()) };

    // A site must be self-contained, and what a model wrote has no business with other hosts.
    config.browser.network = Some(NetworkMode::Offline);
    let env = Env::launch(&config).await?;
    let folder = DatasetFolder::open(out)?;
    let records = folder.records()?;
    let mut budget = Budget::new(&config.pipeline);
    for record in &records {
        // That no cost is known is an error only once a reply of this command shows it.
        let _ = budget.spend(record.spent);
    }
    let taken = TakenTasks::new(&records);
    let forge =
        Arc::new(Forge { config, order, model, prompts, env, folder, budget: Mutex::new(budget), taken });
    let summary = schedule::run(&forge, records, count, signals).await;
    forge.env.close().await;
    summary
}
