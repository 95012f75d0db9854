//! Whose doing a failure is. Only the agent's own may make an attempt wrong, and this is where that is decided.

use crate::browser::BrowserError;
use crate::llm::LlmError;
use crate::types::{BadInput, ErrorCause, FinishReason, Tally};

/// Why an agent could not go on.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Stop {
    /// It met a limit that is part of what is measured. The attempt has a result.
    #[error("{message}")]
    Limit { reason: FinishReason, message: String },
    /// Something other than the agent failed. The attempt is not scored, and the run goes on.
    #[error("{message}")]
    Broken { cause: ErrorCause, message: String },
    /// No attempt can succeed until the user does something. The run stops.
    #[error("{0}")]
    Fatal(String),
}

impl Stop {
    /// A limit is the agent's doing only once its model has written something. Until then all that was sent is
    /// the task, the start page and our own prompt.
    pub fn in_light_of(self, tally: &Tally) -> Self {
        let has_written = tally.by_role.iter().any(|role| role.calls > 0 || role.usage.completion_tokens > 0);
        match self {
            Self::Limit { reason, message } if !has_written => {
                let remedy = match reason {
                    FinishReason::ContextOverflow => {
                        "Raise the server's context length, or use another model"
                    }
                    _ => "Check the provider's filter settings",
                };
                let message = format!("before the agent could act, {message}. {remedy}.");
                Self::Broken { cause: ErrorCause::Provider, message }
            }
            other => other,
        }
    }
}

impl From<LlmError> for Stop {
    fn from(error: LlmError) -> Self {
        let message = error.to_string();
        match error {
            LlmError::ContextOverflow(_) => Self::Limit { reason: FinishReason::ContextOverflow, message },
            LlmError::ContentFilter(_) => Self::Limit { reason: FinishReason::ContentFilter, message },
            LlmError::Unavailable(_) => Self::Broken { cause: ErrorCause::Provider, message },
            LlmError::Fatal(_) => Self::Fatal(message),
        }
    }
}

impl From<BrowserError> for Stop {
    fn from(error: BrowserError) -> Self {
        match error {
            BrowserError::Unavailable(message) => Self::Fatal(message),
            BrowserError::Infrastructure(message) => Self::Broken { cause: ErrorCause::Browser, message },
            BrowserError::Site(message) => Self::Broken { cause: ErrorCause::Site, message },
        }
    }
}

/// A faulty prompt template fails every attempt alike.
impl From<BadInput> for Stop {
    fn from(bad: BadInput) -> Self {
        Self::Fatal(bad.to_string())
    }
}
