//! WebVoyager's agent, which writes a thought and one action a turn as plain text.
//!
//! `reply` reads that text, `history` keeps the last few pages, and `pdf` reads what is downloaded.

mod history;
mod pdf;
mod pdf_text;
mod reply;

use std::collections::BTreeMap;
use std::time::Instant;

use async_trait::async_trait;
use serde_json::json;

use super::{Agent, AgentSetup};
use crate::config::{AgentSettings, ImageSettings, LlmSection};
use crate::env::{Acted, Episode, Observation, Screenshot};
use crate::llm::{Model, Prompts, Request, without_thinking};
use crate::types::{AGENT_ROLE, Action, BadInput, Ending, EventKind, Fault, Message, Scroll};
use history::TextHistory;
use pdf::PdfReader;
pub use pdf_text::print_pdf_text;
use reply::{ParsedReply, TextAction, UpOrDown};

const SYSTEM_PROMPT: &str = "webvoyager";
const REMINDER_PROMPT: &str = "webvoyager_reminder";
const WAIT_SECONDS: f64 = 5.0;

pub struct WebVoyager {
    model: Model,
    prompts: Prompts,
    settings: AgentSettings,
    image: ImageSettings,
}

impl WebVoyager {
    pub fn new(setup: &AgentSetup<'_>) -> Result<Self, BadInput> {
        let config = setup.config;
        let mut bad = BadInput::default();
        let model = bad.gather(Model::new(config, LlmSection::Main));
        let names = [SYSTEM_PROMPT, REMINDER_PROMPT, pdf::PROMPT];
        let prompts = bad.gather(Prompts::load(config.agent.prompt_dir.as_deref(), &names));
        let (Some(model), Some(prompts)) = (model, prompts) else { return Err(bad) };
        let agent = Self { model, prompts, settings: config.agent.clone(), image: config.image.clone() };
        // A user's template must fail now, not hours into the run.
        bad.gather(agent.system_prompt("", "", 1));
        bad.gather(agent.reminder(false));
        bad.gather(pdf::question(&agent.prompts, "", "", ""));
        bad.into_result().map(|()| agent)
    }

    fn system_prompt(&self, task: &str, start_url: &str, max_steps: u32) -> Result<String, BadInput> {
        let values = json!({
            "task": task,
            "start_url": start_url,
            "max_steps": max_steps,
            "screenshots": self.image.use_image,
            "forgets": self.image.max_images_per_turn.is_some(),
        });
        self.prompts.render(SYSTEM_PROMPT, values)
    }

    fn reminder(&self, truncated: bool) -> Result<String, BadInput> {
        self.prompts.render(REMINDER_PROMPT, json!({ "truncated": truncated }))
    }

    /// The page as the model is to see it: with a screenshot, or as its accessibility tree.
    async fn look(&self, episode: &mut Episode) -> Result<Observation, Fault> {
        let boxes = if self.settings.fix_box_color { Screenshot::MarkedInBlack } else { Screenshot::Marked };
        if !self.image.use_image {
            return episode.observe_as_tree(boxes).await;
        }
        let page = episode.observe(boxes).await?;
        if self.settings.save_accessibility_tree && episode.journal().is_tracing() {
            let (started, text) = (Instant::now(), episode.accessibility_tree().await?);
            episode
                .journal()
                .record(started, EventKind::Output { stream: "accessibility_tree".into(), text });
        }
        Ok(page)
    }

    /// Does a command in the browser, and says what came of it. An answer is nothing to do.
    async fn perform(
        &self,
        episode: &mut Episode,
        command: TextAction,
        page: &Observation,
    ) -> Result<Vec<Acted>, Fault> {
        // The protocol has no action for a drop-down list, whose options no screenshot shows.
        let is_list =
            |index| page.elements.iter().any(|element| element.index == index && element.tag == "select");
        let actions = match command {
            TextAction::Click(index) if is_list(index) => vec![Action::GetDropdownOptions { index }],
            TextAction::Click(index) => vec![Action::click(index)],
            TextAction::Type(index, text) if is_list(index) => {
                vec![Action::SelectDropdownOption { index, text }]
            }
            TextAction::Type(index, text) => {
                vec![Action::InputText { index, text }, Action::SendKeys { keys: "Enter".into() }]
            }
            TextAction::Scroll(index, direction) => {
                // A panel may be far lower than the window, so there the browser picks the distance.
                // Two thirds of the window, so that one view overlaps the next.
                let scroll_amount = index.is_none().then_some(episode.viewport().height / 3 * 2);
                let scroll = Scroll { scroll_amount, index, exact: true };
                match direction {
                    UpOrDown::Up => vec![Action::ScrollUp(scroll)],
                    UpOrDown::Down => vec![Action::ScrollDown(scroll)],
                }
            }
            TextAction::Wait => vec![Action::Wait { seconds: WAIT_SECONDS }],
            TextAction::GoBack => return Ok(vec![go_back(episode).await?]),
            TextAction::Google => vec![Action::GoToUrl { url: self.settings.search_url.clone() }],
            TextAction::Answer(_) => Vec::new(),
        };
        episode.act_in_order(&actions).await
    }
}

/// The protocol knows no tabs, so the way back from one that a link opened is to close it.
async fn go_back(episode: &mut Episode) -> Result<Acted, Fault> {
    let went = episode.act(&Action::GoBack).await?;
    if went.ok {
        return Ok(went);
    }
    let closed = episode.act(&Action::CloseTab).await?;
    if closed.ok {
        return Ok(closed);
    }
    // The browser's own words would suggest actions that this agent does not have.
    let message = "Error: there is no page to go back to.";
    episode.journal().said(AGENT_ROLE, &Message::user(message));
    Ok(Acted::failed(message))
}

#[async_trait]
impl Agent for WebVoyager {
    async fn play(&self, episode: &mut Episode) -> Result<Ending, Fault> {
        let (journal, task) = (episode.journal().clone(), episode.prompt());
        let system =
            Message::System(self.system_prompt(&task, episode.start_url().as_str(), episode.max_steps())?);
        journal.said(AGENT_ROLE, &system);
        let mut history = TextHistory::new(system, self.image.max_images_per_turn);
        let mut pdfs = PdfReader::new(&self.model, &self.prompts, &journal, &task);
        // What came of the last reply.
        let mut news = Vec::new();

        loop {
            episode.begin_turn()?;
            let page = self.look(episode).await?;
            for download in episode.take_downloads() {
                if let Some(findings) = pdfs.read(download).await? {
                    journal.said(AGENT_ROLE, &Message::user(&findings));
                    news.push(findings);
                }
            }
            history.push_page(&std::mem::take(&mut news), &page);

            let request = Request { messages: history.messages(), ..Request::default() };
            let reply = journal.ask(AGENT_ROLE, &self.model, request).await?;
            let turn = reply::read(without_thinking(&reply.message.text), reply.truncated);
            history.push(Message::Assistant(reply.message));
            let Some(ParsedReply { thought, written, command }) = turn else {
                let reminder = self.reminder(reply.truncated)?;
                journal.said(AGENT_ROLE, &Message::user(&reminder));
                news.push(reminder);
                continue;
            };
            journal.note(String::new(), thought, written);
            if let TextAction::Answer(answer) = command {
                // The protocol has the one action for an answer and for giving up.
                return Ok(Ending::answered(answer, false));
            }
            let results = self.perform(episode, command, &page).await?;
            news.extend(results.into_iter().map(|acted| acted.message));
        }
    }

    fn models(&self) -> Vec<&Model> {
        vec![&self.model]
    }

    fn prompt_hashes(&self) -> BTreeMap<String, String> {
        self.prompts.hashes()
    }
}
