//! The way in which every other module calls a model: each try is billed, and a failure is sorted by its cause.

use std::sync::OnceLock;

use super::{CallEvent, LlmError, Model, Reply, Request};
use crate::types::{ErrorCause, Fault, FinishReason, Usage};

/// Keeps the account of a caller's model calls.
pub trait Meter: Sync {
    /// Counts a try that was paid for, whether or not its reply was of use. An error is fatal, since the command
    /// would otherwise spend with no limit or no record.
    fn bill(&self, usage: Usage) -> anyhow::Result<()>;

    /// Hears all else that happens during the call.
    fn watch(&self, _event: CallEvent<'_>) {}
}

impl Model {
    pub async fn ask(&self, request: Request<'_>, meter: &dyn Meter) -> Result<Reply, Fault> {
        let mut unbilled = OnceLock::new();
        let watch = |event: CallEvent<'_>| match event {
            CallEvent::Billed(usage) => drop(meter.bill(usage).map_err(|error| unbilled.set(error))),
            other => meter.watch(other),
        };
        let reply = self.complete(request, &watch).await;
        match unbilled.take() {
            Some(error) => Err(Fault::Fatal(error)),
            None => reply.map_err(whose_fault),
        }
    }
}

fn whose_fault(error: LlmError) -> Fault {
    let message = error.to_string();
    match error {
        LlmError::ContextOverflow(_) => Fault::Limit { reason: FinishReason::ContextOverflow, message },
        LlmError::ContentFilter(_) => Fault::Limit { reason: FinishReason::ContentFilter, message },
        LlmError::Unavailable(_) => Fault::infrastructure(ErrorCause::Provider, message),
        LlmError::Fatal(_) => Fault::fatal(message),
    }
}
