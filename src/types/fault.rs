//! Whose fault a failure is. Only the model's own may make an attempt wrong.

use super::{BadInput, ErrorCause, FinishReason};

/// Why work with a model or a browser ended early. `llm` and `browser` each sort their errors into it once, so
/// agents, judges and `forge` just write `?`. What is not recognised is never a `Limit`.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The model met a limit that is part of what is measured, or the task's end. An attempt that ends so
    /// has a result.
    #[error("{message}")]
    Limit { reason: FinishReason, message: String },
    /// The provider, browser, site or command failed. This attempt is not scored, and the others continue.
    #[error("{message}")]
    Infrastructure { cause: ErrorCause, message: String },
    /// Nothing can succeed until the user does something, so the command stops.
    #[error(transparent)]
    Fatal(#[from] anyhow::Error),
}

impl Fault {
    pub fn infrastructure(cause: ErrorCause, message: impl Into<String>) -> Self {
        Self::Infrastructure { cause, message: message.into() }
    }

    pub fn fatal(message: impl Into<String>) -> Self {
        Self::Fatal(anyhow::Error::msg(message.into()))
    }
}

/// A faulty prompt template fails every call alike. Work has begun by then, so the exit code is not bad input's.
impl From<BadInput> for Fault {
    fn from(bad: BadInput) -> Self {
        Self::fatal(bad.to_string())
    }
}
