//! One try at a task: its record, and its calls to the model.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Forge;
use super::folder::CandidateRecord;
use super::memo::StepCache;
use crate::config::redact_unmistakable;
use crate::jobs::StopReason;
use crate::llm::{Meter, Request};
use crate::types::{AssistantMessage, Fault, TaskId, ToolCall, Usage};

/// Why a candidate did not reach the end of the pipeline.
#[derive(Debug)]
pub enum CandidateError {
    /// It is no good, for this reason.
    Rejected(String),
    /// The provider or the browser failed. The next command resumes the candidate.
    Infrastructure(String),
    /// No candidate can continue.
    Stop(StopReason),
}

impl<E: Into<Fault>> From<E> for CandidateError {
    fn from(error: E) -> Self {
        match error.into() {
            Fault::Limit { message, .. } => Self::Rejected(message),
            Fault::Infrastructure { message, .. } => Self::Infrastructure(message),
            Fault::Fatal(error) => Self::Stop(StopReason::Fatal(error)),
        }
    }
}

/// A model's reply, as it is kept.
#[derive(Debug, Serialize, Deserialize)]
pub struct StoredReply {
    model: String,
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub truncated: bool,
    wire: Option<Value>,
}

impl From<StoredReply> for AssistantMessage {
    fn from(said: StoredReply) -> Self {
        Self { text: said.text, reasoning: String::new(), calls: said.calls, wire: said.wire }
    }
}

pub struct Candidate {
    pub forge: Arc<Forge>,
    pub id: TaskId,
    pub memo: StepCache,
    pub record: Mutex<CandidateRecord>,
    on_stage: Box<dyn Fn(&str) + Send + Sync>,
}

impl Candidate {
    pub fn new(
        forge: Arc<Forge>,
        record: CandidateRecord,
        on_stage: impl Fn(&str) + Send + Sync + 'static,
    ) -> Self {
        let memo = StepCache(forge.folder.work_dir(&record.id).join("steps"));
        Self { forge, id: record.id.clone(), memo, record: Mutex::new(record), on_stage: Box::new(on_stage) }
    }

    pub fn update(&self, change: impl FnOnce(&mut CandidateRecord)) -> anyhow::Result<()> {
        let mut record = self.record.lock();
        change(&mut record);
        self.forge.folder.save(&record)
    }

    pub fn begin(&self, stage: &str) {
        (self.on_stage)(stage);
    }

    /// The model's reply in the step called `name`, which is paid for only once.
    pub async fn ask(&self, name: &str, request: Request<'_>) -> Result<StoredReply, CandidateError> {
        let mut said: StoredReply = self.memo.once(name, self.call(request)).await?;
        // One model's signatures mean nothing to another.
        said.wire.take_if(|_| said.model != self.forge.model.name());
        Ok(said)
    }

    async fn call(&self, request: Request<'_>) -> Result<StoredReply, CandidateError> {
        let Forge { model, budget, .. } = &*self.forge;
        if let Some(limit) = budget.lock().reached() {
            return Err(CandidateError::Stop(StopReason::Budget(limit)));
        }
        // With one seed for all, every candidate would draft the same task.
        let seed_offset = self.record.lock().number;
        let reply = model.ask(Request { seed_offset, ..request }, self).await?;
        let AssistantMessage { text, calls, wire, .. } = reply.message;
        let said = StoredReply { model: model.name().into(), text, calls, truncated: reply.truncated, wire };
        // It is stored and may be published in a site, so a key that the server echoed must go.
        let json = serde_json::to_string(&said).map_err(anyhow::Error::from)?;
        Ok(serde_json::from_str(&redact_unmistakable(&json)).map_err(anyhow::Error::from)?)
    }
}

impl Meter for Candidate {
    fn bill(&self, usage: Usage) -> anyhow::Result<()> {
        let saved = self.update(|record| record.spent += usage);
        self.forge.budget.lock().spend(usage).and(saved)
    }
}
