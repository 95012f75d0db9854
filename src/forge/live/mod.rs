//! New tasks for a live site, in the manner of some examples. `survey` looks at the site, a model writes prompts, and
//! those that are new go into the `task_file`.

mod survey;
mod task_file;

use std::path::PathBuf;

use parking_lot::Mutex;
use serde_json::{Value, json};
use url::Url;

use super::duplicates::is_near_duplicate;
use crate::config::{Config, LlmSection, note_secrets_of_tasks, redact_unmistakable};
use crate::env::{Env, retry_after_crash};
use crate::jobs::{Budget, StopReason};
use crate::llm::{JsonObject, Meter, Model, Prompts, Request, json_in_prose, without_thinking};
use crate::types::{BadInput, Fault, Message, Part, Task, Usage};
use survey::{Survey, survey};
use task_file::{LiveTaskFile, is_on, path_in};

const PROMPT: &str = "forge_live";
/// In one call. Longer lists get duller towards their end.
const BATCH: usize = 10;
const EXAMPLES_SHOWN: usize = 12;
const TAKEN_SHOWN: usize = 60;
/// After so many calls in a row that add nothing, the model has no more ideas.
const MOST_FRUITLESS_CALLS: u32 = 3;

pub struct LiveOrder {
    pub site: Url,
    pub examples: Vec<Task>,
    /// How many tasks for the site the file is to hold.
    pub count: usize,
    pub out: PathBuf,
}

#[derive(Default)]
pub struct LiveSummary {
    pub task_file: PathBuf,
    /// The site's tasks in the file, with those of earlier commands.
    pub count: usize,
    pub duplicates: usize,
    pub usage: Usage,
    /// `Errors` holds a fault of the site or the provider.
    pub stop_reason: Option<StopReason>,
}

struct Writer<'a> {
    config: &'a Config,
    order: &'a LiveOrder,
    model: Model,
    prompts: Prompts,
    spent: Mutex<(Budget, Usage)>,
}

/// Each task is stored as it comes, so the future may be dropped at any time.
pub async fn run(config: &Config, order: &LiveOrder, mut bad: BadInput) -> anyhow::Result<LiveSummary> {
    note_secrets_of_tasks([Task { url: order.site.to_string(), ..Task::default() }].iter());
    let model = bad.gather(Model::new(config, LlmSection::Forge));
    let prompts = bad.gather(Prompts::load(config.agent.prompt_dir.as_deref(), &[PROMPT]));
    let (Some(model), Some(prompts), true) = (model, prompts, bad.is_empty()) else { return Err(bad.into()) };
    let mut summary = LiveSummary { task_file: path_in(&order.out), ..LiveSummary::default() };
    let mut file = LiveTaskFile::open(summary.task_file.clone(), &order.site, &order.examples)?;

    let spent = Mutex::new((Budget::new(&config.pipeline), Usage::default()));
    let writer = Writer { config, order, model, prompts, spent };
    if file.count < order.count {
        summary.stop_reason = match writer.fill(&mut file, &mut summary.duplicates).await {
            Ok(limit) => limit.map(StopReason::Budget),
            Err(Fault::Fatal(error)) => return Err(error),
            Err(fault) => Some(StopReason::Errors(fault.to_string())),
        };
    }
    Ok(LiveSummary { count: file.count, usage: writer.spent.lock().1, ..summary })
}

impl Writer<'_> {
    /// Gives the limit on spending that stopped it, if one did.
    async fn fill(&self, file: &mut LiveTaskFile, duplicates: &mut usize) -> Result<Option<String>, Fault> {
        let env = Env::launch_for_live_sites(self.config).await?;
        let seen = retry_after_crash(|_| survey(&env, self.config, &self.order.site)).await;
        env.close().await;
        let (seen, mut fruitless) = (seen?, 0);
        while file.count < self.order.count && fruitless < MOST_FRUITLESS_CALLS {
            if let Some(limit) = self.spent.lock().0.reached() {
                return Ok(Some(limit));
            }
            fruitless += 1;
            for prompt in self.ask(&seen, file, fruitless).await? {
                let mut known = self.order.examples.iter().map(|task| &task.prompt).chain(&file.prompts);
                if known.any(|other| is_near_duplicate(&prompt, other)) {
                    *duplicates += 1;
                } else if file.count < self.order.count {
                    file.add(prompt)?;
                    fruitless = 0;
                }
            }
        }
        Ok(None)
    }

    async fn ask(&self, seen: &Survey, file: &LiveTaskFile, round: u32) -> Result<Vec<String>, Fault> {
        // Each call gets other examples, and another seed where the model has one.
        let seed_offset = file.count as u32 * MOST_FRUITLESS_CALLS + round;
        let mut examples = Vec::from_iter(&self.order.examples);
        fastrand::Rng::with_seed(seed_offset.into()).shuffle(&mut examples);
        examples.sort_by_key(|task| !is_on(task, &self.order.site));
        let values = json!({
            "count": BATCH.min(self.order.count - file.count),
            "today": jiff::Timestamp::now().strftime("%B %-d, %Y").to_string(),
            "examples": Vec::from_iter(examples.iter().take(EXAMPLES_SHOWN).map(|task| &task.prompt)),
            "taken": file.prompts[file.prompts.len().saturating_sub(TAKEN_SHOWN)..],
            "pages": seen.pages,
        });
        let text = Part::Text(self.prompts.render(PROMPT, values)?);
        let messages =
            [Message::User([text].into_iter().chain(seen.screenshot.clone().map(Part::Image)).collect())];
        let reply =
            self.model.ask(Request { messages: &messages, seed_offset, ..Request::default() }, self).await?;
        Ok(prompts_in(&redact_unmistakable(without_thinking(&reply.message.text))))
    }
}

impl Meter for Writer<'_> {
    fn bill(&self, usage: Usage) -> anyhow::Result<()> {
        let (budget, total) = &mut *self.spent.lock();
        *total += usage;
        budget.spend(usage)
    }
}

/// One that the reply's end cut off is no valid object, and so is left out.
fn prompts_in(reply: &str) -> Vec<String> {
    let is_task = |object: &JsonObject| object.get("task").is_some_and(Value::is_string);
    let objects = json_in_prose(reply, is_task).into_iter().filter_map(|(_, object)| object.ok());
    let prompts =
        objects.filter_map(|it| Some(Vec::from_iter(it["task"].as_str()?.split_whitespace()).join(" ")));
    prompts.filter(|prompt| prompt.contains(char::is_alphabetic)).collect()
}
