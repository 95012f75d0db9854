//! Whose fault a browser's failure is: never the agent's.

use super::BrowserError;
use crate::types::{ErrorCause, Fault};

impl From<BrowserError> for Fault {
    fn from(error: BrowserError) -> Self {
        match error {
            BrowserError::Unavailable(message) => Self::fatal(message),
            BrowserError::Infrastructure(message) => {
                Self::Infrastructure { cause: ErrorCause::Browser, message }
            }
            BrowserError::Site(message) => Self::Infrastructure { cause: ErrorCause::Site, message },
        }
    }
}
