//! The `full` and `simple` agents: one tool-calling loop, with or without `record_step`.

mod history;

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde_json::json;

use super::{Agent, AgentSetup};
use crate::config::{AgentSettings, AgentType, Config, HistoryMode, ImageSettings, LlmSection};
use crate::env::tools::{
    EXTRACTION_ROLE, ToolRequest, Tools, in_page_coordinates, tools_hash, trace_extraction,
};
use crate::env::{Acted, Episode, Observation, Screenshot, join_truncated};
use crate::llm::{Model, Prompts, Request};
use crate::types::{AGENT_ROLE, BadInput, Ending, Fault, Message, ToolCall};
use history::ToolHistory;

const MALFORMED: &str = "Error: your tool call was malformed, and could not be read. ";
const SKIPPED: &str = "Skipped, because an earlier call in this reply failed.";

pub struct ToolAgent {
    model: Model,
    prompts: Prompts,
    tools: Tools,
    settings: AgentSettings,
    image: ImageSettings,
}

impl ToolAgent {
    pub fn new(setup: &AgentSetup<'_>) -> Result<Self, BadInput> {
        Self::with_model(setup.config, Model::new(setup.config, LlmSection::Main))
    }

    /// A model that could not be made is named along with whatever else is wrong.
    pub fn with_model(config: &Config, model: Result<Model, BadInput>) -> Result<Self, BadInput> {
        let settings = config.agent.clone();
        let mut bad = BadInput::default();
        let model = bad.gather(model);
        let prompts =
            bad.gather(Prompts::load(settings.prompt_dir.as_deref(), &["agent", "reminder", "extract"]));
        let (Some(model), Some(prompts)) = (model, prompts) else { return Err(bad) };
        let tools = Tools::new(settings.kind == AgentType::Full, settings.extra_actions);
        let agent = Self { model, prompts, tools, settings, image: config.image.clone() };
        // A user's template must fail now, not hours into the run.
        bad.gather(agent.system_prompt("", "", 1));
        bad.gather(agent.reminder(false));
        bad.gather(agent.extraction_prompt("", ""));
        bad.into_result().map(|()| agent)
    }

    fn system_prompt(&self, task: &str, start_url: &str, max_steps: u32) -> Result<String, BadInput> {
        // The task stands in the system message because some servers silently drop the oldest other messages.
        let values = json!({
            "task": task,
            "start_url": start_url,
            "max_steps": max_steps,
            "notes": self.settings.kind == AgentType::Full,
            "screenshots": self.image.use_image,
            "forgets": self.settings.history == HistoryMode::Compact,
        });
        self.prompts.render("agent", values)
    }

    fn reminder(&self, truncated: bool) -> Result<String, BadInput> {
        self.prompts.render("reminder", json!({ "truncated": truncated }))
    }

    fn extraction_prompt(&self, goal: &str, page: &str) -> Result<String, BadInput> {
        self.prompts.render("extract", json!({ "goal": goal, "page": page }))
    }

    /// Runs a reply's calls in order and answers each. After one fails, the rest are skipped.
    async fn run_calls(
        &self,
        episode: &mut Episode,
        page: &Observation,
        calls: &[ToolCall],
        history: &mut ToolHistory,
    ) -> Result<Option<Ending>, Fault> {
        let mut failed = false;
        for call in calls {
            let answer = |text: String| Message::tool(&call.id, text);
            let command = if failed { Err(SKIPPED.into()) } else { self.tools.read(call) };
            let acted = match command {
                Ok(ToolRequest::Terminate(end)) => {
                    return Ok(Some(Ending::answered(end.answer, end.success)));
                }
                Ok(ToolRequest::Note(note)) => {
                    episode.journal().note(note.observation, note.reasoning, note.action);
                    let alone = calls.len() == 1;
                    let message = if alone {
                        "Noted. Nothing was done yet: call browser_use or terminate."
                    } else {
                        "Noted."
                    };
                    Acted::done(message)
                }
                Ok(ToolRequest::Act(action)) => episode.act(&in_page_coordinates(action, page)).await?,
                Ok(ToolRequest::Extract { goal }) => self.extract(episode, &goal).await?,
                Err(message) => {
                    episode.journal().said(AGENT_ROLE, &answer(message.clone()));
                    Acted::failed(message)
                }
            };
            failed |= !acted.ok;
            history.push(answer(acted.message));
        }
        Ok(None)
    }

    async fn extract(&self, episode: &mut Episode, goal: &str) -> Result<Acted, Fault> {
        let page = episode.markdown().await?;
        let question = Message::user(self.extraction_prompt(goal, &page)?);
        episode.journal().said(EXTRACTION_ROLE, &question);
        let request = Request { messages: &[question], ..Request::default() };
        let acted = match episode.journal().ask(EXTRACTION_ROLE, &self.model, request).await {
            Ok(reply) => {
                let mut parts = vec!["Extracted from the page:".into(), reply.message.text];
                if reply.truncated {
                    parts.push("(Cut off at the length limit: ask for less at a time.)".into());
                }
                Acted::done(join_truncated(&parts))
            }
            // The agent's own conversation is unharmed, so it can continue another way.
            Err(error @ Fault::Limit { .. }) => Acted::failed(format!(
                "Error: this page cannot be extracted ({error}). Use scroll_to_text or scroll instead."
            )),
            Err(fault) => return Err(fault),
        };
        trace_extraction(episode.journal(), goal, &acted);
        Ok(acted)
    }
}

#[async_trait]
impl Agent for ToolAgent {
    async fn play(&self, episode: &mut Episode) -> Result<Ending, Fault> {
        let system = Message::System(self.system_prompt(
            &episode.prompt(),
            episode.start_url().as_str(),
            episode.max_steps(),
        )?);
        episode.journal().said(AGENT_ROLE, &system);
        let mut history = ToolHistory::new(system, self.settings.history, self.image.max_images_per_turn);
        let screenshot = if self.image.use_image { Screenshot::Marked } else { Screenshot::None };
        let mut reminder: Option<String> = None;

        loop {
            episode.begin_turn()?;
            let page = episode.observe(screenshot).await?;
            if let Some(reminder) = &reminder {
                episode.journal().said(AGENT_ROLE, &Message::user(reminder));
            }
            history.push_page(&page, reminder.take());

            let request =
                Request { messages: history.messages(), tools: self.tools.specs(), ..Request::default() };
            let reply = episode.journal().ask(AGENT_ROLE, &self.model, request).await?;
            let calls = reply.message.calls.clone();
            if self.settings.kind == AgentType::Simple {
                episode.journal().note_reply(&reply.message);
            }
            history.push(Message::Assistant(reply.message));
            if calls.is_empty() {
                let lead = if reply.has_malformed_call { MALFORMED } else { "" };
                reminder = Some(format!("{lead}{}", self.reminder(reply.truncated)?));
            }
            if let Some(ending) = self.run_calls(episode, &page, &calls, &mut history).await? {
                return Ok(ending);
            }
        }
    }

    fn models(&self) -> Vec<&Model> {
        vec![&self.model]
    }

    fn prompt_hashes(&self) -> BTreeMap<String, String> {
        let mut hashes = self.prompts.hashes();
        hashes.insert("tools".into(), tools_hash(self.tools.specs()));
        hashes
    }
}
