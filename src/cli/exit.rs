use std::io::Write;
use std::process::ExitCode;

use super::logging::presentable;
use crate::jobs::Signal;
use crate::types::BadInput;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// Whatever the agent scored.
    Done = 0,
    Fault = 1,
    /// Nothing was started.
    BadInput = 2,
    /// The same command again resumes.
    Incomplete = 3,
    /// A condition that was set for `report` does not hold.
    GateFailed = 4,
    Interrupted = 130,
    Terminated = 143,
}

impl Exit {
    /// Prints the error that ended a command.
    pub fn report(error: &anyhow::Error) -> Self {
        let _ = writeln!(std::io::stderr(), "error: {}", presentable(&format!("{error:#}")));
        if error.is::<BadInput>() { Self::BadInput } else { Self::Fault }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

impl From<Signal> for Exit {
    fn from(signal: Signal) -> Self {
        match signal {
            Signal::Interrupt => Self::Interrupted,
            Signal::Terminate => Self::Terminated,
        }
    }
}
