//! The tool-using agent that writes a site, and later repairs it in the same conversation.

use serde_json::json;

use super::Forge;
use super::candidate::CandidateError;
use super::inspect::CandidateSite;
use super::roles::ForgeRole;
use super::tools;
use crate::llm::Request;
use crate::types::{Dimension, Image, Message, Part, ToolSpec};

/// Replies in a row in which no call worked, after which a model will not get any further.
const MOST_FRUITLESS: u32 = 8;
const OPENING: &str = "Build the site and its solution.";
const USE_TOOLS: &str = "Nothing was done: work through the tools, and call finish when the solution passes.";
const CUT_OFF: &str =
    "That reply was cut off at the length limit. Write less at a time: smaller files, fewer calls.";
const PICTURE_DROPPED: &str = "(Screenshots no longer shown.)";

pub struct Builder {
    messages: Vec<Message>,
    specs: Vec<ToolSpec>,
    /// How many replies the conversation holds, which names the next step.
    replies: u32,
    /// Where the newest screenshots stand.
    pictures_at: Option<usize>,
}

impl Builder {
    /// The Generate stage.
    pub async fn build(work: &CandidateSite<'_>) -> Result<Self, CandidateError> {
        let Forge { prompts, order, config, .. } = &*work.candidate.forge;
        let data_files = order.data.names();
        let values = json!({
            "max_turns": config.agent.max_steps,
            "least_pages": work.blueprint.least(Dimension::JumpDepth),
            "least_actions": work.blueprint.least(Dimension::PageInteraction),
            "viewport": config.browser.viewport,
            "ratings": work.blueprint.ratings(),
            "seeded": order.seeded,
            "has_value": work.blueprint.has_value(),
            "has_code": work.blueprint.has_code(),
            "data_files": data_files,
            "blueprint": format!("{:#}", json!(work.blueprint)),
        });
        let messages = vec![Message::System(prompts.render("forge_build", values)?), Message::user(OPENING)];
        let mut builder = Self { messages, specs: tools::specs(order), replies: 0, pictures_at: None };
        builder.work_until_finished(work).await?;
        Ok(builder)
    }

    pub async fn repair(
        &mut self,
        work: &CandidateSite<'_>,
        problems: &[String],
    ) -> Result<(), CandidateError> {
        let Forge { prompts, config, .. } = &*work.candidate.forge;
        let values = json!({ "problems": problems, "max_turns": config.agent.max_steps });
        self.messages.push(Message::user(prompts.render("forge_repair", values)?));
        self.work_until_finished(work).await
    }

    /// Running out of turns is no error: what was made by then is checked like anything else.
    async fn work_until_finished(&mut self, work: &CandidateSite<'_>) -> Result<(), CandidateError> {
        let mut fruitless = 0;
        for _ in 0..work.candidate.forge.config.agent.max_steps {
            self.replies += 1;
            let step = format!("build-{}", self.replies);
            let request = Request { messages: &self.messages, tools: &self.specs, ..Request::default() };
            let said = work.candidate.ask(ForgeRole::Builder, &step, request).await?;
            let (calls, truncated) = (said.calls.clone(), said.truncated);
            self.messages.push(Message::Assistant(said.into()));

            let (mut pictures, mut worked, mut finished) = (Vec::new(), false, false);
            for (position, call) in calls.iter().enumerate() {
                let done = tools::run(work, &self.specs, call, &mut pictures);
                let text = work.candidate.memo.once(&format!("{step}-call-{position}"), done).await?;
                worked |= !text.starts_with("Error: ");
                finished |= call.name == tools::FINISH;
                self.messages.push(Message::tool(&call.id, text));
            }
            if finished {
                break;
            }
            self.show(pictures, work.candidate.forge.config.image.max_images_per_turn);
            if truncated || calls.is_empty() {
                self.messages.push(Message::user(if truncated { CUT_OFF } else { USE_TOOLS }));
            }
            fruitless = if worked { 0 } else { fruitless + 1 };
            if fruitless == MOST_FRUITLESS {
                let why = if truncated { ", and max_tokens cut the last one off" } else { "" };
                return Err(CandidateError::Rejected(format!(
                    "no tool call worked in {fruitless} replies in a row{why}"
                )));
            }
        }
        Ok(())
    }

    /// Only the newest screenshots are kept: older ones show a site that has changed since.
    fn show(&mut self, pictures: Vec<Image>, most: Option<u32>) {
        let dropped = most.map_or(0, |most| pictures.len().saturating_sub(most as usize));
        let pictures: Vec<_> = pictures.into_iter().skip(dropped).map(Part::Image).collect();
        if pictures.is_empty() {
            return;
        }
        if let Some(older) = self.pictures_at.replace(self.messages.len()) {
            self.messages[older] = Message::user(PICTURE_DROPPED);
        }
        let caption = Part::Text("Screenshots of those pages:".into());
        self.messages.push(Message::User([caption].into_iter().chain(pictures).collect()));
    }
}
