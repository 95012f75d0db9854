//! The Plan stage: a wild sketch, a sober blueprint, and fixes until the blueprint keeps the rules.

use std::collections::BTreeMap;

use parking_lot::{Mutex, MutexGuard};
use serde_json::json;

use super::blueprint::Blueprint;
use super::candidate::{Candidate, CandidateError};
use super::duplicates::is_near_duplicate;
use super::folder::CandidateRecord;
use super::ingredients::Ingredients;
use super::roles::ForgeRole;
use super::{Forge, Order};
use crate::llm::Request;
use crate::types::{BadInput, Message, TaskId};

const SKETCH_TEMPERATURE: f64 = 2.0;
const BLUEPRINT_TEMPERATURE: f64 = 1.0;
const FIX_ROUNDS: u32 = 2;
/// At its highest temperature, a model may ramble on.
const LONGEST_SKETCH: usize = 4000;
const EXAMPLES_SHOWN: usize = 5;
const TAKEN_SHOWN: usize = 30;
const DATA_SHOWN: usize = 12_000;

/// The prompt of every candidate in the folder that got as far as a blueprint.
pub struct TakenTasks(Mutex<BTreeMap<TaskId, String>>);

impl TakenTasks {
    pub fn new(records: &[CandidateRecord]) -> Self {
        let planned = records.iter().filter_map(|record| Some((record.id.clone(), record.prompt.clone()?)));
        Self(Mutex::new(planned.collect()))
    }

    fn prompts(&self) -> MutexGuard<'_, BTreeMap<TaskId, String>> {
        self.0.lock()
    }

    /// Takes `prompt` for a candidate, unless another candidate or an example has one too like it.
    pub fn claim(&self, id: &TaskId, prompt: &str, order: &Order) -> Result<(), String> {
        let mut prompts = self.prompts();
        let others = prompts.iter().filter(|(owner, _)| *owner != id).map(|(_, other)| other);
        if let Some(twin) = others.chain(&order.examples).find(|other| is_near_duplicate(prompt, other)) {
            return Err(format!("the task is too like one that exists, so make another: {twin}"));
        }
        prompts.insert(id.clone(), prompt.into());
        Ok(())
    }
}

pub async fn plan(candidate: &Candidate) -> Result<Blueprint, CandidateError> {
    let Forge { prompts, order, taken, folder, .. } = &*candidate.forge;
    let turn = folder.salt(&order.key()) + candidate.record.lock().number as usize;
    let ingredients = Ingredients::draw(turn, order.level);
    let rules = Message::System(rules(candidate, &ingredients)?);
    let spark = ingredients.spark;
    let messages = [rules.clone(), Message::user(prompts.render("forge_draft", json!({ "spark": spark }))?)];
    let request =
        Request { messages: &messages, temperature: Some(SKETCH_TEMPERATURE), ..Request::default() };
    let sketch: String = candidate
        .ask(ForgeRole::Builder, "sketch", request)
        .await?
        .text
        .chars()
        .take(LONGEST_SKETCH)
        .collect();

    let mut messages = vec![
        rules,
        Message::user(prompts.render("forge_plan", json!({ "draft": sketch, "seeded": order.seeded }))?),
    ];
    let mut problems = Vec::new();
    for round in 0..=FIX_ROUNDS {
        let request =
            Request { messages: &messages, temperature: Some(BLUEPRINT_TEMPERATURE), ..Request::default() };
        let said = candidate.ask(ForgeRole::Builder, &format!("plan-{round}"), request).await?;
        problems = match Blueprint::read(&said.text, order) {
            Ok(blueprint) => match taken.claim(&candidate.id, &blueprint.task, order) {
                Ok(()) => {
                    candidate.update(|record| record.prompt = Some(blueprint.task.clone()))?;
                    return Ok(blueprint);
                }
                Err(twin) => vec![twin],
            },
            Err(problems) => problems,
        };
        if said.truncated {
            problems.push("the reply was cut off by max_tokens".into());
        }
        messages.push(Message::Assistant(said.into()));
        messages.push(Message::user(prompts.render("forge_mend", json!({ "problems": problems }))?));
    }
    Err(CandidateError::Rejected(format!("no usable blueprint: {}", problems.join("; "))))
}

fn rules(candidate: &Candidate, ingredients: &Ingredients) -> Result<String, BadInput> {
    let Forge { prompts, order, taken, .. } = &*candidate.forge;
    let mut dice = fastrand::Rng::with_seed(candidate.record.lock().number.into());
    let examples = dice.choose_multiple(&order.examples, EXAMPLES_SHOWN);
    let taken = dice.choose_multiple(taken.prompts().values().cloned(), TAKEN_SHOWN);
    let names = order.data.names();
    let start = |name| order.data.excerpt(name, 0, DATA_SHOWN / names.len()).unwrap_or_default();
    let data: Vec<_> = names.iter().map(|name| json!({ "name": name, "start": start(name) })).collect();
    let values = json!({
        "domain": order.domain().1,
        "level": order.level,
        "pinned": order.pins(),
        "seeded": order.seeded,
        "widget": ingredients.widget,
        "layout": ingredients.layout,
        "sign_in": ingredients.has_sign_in,
        "examples": examples,
        "taken": taken,
        "data": data,
    });
    prompts.render("forge_rules", values)
}
