//! The judge model, and the promises that hold for every call to it.

use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use crate::agent::Prompts;
use crate::config::{Config, LlmSection, redact_unmistakable};
use crate::llm::{CallEvent, LlmError, Model, Request};
use crate::runner::Breaker;
use crate::store::PaidReply;
use crate::types::{BadInput, Message, Method, Usage, digest};

pub(super) const ANSWER: &str = "judge_answer";
pub(super) const SCREENSHOTS: &str = "judge_screenshots";
pub(super) const KEY_POINTS: &str = "judge_key_points";
pub(super) const RATE_SCREENSHOT: &str = "judge_rate_screenshot";
pub(super) const TRAJECTORY: &str = "judge_trajectory";

/// Why a model gave no verdict.
#[derive(Debug)]
pub(super) enum NoVerdict {
    /// This attempt stays unjudged; others go on.
    Unjudged(String),
    /// So too, but asking again will not help: the trace lacks what the method needs.
    NoEvidence(String),
    /// Nothing more can be judged until the user acts.
    Fatal(anyhow::Error),
}

pub struct Examiner {
    model: Model,
    prompts: Prompts,
    /// How many of the last screenshots `Method::Screenshots` shows.
    pub(super) screenshots: usize,
    pub(super) max_concurrent: usize,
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

impl Examiner {
    /// Makes no call.
    pub fn new(config: &Config, max_concurrent: usize, screenshots: usize) -> Result<Self, BadInput> {
        let names = [ANSWER, SCREENSHOTS, KEY_POINTS, RATE_SCREENSHOT, TRAJECTORY];
        let max_concurrent = max_concurrent.clamp(1, Semaphore::MAX_PERMITS);
        Ok(Self {
            model: Model::new(config, LlmSection::Judge)?,
            prompts: Prompts::load(config.agent.prompt_dir.as_deref(), &names)?,
            screenshots,
            max_concurrent,
            slots: Semaphore::new(max_concurrent),
            state: Mutex::default(),
        })
    }

    pub fn model_name(&self) -> &str {
        self.model.name()
    }

    /// The calls that were paid for so far, and what they used.
    pub fn spending(&self) -> (u32, Usage) {
        let state = self.state();
        (state.calls, state.usage)
    }

    /// How requests were changed to suit the server, which may have cost the judge screenshots.
    pub(super) fn adaptations(&self) -> Vec<String> {
        self.model.adaptations()
    }

    pub(super) fn has_given_up(&self) -> bool {
        self.state().has_given_up
    }

    /// A hash of how `method` asks the model.
    pub(super) fn protocol(&self, method: Method) -> String {
        let hashes = self.prompts.hashes();
        let protocol = match method {
            Method::Rules | Method::Model => json!([hashes[ANSWER]]),
            Method::Screenshots => json!([hashes[SCREENSHOTS], self.screenshots]),
            Method::Webjudge => json!([hashes[KEY_POINTS], hashes[RATE_SCREENSHOT], hashes[TRAJECTORY]]),
        };
        digest(protocol.to_string())
    }

    /// Fills in a prompt. It gets a `mark` for the tags around untrusted text, which that text cannot
    /// close: the mark is a hash of the text itself.
    pub(super) fn prompt(&self, name: &str, mut values: Value) -> Result<String, NoVerdict> {
        values["mark"] = digest(values.to_string())[..12].into();
        self.prompts.render(name, values).map_err(|bad| NoVerdict::Fatal(bad.into()))
    }

    /// Makes one call, and gives what `read` finds in the reply. `message` is built once the call may
    /// leave, so that only the images in flight are in memory.
    pub(super) async fn ask<T>(
        &self,
        message: impl FnOnce() -> Result<Message, NoVerdict>,
        read: impl Fn(&str) -> Option<T>,
    ) -> Result<(T, PaidReply), NoVerdict> {
        let _slot = self.slots.acquire().await;
        if self.has_given_up() {
            return Err(NoVerdict::Unjudged("the judge was not asked, as it kept failing".into()));
        }
        let messages = [message()?];
        let watch = |event: CallEvent<'_>| {
            if let CallEvent::Billed(usage) = event {
                let mut state = self.state();
                state.calls += 1;
                state.usage += usage;
            }
        };
        let replied =
            self.model.complete(Request { messages: &messages, ..Request::default() }, &watch).await;
        self.note_outage(matches!(replied, Err(LlmError::Unavailable(_))));
        let reply = replied.map_err(|error| match error {
            LlmError::Fatal(_) => {
                NoVerdict::Fatal(anyhow::Error::new(error).context("judge_llm cannot be used"))
            }
            _ => NoVerdict::Unjudged(format!("the judge failed: {error}")),
        })?;
        if reply.truncated {
            let reason = "the judge's reply was cut short; raise judge_llm.max_tokens, or leave it out";
            return Err(NoVerdict::Unjudged(reason.into()));
        }
        let text = redact_unmistakable(&reply.message.text).into_owned();
        let Some(found) = read(&text) else {
            let excerpt: String = text.chars().take(200).collect();
            return Err(NoVerdict::Unjudged(format!("the judge's reply is not clear: {excerpt:?}")));
        };
        Ok((found, PaidReply { text, usage: reply.usage }))
    }

    fn note_outage(&self, is_outage: bool) {
        let mut state = self.state();
        if is_outage {
            state.has_given_up |= state.breaker.failed();
        } else {
            state.breaker.succeeded();
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }
}
