//! The `full` and `simple` agents: one tool-calling loop, with or without `record_step`.

mod history;
mod tools;

use std::collections::BTreeMap;
use std::time::Instant;

use async_trait::async_trait;
use serde_json::json;

use super::{Agent, Attempt, Prompts, Setup, Stop};
use crate::browser::{Acted, Observation, Screenshot, join_truncated};
use crate::config::{AgentSettings, AgentType, HistoryMode, ImageSettings, LlmSection};
use crate::llm::{LlmError, Model, Request};
use crate::types::{Action, BadInput, Ending, EventKind, FinishReason, Message, ToolCall, digest};
use history::History;
use tools::{Command, Tools};

const AGENT_ROLE: &str = "agent";
const EXTRACTION_ROLE: &str = "extraction";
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
    pub fn new(setup: &Setup<'_>) -> Result<Self, BadInput> {
        let settings = setup.config.agent.clone();
        let mut bad = BadInput::default();
        let model = bad.gather(Model::new(setup.config, LlmSection::Main));
        let prompts =
            bad.gather(Prompts::load(settings.prompt_dir.as_deref(), &["agent", "reminder", "extract"]));
        let (Some(model), Some(prompts)) = (model, prompts) else { return Err(bad) };
        let tools = Tools::new(settings.kind == AgentType::Full, settings.extra_actions);
        let agent = Self { model, prompts, tools, settings, image: setup.config.image.clone() };
        // A user's template must fail now, not hours into the run.
        bad.gather(agent.system_prompt("", ""));
        bad.gather(agent.reminder(false));
        bad.gather(agent.extraction_prompt("", ""));
        bad.into_result().map(|()| agent)
    }

    fn system_prompt(&self, task: &str, start_url: &str) -> Result<String, BadInput> {
        // The task stands in the system message because some servers silently drop the oldest other messages.
        let values = json!({
            "task": task,
            "start_url": start_url,
            "max_steps": self.settings.max_steps,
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
        attempt: &mut Attempt,
        page: &Observation,
        calls: &[ToolCall],
        history: &mut History,
    ) -> Result<Option<Ending>, Stop> {
        let (mut failed, mut has_acted) = (false, false);
        for call in calls {
            let answer = |text: String| Message::Tool { call_id: call.id.clone(), text };
            let command = if failed { Err(SKIPPED.into()) } else { self.tools.read(call) };
            let acted = match command {
                Ok(Command::Terminate(end)) => {
                    if has_acted {
                        take_last_look(attempt).await;
                    }
                    return Ok(Some(Ending::answered(end.answer, end.success)));
                }
                Ok(Command::Note(note)) => {
                    attempt.journal.note(note.observation, note.reasoning, note.action);
                    let alone = calls.len() == 1;
                    let message = if alone {
                        "Noted. Nothing was done yet: call browser_use or terminate."
                    } else {
                        "Noted."
                    };
                    Acted { ok: true, message: message.into() }
                }
                Ok(Command::Act(action)) => {
                    has_acted = true;
                    attempt.act(&on_page(action, page)).await?
                }
                Ok(Command::Extract { goal }) => self.extract(attempt, &goal).await?,
                Err(message) => {
                    attempt.journal.said(AGENT_ROLE, &answer(message.clone()));
                    Acted { ok: false, message }
                }
            };
            failed |= !acted.ok;
            history.push(answer(acted.message));
        }
        Ok(None)
    }

    async fn extract(&self, attempt: &mut Attempt, goal: &str) -> Result<Acted, Stop> {
        let page = attempt.journal.stopwatch().charge_if_ok(attempt.session.markdown()).await?;
        let question = Message::user(self.extraction_prompt(goal, &page)?);
        attempt.journal.said(EXTRACTION_ROLE, &question);
        let request = Request { messages: &[question], ..Request::default() };
        let acted = match attempt.journal.ask(EXTRACTION_ROLE, &self.model, request).await {
            Ok(reply) => {
                let mut parts = vec!["Extracted from the page:".into(), reply.message.text];
                if reply.truncated {
                    parts.push("(Cut off at the length limit: ask for less at a time.)".into());
                }
                Acted { ok: true, message: join_truncated(&parts) }
            }
            // The agent's own conversation is unharmed, so it can go on another way.
            Err(error @ (LlmError::ContextOverflow(_) | LlmError::ContentFilter(_))) => Acted {
                ok: false,
                message: format!(
                    "Error: this page cannot be extracted ({error}). Use scroll_to_text or scroll instead."
                ),
            },
            Err(error) => return Err(error.into()),
        };
        let event = EventKind::Action {
            action: json!({ "action": "extract_content", "goal": goal }),
            element: None,
            target: None,
            ok: acted.ok,
            result: acted.message.clone(),
        };
        // Its time is the model call's, which has an event of its own.
        attempt.journal.record(Instant::now(), event);
        Ok(acted)
    }
}

/// Judges that go by screenshots must see what a reply did before it ended the task. The answer stands without it.
async fn take_last_look(attempt: &mut Attempt) {
    if attempt.journal.is_tracing()
        && let Err(error) = attempt.observe(Screenshot::None).await
    {
        tracing::info!("{}: no last screenshot: {error}", attempt.brief.id);
    }
}

/// A model points at the screenshot, which is scaled; the browser counts in CSS pixels.
fn on_page(action: Action, page: &Observation) -> Action {
    let shown = page.screenshot.as_ref().and_then(|image| image.size());
    match (action, shown) {
        (Action::ClickAt { x, y }, Some((width, _))) if width > 0 => {
            let scale = f64::from(page.area.width) / f64::from(width);
            Action::ClickAt { x: x * scale, y: y * scale }
        }
        (action, _) => action,
    }
}

#[async_trait]
impl Agent for ToolAgent {
    async fn attempt(&self, attempt: &mut Attempt) -> Result<Ending, Stop> {
        let system =
            Message::System(self.system_prompt(&attempt.brief.prompt, attempt.brief.start_url.as_str())?);
        attempt.journal.said(AGENT_ROLE, &system);
        let mut history = History::new(system, self.settings.history, self.image.max_images_per_turn);
        let screenshot = if self.image.use_image { Screenshot::Marked } else { Screenshot::None };
        let mut reminder: Option<String> = None;

        for _ in 0..self.settings.max_steps {
            attempt.journal.begin_turn();
            let page = attempt.observe(screenshot).await?;
            if let Some(reminder) = &reminder {
                attempt.journal.said(AGENT_ROLE, &Message::user(reminder));
            }
            history.push_page(&page, reminder.take());

            let request =
                Request { messages: history.messages(), tools: self.tools.specs(), ..Request::default() };
            let reply = attempt.journal.ask(AGENT_ROLE, &self.model, request).await?;
            let calls = reply.message.calls.clone();
            if self.settings.kind == AgentType::Simple {
                attempt.journal.note_reply(&reply.message);
            }
            history.push(Message::Assistant(reply.message));
            if calls.is_empty() {
                let lead = if reply.has_malformed_call { MALFORMED } else { "" };
                reminder = Some(format!("{lead}{}", self.reminder(reply.truncated)?));
            }
            if let Some(ending) = self.run_calls(attempt, &page, &calls, &mut history).await? {
                return Ok(ending);
            }
        }
        Ok(Ending::cut_short(FinishReason::MaxSteps))
    }

    fn models(&self) -> Vec<&Model> {
        vec![&self.model]
    }

    fn prompt_hashes(&self) -> BTreeMap<String, String> {
        let mut hashes = self.prompts.hashes();
        let tools = self
            .tools
            .specs()
            .iter()
            .map(|tool| format!("{}\n{}\n{}\n", tool.name, tool.description, tool.parameters));
        hashes.insert("tools".into(), digest(tools.collect::<String>()));
        hashes
    }
}
