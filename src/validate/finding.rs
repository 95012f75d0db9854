//! What the checks find.

use std::fmt;

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The task cannot be solved, or can be cheated.
    Error,
    /// A blemish.
    Warning,
    /// A reason why the task is unproven.
    Note,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Row,
    Level,
    StartPage,
    Page,
    Link,
    Asset,
    Script,
    OutsideHost,
    CodeInFile,
    CodeOnShow,
    Solution,
    Replay,
    Decisive,
    TaskCode,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub check: Check,
    /// A key of the row, a file of the site with its line if that is known, or a step of the solution.
    pub place: String,
    pub message: String,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = match self.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        };
        write!(f, "{severity}: {}: {}", self.place, self.message)
    }
}

/// The place of a finding about the solution as a whole.
pub const SOLUTION: &str = "solution";

pub fn step_name(number: usize) -> String {
    format!("step {number}")
}

#[derive(Default)]
pub struct Findings(Vec<Finding>);

impl Findings {
    pub fn error(&mut self, check: Check, place: &str, message: impl Into<String>) {
        self.add(Severity::Error, check, place, message.into());
    }

    pub fn warning(&mut self, check: Check, place: &str, message: impl Into<String>) {
        self.add(Severity::Warning, check, place, message.into());
    }

    pub fn note(&mut self, check: Check, place: &str, message: impl Into<String>) {
        self.add(Severity::Note, check, place, message.into());
    }

    fn add(&mut self, severity: Severity, check: Check, place: &str, message: String) {
        // A dead link in a site's header is one fault, however many pages have it.
        let is_about_target = matches!(check, Check::Link | Check::Asset | Check::OutsideHost);
        let repeats = |known: &Finding| known.message == message && (is_about_target || known.place == place);
        if !self.0.iter().any(repeats) {
            self.0.push(Finding { severity, check, place: place.into(), message });
        }
    }

    pub fn reword(&mut self, reworded: impl Fn(&str) -> String) {
        self.0.iter_mut().for_each(|finding| finding.message = reworded(&finding.message));
    }

    pub fn into_sorted(mut self) -> Vec<Finding> {
        self.0.sort_by_key(|finding| finding.severity);
        self.0
    }
}
