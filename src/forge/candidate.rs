//! One try at a task: its record, and its calls to the models.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Forge;
use super::folder::CandidateRecord;
use super::memo::StepCache;
use super::roles::{ForgeRole, RoleSpending};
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

/// Clones share the record.
#[derive(Clone)]
pub struct Candidate {
    pub forge: Arc<Forge>,
    pub id: TaskId,
    pub memo: StepCache,
    pub record: Arc<Mutex<CandidateRecord>>,
    on_stage: Arc<dyn Fn(&str) + Send + Sync>,
}

impl Candidate {
    pub fn new(
        forge: Arc<Forge>,
        record: CandidateRecord,
        on_stage: impl Fn(&str) + Send + Sync + 'static,
    ) -> Self {
        let memo = StepCache(forge.folder.work_dir(&record.id).join("steps"));
        Self {
            forge,
            id: record.id.clone(),
            memo,
            record: Arc::new(Mutex::new(record)),
            on_stage: Arc::new(on_stage),
        }
    }

    pub fn update(&self, change: impl FnOnce(&mut CandidateRecord)) -> anyhow::Result<()> {
        let mut record = self.record.lock();
        change(&mut record);
        self.forge.folder.save(&record)
    }

    pub fn begin(&self, stage: &str) {
        (self.on_stage)(stage);
    }

    /// The reply of the role's model in the step called `name`, which is paid for only once.
    pub async fn ask(
        &self,
        role: ForgeRole,
        name: &str,
        request: Request<'_>,
    ) -> Result<StoredReply, CandidateError> {
        let mut said: StoredReply = self.memo.once(name, self.call(role, request)).await?;
        // One model's signatures mean nothing to another.
        said.wire.take_if(|_| said.model != self.forge.models.of(role).name());
        Ok(said)
    }

    /// Comes before every call.
    pub fn check_budget(&self) -> Result<(), CandidateError> {
        let limit = self.forge.budget.lock().reached();
        limit.map_or(Ok(()), |limit| Err(CandidateError::Stop(StopReason::Budget(limit))))
    }

    /// Counts one call that was paid for.
    pub fn bill(&self, role: ForgeRole, usage: Usage) -> anyhow::Result<()> {
        let saved = self.update(|record| {
            record.spent += usage;
            *record.by_role.entry(role).or_default() += RoleSpending { calls: 1, usage };
        });
        self.forge.budget.lock().spend(usage).and(saved)
    }

    async fn call(&self, role: ForgeRole, request: Request<'_>) -> Result<StoredReply, CandidateError> {
        self.check_budget()?;
        let model = self.forge.models.of(role);
        // With one seed for all, every candidate would draft the same task.
        let seed_offset = self.record.lock().number;
        let reply = model.ask(Request { seed_offset, ..request }, &RoleMeter(self, role)).await?;
        let AssistantMessage { text, calls, wire, .. } = reply.message;
        let said = StoredReply { model: model.name().into(), text, calls, truncated: reply.truncated, wire };
        // It is stored and may be published in a site, so a key that the server echoed must go.
        let json = serde_json::to_string(&said).map_err(anyhow::Error::from)?;
        Ok(serde_json::from_str(&redact_unmistakable(&json)).map_err(anyhow::Error::from)?)
    }
}

struct RoleMeter<'a>(&'a Candidate, ForgeRole);

impl Meter for RoleMeter<'_> {
    fn bill(&self, usage: Usage) -> anyhow::Result<()> {
        self.0.bill(self.1, usage)
    }
}
