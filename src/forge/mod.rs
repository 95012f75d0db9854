//! Generates new tasks and their sites. `docs/forge.md` is the manual.
//!
//! An [`Order`] says what is wanted. `schedule` starts candidates until enough are accepted, and each goes down
//! the `pipeline`: `plan` gives a `blueprint`; the `builder` works on a `draft` of the site through its `tools`;
//! `assemble` adds the shared scripts and the noise, and `seeded` the code for each seed's instance. Then `inspect`
//! and `wrong_input` decide without a model, and `review` and `blind_play` with the models of the other `roles`.
//! Every step that costs money is kept by `memo`, so a candidate that was interrupted simply goes down the pipeline
//! again. `folder` is the data set on disk. `live` writes tasks for a site that exists, and builds none.

mod assemble;
mod blind_play;
mod blueprint;
mod builder;
mod candidate;
mod data;
mod draft;
mod duplicates;
mod exhibits;
mod folder;
mod ingredients;
mod inspect;
mod last_check;
pub mod live;
mod memo;
mod noise;
mod order;
mod pipeline;
mod plan;
mod player;
mod review;
mod reviewer;
mod roles;
mod schedule;
mod seeded;
mod summary;
mod tools;
mod tour;
mod wrong_input;

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

pub use data::DataFiles;
pub use order::Order;
pub use summary::ForgeSummary;

use crate::agent::{self, Agent};
use crate::config::{Config, NetworkMode};
use crate::env::Env;
use crate::jobs::{Budget, Signals};
use crate::llm::Prompts;
use crate::types::BadInput;
use folder::DatasetFolder;
use plan::TakenTasks;
use roles::{ForgeModels, ForgeRole};

const PROMPTS: [&str; 8] = [
    "forge_rules",
    "forge_draft",
    "forge_plan",
    "forge_mend",
    "forge_build",
    "forge_repair",
    "forge_review",
    "forge_dispute",
];

/// What the candidates of one command share.
struct Forge {
    config: Config,
    order: Order,
    models: ForgeModels,
    player: Box<dyn Agent>,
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
    let models = bad.gather(ForgeModels::new(&config));
    let player =
        models.as_ref().map(|models| agent::build_ordinary(&config, models.of(ForgeRole::Player).clone()));
    let player = player.and_then(|player| bad.gather(player));
    let prompts = bad.gather(Prompts::load(config.agent.prompt_dir.as_deref(), &PROMPTS));
    let (Some(models), Some(player), Some(prompts), true) = (models, player, prompts, bad.is_empty()) else {
        return Err(bad.into());
    };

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
    let forge = Arc::new(Forge {
        config,
        order,
        models,
        player,
        prompts,
        env,
        folder,
        budget: Mutex::new(budget),
        taken,
    });
    let summary = schedule::run(&forge, records, count, signals).await;
    forge.env.close().await;
    summary
}
