//! Scores a run: a [`JudgePass`] gets and stores the verdicts that are due, and `summary` and `csv` show them.

mod csv;
mod pass;
mod summary;

pub use csv::{has_our_header, to_csv};
pub use pass::{JudgePass, PassOutcome};
pub use summary::JudgeSummary;
