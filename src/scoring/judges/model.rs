//! The judge model, and the promises that hold for every call to it.

use clap::ValueEnum;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::Semaphore;

use super::NoScore;
use crate::config::{Config, LlmSection, redact_unmistakable};
use crate::jobs::Breaker;
use crate::llm::{Meter, Model, Prompts, Request};
use crate::store::{PaidReply, ScoringSettings};
use crate::types::{BadInput, Fault, Message, Method, Usage, digest};

pub struct JudgeModel {
    model: Model,
    prompts: Prompts,
    settings: ScoringSettings,
    max_concurrent: usize,
    slots: Semaphore,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    calls: u32,
    usage: Usage,
    /// Counts the calls that failed in spite of their retries.
    breaker: Breaker,
    has_given_up: bool,
}

impl JudgeModel {
    /// Makes no call.
    pub fn new(config: &Config, max_concurrent: usize, screenshots: usize) -> Result<Self, BadInput> {
        let names: Vec<_> =
            Method::value_variants().iter().copied().flat_map(super::prompts).copied().collect();
        let model = Model::new(config, LlmSection::Judge)?;
        let prompts = Prompts::load(config.agent.prompt_dir.as_deref(), &names)?;
        let settings = ScoringSettings {
            model: Some(model.name().into()),
            prompts: prompts.hashes(),
            screenshots: Some(screenshots),
            ..ScoringSettings::default()
        };
        let max_concurrent = max_concurrent.clamp(1, Semaphore::MAX_PERMITS);
        let (slots, state) = (Semaphore::new(max_concurrent), Mutex::default());
        Ok(Self { model, prompts, settings, max_concurrent, slots, state })
    }

    /// Those under which its verdicts count.
    pub fn settings(&self) -> &ScoringSettings {
        &self.settings
    }

    pub fn max_concurrent(&self) -> usize {
        self.max_concurrent
    }

    /// The calls that were paid for so far, and what they used.
    pub fn spending(&self) -> (u32, Usage) {
        let state = self.state.lock();
        (state.calls, state.usage)
    }

    /// How requests were changed to suit the server, which may have cost the judge screenshots.
    pub fn adaptations(&self) -> Vec<String> {
        self.model.adaptations()
    }

    pub fn has_given_up(&self) -> bool {
        self.state.lock().has_given_up
    }

    /// For a command that outlives an outage.
    pub fn retry(&self) {
        self.state.lock().has_given_up = false;
    }

    /// Fills in a prompt. It gets a `mark` for the tags around untrusted text, which that text cannot
    /// close: the mark is a hash of the text itself.
    pub(super) fn prompt(&self, name: &str, mut values: Value) -> Result<String, NoScore> {
        values["mark"] = digest(values.to_string())[..12].into();
        self.prompts.render(name, values).map_err(|bad| NoScore::Fatal(bad.into()))
    }

    /// Makes one call, and gives what `read` finds in the reply. `message` is built once the call may
    /// leave, so that only the images in flight are in memory.
    pub(super) async fn ask<T>(
        &self,
        message: impl FnOnce() -> Result<Message, NoScore>,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<(T, PaidReply), NoScore> {
        let _slot = self.slots.acquire().await;
        if self.has_given_up() {
            return Err(NoScore::Failed("the judge was not asked, as it kept failing".into()));
        }
        let messages = [message()?];
        let replied = self.model.ask(Request { messages: &messages, ..Request::default() }, self).await;
        self.note_outage(matches!(replied, Err(Fault::Infrastructure { .. })));
        let reply = replied?;
        if reply.truncated {
            let reason = "the judge's reply was cut short; raise judge_llm.max_tokens, or leave it out";
            return Err(NoScore::Failed(reason.into()));
        }
        let text = redact_unmistakable(&reply.message.text).into_owned();
        let Some(found) = read(&text) else {
            let excerpt: String = text.chars().take(200).collect();
            return Err(NoScore::Failed(format!("the judge's reply is not clear: {excerpt:?}")));
        };
        Ok((found, PaidReply { text, usage: reply.usage }))
    }

    fn note_outage(&self, is_outage: bool) {
        let mut state = self.state.lock();
        if is_outage {
            state.has_given_up |= state.breaker.failed();
        } else {
            state.breaker.succeeded();
        }
    }
}

impl Meter for JudgeModel {
    fn bill(&self, usage: Usage) -> anyhow::Result<()> {
        let mut state = self.state.lock();
        state.calls += 1;
        state.usage += usage;
        Ok(())
    }
}
