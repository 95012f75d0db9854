//! The yield of an order, and what each task cost.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use super::folder::{CandidateOutcome, CandidateRecord};
use super::roles::{ForgeRole, RoleSpending};
use crate::jobs::{StopReason, clock, spent};
use crate::types::{Usage, counted, printable, shortened};

pub const TRIES_PER_TASK: usize = 3;
const LONGEST_DETAIL: usize = 100;

/// Of all commands that worked on the order.
pub struct ForgeSummary {
    wanted: usize,
    pub(super) settled: Vec<CandidateRecord>,
    pub(super) unfinished: Vec<CandidateRecord>,
    /// What failed each candidate that this command had to postpone.
    pub(super) errors: Vec<String>,
    pub(super) adaptations: Vec<String>,
    pub(super) elapsed: Duration,
    pub stop_reason: Option<StopReason>,
}

impl ForgeSummary {
    pub(super) fn new(wanted: usize, settled: Vec<CandidateRecord>) -> Self {
        let (unfinished, errors, adaptations) = Default::default();
        Self { wanted, settled, unfinished, errors, adaptations, elapsed: Duration::ZERO, stop_reason: None }
    }

    pub fn accepted(&self) -> usize {
        self.settled
            .iter()
            .filter(|record| matches!(record.outcome, Some(CandidateOutcome::Accepted { .. })))
            .count()
    }

    pub fn is_complete(&self) -> bool {
        self.accepted() >= self.wanted
    }

    /// Whether the same command would get no further.
    pub fn is_exhausted(&self) -> bool {
        self.unfinished.is_empty() && self.settled.len() >= self.wanted.saturating_mul(TRIES_PER_TASK)
    }

    fn spent(&self) -> Usage {
        self.settled.iter().chain(&self.unfinished).map(|record| record.spent).sum()
    }

    fn by_role(&self) -> BTreeMap<ForgeRole, RoleSpending> {
        let mut totals = BTreeMap::<_, RoleSpending>::new();
        for (&role, &part) in self.settled.iter().chain(&self.unfinished).flat_map(|record| &record.by_role) {
            *totals.entry(role).or_default() += part;
        }
        totals
    }

    pub(super) fn status(&self) -> String {
        format!("{} rejected, {}", self.settled.len() - self.accepted(), spent(self.spent()))
    }
}

impl fmt::Display for ForgeSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for record in self.settled.iter().chain(&self.unfinished) {
            let prompt = record.prompt.as_deref().unwrap_or_default();
            let (status, detail) = match &record.outcome {
                Some(CandidateOutcome::Accepted { proven: true }) => ("accepted", prompt),
                Some(CandidateOutcome::Accepted { proven: false }) => ("accepted, unproven", prompt),
                Some(CandidateOutcome::Rejected { reason }) => ("rejected", reason.as_str()),
                None => ("unfinished", prompt),
            };
            let detail = shortened(&printable(detail), LONGEST_DETAIL);
            writeln!(f, "{}  {status} ({})  {detail}", record.id, spent(record.spent))?;
            for (role, part) in &record.by_role {
                writeln!(f, "  {:<10}{part}", role.name())?;
            }
        }
        let (accepted, total) = (self.accepted(), self.spent());
        write!(f, "\nForged {accepted} of {}", counted(self.wanted, "task"))?;
        if !self.settled.is_empty() {
            let share = 100.0 * accepted as f64 / self.settled.len() as f64;
            write!(
                f,
                "\n  Yield         {accepted} of {} ({share:.1}%)",
                counted(self.settled.len(), "candidate")
            )?;
        }
        write!(f, "\n  Spent         {}", spent(total))?;
        for (role, part) in self.by_role() {
            write!(f, "\n    {:<12}{part}", role.name())?;
        }
        if let Some(tokens) = total.total_tokens().checked_div(accepted as u64) {
            let cost = total.cost.map(|cost| cost / accepted as f64);
            let each = Usage { prompt_tokens: tokens, cost, ..Usage::default() };
            write!(f, "\n  Each task     {}, rejections included", spent(each))?;
        }
        write!(f, "\n  This command  {}", clock(self.elapsed))?;
        for adaptation in &self.adaptations {
            write!(f, "\n  Adapted       {}", printable(adaptation))?;
        }
        if let Some(last) = self.errors.last() {
            write!(f, "\n  Postponed     {}; the last: {}", self.errors.len(), printable(last))?;
        }
        match &self.stop_reason {
            Some(StopReason::Budget(limit)) => write!(f, "\n  Stopped       {limit}"),
            _ => Ok(()),
        }
    }
}
