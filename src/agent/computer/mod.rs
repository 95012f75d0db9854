//! The `computer` agent: a model that sees only screenshots, and answers with coordinates in its maker's dialect.
//!
//! This loop is the same for all. A file in `dialects` translates a reply into `call`s and those into actions, which
//! `batch` runs in order. [`Screen`] sizes the screenshots and maps the points.

mod batch;
mod call;
mod dialects;
mod history;
mod python_call;
mod settings;

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde_json::json;

use super::{Agent, AgentSetup};
use crate::config::{Config, LlmSection};
use crate::env::{Episode, Screen};
use crate::llm::{Model, Prompts, Reply, Request};
use crate::types::{AGENT_ROLE, BadInput, Ending, ErrorCause, Fault, Message, digest};
use batch::BatchEnd;
use dialects::{Translator, TurnInput};
use history::ScreenHistory;

pub struct ComputerAgent {
    model: Model,
    prompts: Prompts,
    dialect: Box<dyn Translator>,
    config: Config,
}

/// What the system prompt says of one attempt.
#[derive(Default)]
struct Briefing {
    task: String,
    start_url: String,
    max_steps: u32,
    extent: [f64; 2],
    has_grid: bool,
    can_search: bool,
}

impl ComputerAgent {
    pub fn new(setup: &AgentSetup<'_>) -> Result<Self, BadInput> {
        let config = setup.config.clone();
        let dialect = dialects::translator(&config.agent);
        let mut bad = BadInput::default();
        bad.gather(settings::check(&config));
        let model = bad.gather(Model::new(&config, LlmSection::Main));
        let names = ["computer", "computer_reminder", dialect.prompt()];
        let prompts = bad.gather(Prompts::load(config.agent.prompt_dir.as_deref(), &names));
        let (Some(model), Some(prompts)) = (model, prompts) else { return Err(bad) };
        let agent = Self { model, prompts, dialect, config };
        // A user's template must fail now, not hours into the run.
        bad.gather(agent.system_prompt(Briefing::default()));
        bad.gather(agent.reminder(false));
        bad.into_result().map(|()| agent)
    }

    fn system_prompt(&self, briefing: Briefing) -> Result<String, BadInput> {
        let Briefing { task, start_url, max_steps, extent: [width, height], has_grid, can_search } = briefing;
        let mut values = json!({
            "task": task,
            "start_url": start_url,
            "max_steps": max_steps,
            "width": width as u32,
            "height": height as u32,
            "grid": has_grid,
            "variant": self.config.agent.variant,
            "function": self.dialect.function_in_prompt(can_search),
        });
        values["reply_form"] = self.prompts.render(self.dialect.prompt(), values.clone())?.into();
        self.prompts.render("computer", values)
    }

    fn reminder(&self, truncated: bool) -> Result<String, BadInput> {
        self.prompts.render("computer_reminder", json!({ "truncated": truncated }))
    }

    /// The answer, where a whole reply with no call is how the dialect finishes.
    fn answer_in(&self, reply: &Reply) -> Option<String> {
        let is_whole = !reply.truncated && !reply.has_malformed_call;
        let answer = reply.message.text.trim();
        (self.dialect.finishes_by_no_call() && is_whole && !answer.is_empty()).then(|| answer.into())
    }
}

#[async_trait]
impl Agent for ComputerAgent {
    async fn play(&self, episode: &mut Episode) -> Result<Ending, Fault> {
        let (mut screen, journal) = (Screen::new(&self.config, episode), episode.journal().clone());
        let system = Message::System(self.system_prompt(Briefing {
            task: episode.prompt(),
            start_url: episode.start_url().to_string(),
            max_steps: episode.max_steps(),
            extent: screen.extent(),
            has_grid: screen.has_grid(),
            can_search: episode.search_engine().is_some(),
        })?);
        journal.said(AGENT_ROLE, &system);
        let mut history = ScreenHistory::new(system, self.config.image.max_images_per_turn);
        let native_tool = self.dialect.native_tool(screen.extent());
        let (mut results, mut reminder) = (Vec::new(), None);

        loop {
            let is_first = episode.begin_turn()? == episode.max_steps();
            let page = screen.observe(episode).await?;
            let notes: Vec<String> =
                reminder.take().into_iter().chain(page.notes.lines().map(String::from)).collect();
            if !notes.is_empty() {
                journal.said(AGENT_ROLE, &Message::user(notes.join("\n")));
            }
            let screenshot = page
                .screenshot
                .ok_or_else(|| Fault::infrastructure(ErrorCause::Browser, "no screenshot could be made"))?;
            let input = TurnInput { results, notes, url: page.url, screenshot, is_first };
            history.push_turn(self.dialect.messages(input));

            let (messages, tools, native_tool) =
                (history.messages(), self.dialect.tools(), native_tool.as_ref());
            let request = Request { messages, tools, native_tool, ..Request::default() };
            let reply = journal.ask(AGENT_ROLE, &self.model, request).await?;
            journal.note_reply(&reply.message);
            let mut calls = self.dialect.calls(&reply.message);
            // A call in a text that was cut off may look whole, with half of what it was to type.
            calls.pop_if(|last| reply.truncated && last.id.is_none());
            if calls.is_empty() {
                match self.answer_in(&reply) {
                    Some(answer) => return Ok(Ending::assumed(answer)),
                    None => reminder = Some(self.reminder(reply.truncated)?),
                }
            }
            history.push_reply(reply.message);
            match batch::run(&*self.dialect, &calls, episode, &mut screen).await? {
                BatchEnd::Finished(ending) => return Ok(ending),
                BatchEnd::Continues(of_calls) => results = of_calls,
            }
        }
    }

    fn models(&self) -> Vec<&Model> {
        vec![&self.model]
    }

    fn prompt_hashes(&self) -> BTreeMap<String, String> {
        let functions =
            self.dialect.tools().iter().map(|tool| json!([tool.name, tool.description, tool.parameters]));
        let native = self.dialect.native_tool([0.0; 2]).map(|tool| tool.declaration);
        let tools = json!([Vec::from_iter(functions), native, self.dialect.function_in_prompt(true)]);
        let mut hashes = self.prompts.hashes();
        hashes.insert("tools".into(), digest(tools.to_string()));
        hashes
    }
}
