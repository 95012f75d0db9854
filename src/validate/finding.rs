//! What the checks find.

use std::fmt;

use serde::Serialize;

use crate::types::counted;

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
    Difficulty,
    Picture,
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
    Constraint,
    Knowledge,
    Shortcut,
    AnswerOnShow,
    Date,
    Chance,
    Tie,
    TaskCode,
    Seed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub check: Check,
    /// A key of the row, a file of the site with its line if that is known, or a step of the solution.
    pub place: String,
    pub message: String,
}

impl Finding {
    fn is_like(&self, other: &Self) -> bool {
        (self.severity, self.check, &self.place) == (other.severity, other.check, &other.place)
    }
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

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn append(&mut self, others: Self) {
        for Finding { severity, check, place, message } in others.0 {
            self.add(severity, check, &place, message);
        }
    }

    pub fn keep_those_like(&mut self, others: &Self) {
        self.0.retain(|finding| others.0.iter().any(|other| other.is_like(finding)));
    }

    /// One finding for each fault, however many seeds show it.
    pub fn of_seeds(by_seed: Vec<(u64, Self)>) -> Self {
        const LISTED: usize = 8;
        let mut faults: Vec<(Finding, Vec<u64>)> = Vec::new();
        for (seed, findings) in by_seed {
            for finding in findings.0 {
                match faults
                    .iter_mut()
                    .find(|(known, seeds)| known.is_like(&finding) && !seeds.contains(&seed))
                {
                    Some((_, seeds)) => seeds.push(seed),
                    None => faults.push((finding, vec![seed])),
                }
            }
        }
        let worded = faults.into_iter().map(|(finding, seeds)| {
            let others = Vec::from_iter(seeds.iter().skip(1).take(LISTED).map(u64::to_string)).join(", ");
            let also = match seeds.len() - 1 {
                0 => String::new(),
                count @ ..=LISTED => format!(" (also on {}: {others})", counted(count, "more seed")),
                count => format!(" (also on {count} more seeds: {others}, …)"),
            };
            Finding { message: format!("on seed {}, {}{also}", seeds[0], finding.message), ..finding }
        });
        Self(worded.collect())
    }

    pub fn reword(&mut self, reworded: impl Fn(&str) -> String) {
        self.0.iter_mut().for_each(|finding| finding.message = reworded(&finding.message));
    }

    pub fn into_sorted(mut self) -> Vec<Finding> {
        self.0.sort_by_key(|finding| finding.severity);
        self.0
    }
}
