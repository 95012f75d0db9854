//! What can go wrong, as callers see it and as this module does.

/// A failure that is not the agent's. An action that merely did not work is an [`Acted`](super::Acted).
#[derive(Debug, Clone, thiserror::Error)]
pub enum BrowserError {
    /// There is no browser, or it does not start. It says how to install one.
    #[error("{0}")]
    Unavailable(String),
    /// The browser or the tab crashed, or the page hangs. A new session may do better.
    #[error("{0}")]
    Broken(String),
    /// The start page cannot be reached, or answers with an error.
    #[error("{0}")]
    Site(String),
}

#[derive(Debug, Clone, thiserror::Error)]
pub(super) enum Failure {
    /// The page does not allow it. The words are for the model, and name the next step.
    #[error("{0}")]
    Refused(String),
    /// The document, frame or tab went away under the call.
    #[error("the page kept changing under the browser ({0})")]
    Lost(String),
    #[error("{0}")]
    Broken(String),
}

pub(super) type Outcome<T> = Result<T, Failure>;

impl From<Failure> for BrowserError {
    fn from(failure: Failure) -> Self {
        Self::Broken(failure.to_string())
    }
}

pub(super) fn refuse<T>(why: impl Into<String>) -> Outcome<T> {
    Err(Failure::Refused(why.into()))
}

/// For a call whose subject may rightly be gone, as after a click that leaves the page.
pub(super) fn unless_gone<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(Failure::Refused(_) | Failure::Lost(_)) => Ok(None),
        Err(broken) => Err(broken),
    }
}
