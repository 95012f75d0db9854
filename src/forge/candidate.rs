//! One try at a task: its record, and its calls to the model.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Forge;
use super::folder::Record;
use super::memo::Memo;
use crate::browser::BrowserError;
use crate::config::redact_unmistakable;
use crate::llm::{CallEvent, LlmError, Request};
use crate::types::{AssistantMessage, BadInput, TaskId, ToolCall, Usage};

/// Why a candidate did not reach the end of the pipeline.
#[derive(Debug)]
pub enum Setback {
    /// It is no good, for this reason.
    Rejected(String),
    /// The provider or the browser failed it. The next command takes it up again.
    Broken(String),
    /// This limit is reached.
    Budget(String),
    /// Nothing can go on until the user does something.
    Fault(anyhow::Error),
}

impl From<anyhow::Error> for Setback {
    fn from(error: anyhow::Error) -> Self {
        Self::Fault(error)
    }
}

/// A faulty prompt template. Work has begun, so it is no longer bad input.
impl From<BadInput> for Setback {
    fn from(bad: BadInput) -> Self {
        Self::Fault(anyhow::anyhow!("{bad}"))
    }
}

impl From<LlmError> for Setback {
    fn from(error: LlmError) -> Self {
        match error {
            LlmError::ContextOverflow(_) | LlmError::ContentFilter(_) => Self::Rejected(error.to_string()),
            LlmError::Unavailable(message) => Self::Broken(message),
            LlmError::Fatal(_) => Self::Fault(error.into()),
        }
    }
}

impl From<BrowserError> for Setback {
    fn from(error: BrowserError) -> Self {
        match error {
            BrowserError::Unavailable(_) => Self::Fault(error.into()),
            BrowserError::Infrastructure(message) | BrowserError::Site(message) => Self::Broken(message),
        }
    }
}

/// A model's reply, as it is kept.
#[derive(Debug, Serialize, Deserialize)]
pub struct Said {
    model: String,
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub truncated: bool,
    wire: Option<Value>,
}

impl From<Said> for AssistantMessage {
    fn from(said: Said) -> Self {
        Self { text: said.text, reasoning: String::new(), calls: said.calls, wire: said.wire }
    }
}

pub struct Candidate {
    pub forge: Arc<Forge>,
    pub id: TaskId,
    pub memo: Memo,
    record: Mutex<Record>,
    on_stage: Box<dyn Fn(&str) + Send + Sync>,
}

impl Candidate {
    pub fn new(forge: Arc<Forge>, record: Record, on_stage: impl Fn(&str) + Send + Sync + 'static) -> Self {
        let memo = Memo(forge.folder.work_dir(&record.id).join("steps"));
        Self { forge, id: record.id.clone(), memo, record: Mutex::new(record), on_stage: Box::new(on_stage) }
    }

    pub fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock()
    }

    pub fn update(&self, change: impl FnOnce(&mut Record)) -> anyhow::Result<()> {
        let mut record = self.record();
        change(&mut record);
        self.forge.folder.save(&record)
    }

    pub fn begin(&self, stage: &str) {
        (self.on_stage)(stage);
    }

    /// The model's reply in the step called `name`, which is paid for only once.
    pub async fn ask(&self, name: &str, request: Request<'_>) -> Result<Said, Setback> {
        let mut said: Said = self.memo.once(name, self.call(request)).await?;
        // One model's signatures mean nothing to another.
        said.wire.take_if(|_| said.model != self.forge.model.name());
        Ok(said)
    }

    async fn call(&self, request: Request<'_>) -> Result<Said, Setback> {
        let Forge { model, budget, .. } = &*self.forge;
        let budget = || budget.lock();
        if let Some(limit) = budget().reached() {
            return Err(Setback::Budget(limit));
        }
        let fault = Mutex::new(None);
        let bill = |usage: Usage| {
            let saved = self.update(|record| record.spent += usage);
            if let Err(error) = budget().spend(usage).and(saved) {
                *fault.lock() = Some(error);
            }
        };
        let watch = |event: CallEvent<'_>| {
            if let CallEvent::Billed(usage) = event {
                bill(usage);
            }
        };
        // With one seed for all, every candidate would draft the same task.
        let seed_offset = self.record().number;
        let reply = model.complete(Request { seed_offset, ..request }, &watch).await;
        if let Some(fault) = fault.into_inner() {
            return Err(fault.into());
        }
        let reply = reply?;
        let AssistantMessage { text, calls, wire, .. } = reply.message;
        let said = Said { model: model.name().into(), text, calls, truncated: reply.truncated, wire };
        // It is stored and may be published in a site, so a key that the server echoed must go.
        let json = serde_json::to_string(&said).map_err(anyhow::Error::from)?;
        Ok(serde_json::from_str(&redact_unmistakable(&json)).map_err(anyhow::Error::from)?)
    }
}
