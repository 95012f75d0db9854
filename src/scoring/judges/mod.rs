//! The methods that ask a model for a verdict, one file each.

mod answer;
mod model;
mod reply;
mod screenshots;
mod webjudge;

use serde_json::json;

pub use model::JudgeModel;

use super::scorer::Score;
use super::{Evidence, NoScore};
use crate::config::redact;
use crate::store::{ScoringSettings, fingerprint};
use crate::types::{Message, Method, Part, Task, Verdict, digest};

/// The files under `prompts/` that a method uses.
fn prompts(method: Method) -> &'static [&'static str] {
    match method {
        Method::Rules | Method::Check | Method::Label => &[],
        Method::Model => &[answer::PROMPT],
        Method::Screenshots => &[screenshots::PROMPT],
        Method::Webjudge => &webjudge::PROMPTS,
    }
}

/// A hash of how `method` asks the model under these settings. `None` for a method that asks none.
pub(super) fn protocol(method: Method, settings: &ScoringSettings) -> Option<String> {
    let mut parts: Vec<_> = prompts(method).iter().map(|&name| json!(settings.prompts.get(name))).collect();
    parts.extend((method == Method::Screenshots).then(|| json!(settings.screenshots)));
    (!parts.is_empty()).then(|| digest(json!(parts).to_string()))
}

/// One attempt, as it is put to the judge model.
pub(super) struct JudgeRequest<'a> {
    pub judge: &'a JudgeModel,
    pub task: &'a Task,
    pub evidence: Evidence<'a>,
    /// Ask again even what was answered before.
    pub force: bool,
}

impl JudgeRequest<'_> {
    pub async fn verdict(&self, method: Method) -> Result<Verdict, NoScore> {
        let (Score { correct, reason }, usage) = match method {
            Method::Rules | Method::Check | Method::Label => return Err(NoScore::NeedsModel),
            Method::Model => answer::score(self).await?,
            Method::Screenshots => screenshots::score(self).await?,
            Method::Webjudge => webjudge::score(self).await?,
        };
        let settings = self.judge.settings();
        Ok(Verdict {
            correct,
            reason: redact(&reason).into(),
            method,
            model: settings.model.clone(),
            judged: fingerprint(method, self.task, self.evidence.result),
            protocol: protocol(method, settings),
            usage: Some(usage),
        })
    }

    fn task_prompt(&self) -> &str {
        self.evidence.result.prompt(self.task)
    }

    /// The text, followed by these screenshots of the trace.
    fn message(&self, text: String, images: &[impl AsRef<str>]) -> Result<Message, NoScore> {
        let images = images.iter().map(|name| self.evidence.image(name.as_ref()).map(Part::Image));
        std::iter::once(Ok(Part::Text(text))).chain(images).collect::<Result<_, _>>().map(Message::User)
    }
}
