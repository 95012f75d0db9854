//! What each role is asked, and on which model. A question's fields are the values of its prompt,
//! `prompts/navidom_<role>.md`.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::config::{Config, LlmSection};
use crate::env::{Episode, Journal};
use crate::llm::{Model, Prompts, Request, without_thinking};
use crate::types::{BadInput, Fault, Image, Message, Part};

#[derive(Clone, Copy)]
pub enum ModelSize {
    Large,
    Small,
}

pub trait Question: Serialize + Sync {
    const ROLE: &'static str;
    const SIZE: ModelSize;
}

#[derive(Default, Serialize)]
pub struct Planning<'a> {
    pub notes: &'a [String],
    pub last_act: Option<&'a LastAct>,
    /// What Feedback found undone when Planning said "finished".
    pub open_items: &'a [String],
    /// The last plan could not be read.
    pub unreadable: bool,
    pub steps_left: u32,
    pub can_search: bool,
    pub page: &'a str,
}

/// What Planning is told of the cycle before.
#[derive(Serialize)]
pub struct LastAct {
    pub goal: String,
    pub results: Vec<String>,
    /// Empty where no action was tried.
    pub observation: String,
}

#[derive(Default, Serialize)]
pub struct Filter<'a> {
    pub goal: &'a str,
    pub clusters: &'a [String],
}

#[derive(Default, Serialize)]
pub struct Act<'a> {
    pub goal: &'a str,
    pub page: &'a str,
    pub extra_actions: bool,
    pub can_search: bool,
}

#[derive(Default, Serialize)]
pub struct Observe<'a> {
    pub goal: &'a str,
    pub results: &'a [String],
    pub before: &'a str,
    pub after: &'a str,
}

#[derive(Default, Serialize)]
pub struct Extraction<'a> {
    pub wanted: &'a str,
    pub page: &'a str,
}

#[derive(Default, Serialize)]
pub struct Feedback<'a> {
    pub notes: &'a [String],
    pub conclusion: &'a str,
}

#[derive(Default, Serialize)]
pub struct Refinement<'a> {
    pub notes: &'a [String],
}

#[derive(Default, Serialize)]
pub struct Answer<'a> {
    pub notes: &'a [String],
    pub conclusion: &'a str,
    pub page: &'a str,
}

macro_rules! questions {
    ($($question:ident: $role:literal, $size:ident;)*) => {
        $(impl Question for $question<'_> {
            const ROLE: &'static str = $role;
            const SIZE: ModelSize = ModelSize::$size;
        })*

        /// Each role's prompt, with an empty question to try it on.
        fn blank_questions() -> Vec<(String, Value)> {
            vec![$((prompt_name($role), values(&$question::default(), "", 0))),*]
        }
    };
}

questions! {
    Planning: "planning", Large;
    Filter: "filter", Small;
    Act: "act", Large;
    Observe: "observation", Small;
    Extraction: "extraction", Small;
    Feedback: "feedback", Small;
    Refinement: "refinement", Small;
    Answer: "answer", Large;
}

fn prompt_name(role: &str) -> String {
    format!("navidom_{role}")
}

/// Every prompt may also use the task, and how many screenshots come with it.
fn values(question: &impl Question, task: &str, screenshots: usize) -> Value {
    let mut values = json!(question);
    values["task"] = task.into();
    values["screenshots"] = screenshots.into();
    values
}

pub struct Roles {
    large_vision: Model,
    large_text: Model,
    small_vision: Model,
    small_text: Model,
    prompts: Prompts,
    /// In one request.
    most_images: usize,
}

impl Roles {
    pub fn new(config: &Config) -> Result<Self, BadInput> {
        let mut bad = BadInput::default();
        let models = bad.gather(four_models(config));
        let blanks = blank_questions();
        let names: Vec<_> = blanks.iter().map(|(name, _)| name.as_str()).collect();
        let prompts = bad.gather(Prompts::load(config.agent.prompt_dir.as_deref(), &names));
        let (Some(models), Some(prompts)) = (models, prompts) else { return Err(bad) };
        // A user's template must fail now, not hours into the run.
        for (name, values) in blanks {
            bad.gather(prompts.render(&name, values));
        }
        let [large_vision, large_text, small_vision, small_text] = models;
        let limit = config.image.max_images_per_turn.map_or(usize::MAX, |limit| limit as usize);
        let most_images = if config.image.use_image { limit } else { 0 };
        bad.into_result().map(|()| Self {
            large_vision,
            large_text,
            small_vision,
            small_text,
            prompts,
            most_images,
        })
    }

    pub fn working_on(&self, episode: &Episode) -> RoleCaller<'_> {
        RoleCaller { roles: self, journal: episode.journal().clone(), task: episode.prompt() }
    }

    pub fn models(&self) -> Vec<&Model> {
        vec![&self.large_vision, &self.large_text, &self.small_vision, &self.small_text]
    }

    pub fn prompt_hashes(&self) -> BTreeMap<String, String> {
        self.prompts.hashes()
    }
}

/// Sections that fall back to one another get clones of one model, and so share its rate limit.
fn four_models(config: &Config) -> Result<[Model; 4], BadInput> {
    let sections = [LlmSection::Main, LlmSection::Text, LlmSection::Secondary, LlmSection::SecondaryText];
    let sections = sections.map(|section| config.llm_in_use(section));
    let (mut bad, mut made) = (BadInput::default(), BTreeMap::new());
    let models = sections.map(|section| {
        made.entry(section.key()).or_insert_with(|| bad.gather(Model::new(config, section))).clone()
    });
    match models {
        [Some(a), Some(b), Some(c), Some(d)] => Ok([a, b, c, d]),
        _ => Err(bad),
    }
}

/// A role's reply.
pub struct RoleReply {
    pub text: String,
    /// It ran into the length limit.
    pub truncated: bool,
}

/// The roles at work on one attempt.
pub struct RoleCaller<'a> {
    roles: &'a Roles,
    journal: Journal,
    task: String,
}

impl RoleCaller<'_> {
    /// Whether one question may come with so many screenshots.
    pub fn can_see(&self, images: usize) -> bool {
        images <= self.roles.most_images
    }

    pub async fn ask(&self, question: &impl Question, images: &[Image]) -> Result<RoleReply, Fault> {
        self.call(question, images, None).await
    }

    /// As [`Self::ask`], and hands `on_text` all of the reply so far whenever more arrives.
    pub async fn ask_streaming(
        &self,
        question: &impl Question,
        images: &[Image],
        on_text: &(dyn Fn(&str) + Sync),
    ) -> Result<RoleReply, Fault> {
        self.call(question, images, Some(on_text)).await
    }

    async fn call<Q: Question>(
        &self,
        question: &Q,
        images: &[Image],
        on_text: Option<&(dyn Fn(&str) + Sync)>,
    ) -> Result<RoleReply, Fault> {
        let roles = self.roles;
        let model = match (Q::SIZE, images.is_empty()) {
            (ModelSize::Large, false) => &roles.large_vision,
            (ModelSize::Large, true) => &roles.large_text,
            (ModelSize::Small, false) => &roles.small_vision,
            (ModelSize::Small, true) => &roles.small_text,
        };
        let text = roles.prompts.render(&prompt_name(Q::ROLE), values(question, &self.task, images.len()))?;
        let parts = std::iter::once(Part::Text(text)).chain(images.iter().cloned().map(Part::Image));
        let message = Message::User(parts.collect());
        self.journal.said(Q::ROLE, &message);
        let request =
            Request { messages: &[message], prefer_stream: on_text.is_some(), ..Request::default() };
        let listen = |so_far: &str| on_text.into_iter().for_each(|on_text| on_text(without_thinking(so_far)));
        let reply = self.journal.ask_streaming(Q::ROLE, model, request, &listen).await?;
        Ok(RoleReply {
            text: without_thinking(&reply.message.text).trim().into(),
            truncated: reply.truncated,
        })
    }
}
