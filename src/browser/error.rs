//! What can go wrong, as callers see it and as this module does.

/// How Chromium says that the subject of a call is no longer there.
const WORDS_FOR_GONE: [&str; 16] = [
    "Cannot find context",
    "Cannot find default execution context",
    "Could not find node",
    "Could not find object",
    "Execution context was destroyed",
    "Inspected target navigated or closed",
    "No entry with passed id",
    "No frame",
    "No node",
    "No target",
    "Node with given id does not belong",
    "Not attached to an active page",
    "Promise was collected",
    "Session with given id not found",
    "Target closed",
    "uniqueContextId not found",
];

/// A failure that is not the agent's. An action that merely did not work is an [`Acted`](super::Acted).
#[derive(Debug, Clone, thiserror::Error)]
pub enum BrowserError {
    /// There is no browser, or it cannot run on this machine. It says what to do about that.
    #[error("{0}")]
    Unavailable(String),
    /// The browser, the tab or our own script in it failed, or the page hangs. A new session may do better.
    #[error("{0}")]
    Infrastructure(String),
    /// The start page, a file of the site, or a script or style sheet from an outside host was not delivered.
    #[error("{0}")]
    Site(String),
}

/// Only `Refused` and `Lost` may reach the model and cost it a turn.
#[derive(Debug, Clone, thiserror::Error)]
pub(super) enum SessionError {
    /// The page does not allow it. The words are for the model, and name the next step.
    #[error("{0}")]
    Refused(String),
    /// The document, frame or tab went away under the call.
    #[error("the page kept changing under the browser ({0})")]
    Lost(String),
    /// Our script threw, or Chromium refused a call for a reason that we do not know. A call that only reads may
    /// be made again. An action may not, since part of it may have been done.
    #[error("webforge failed in the page, which is a bug to report if it happens again: {0}")]
    Unexpected(String),
    #[error("{0}")]
    Infrastructure(String),
    #[error("{0}")]
    Site(String),
}

pub(super) type SessionResult<T> = Result<T, SessionError>;

impl SessionError {
    /// Sorts an error with which Chromium answered a call.
    pub fn of_protocol(message: String) -> Self {
        let is_gone = WORDS_FOR_GONE.iter().any(|words| message.contains(words));
        if is_gone { Self::Lost(message) } else { Self::Unexpected(message) }
    }
}

impl From<SessionError> for BrowserError {
    fn from(failure: SessionError) -> Self {
        match failure {
            SessionError::Site(message) => Self::Site(message),
            other => Self::Infrastructure(other.to_string()),
        }
    }
}

pub(super) fn refuse<T>(why: impl Into<String>) -> SessionResult<T> {
    Err(SessionError::Refused(why.into()))
}

/// For a call whose subject may rightly be gone, as after a click that leaves the page.
pub(super) fn unless_gone<T>(outcome: SessionResult<T>) -> SessionResult<Option<T>> {
    match outcome {
        Ok(value) => Ok(Some(value)),
        Err(SessionError::Refused(_) | SessionError::Lost(_)) => Ok(None),
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_protocol_error_is_forgiven_only_if_its_subject_is_gone() {
        let passes =
            |message: &str| unless_gone::<()>(Err(SessionError::of_protocol(message.into()))).is_ok();
        assert!(passes("Execution context was destroyed."));
        assert!(!passes("Internal error"));
    }
}
