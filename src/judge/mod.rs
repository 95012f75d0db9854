//! Scores a run: a [`JudgePass`] gets and stores the verdicts that are due, and `summary` and `csv` show them.
//! Before that, a [`CorrectionRequest`] stores a reader's labels and exclusions.

mod correct;
mod csv;
mod labels;
mod pass;
mod summary;

pub use correct::CorrectionRequest;
pub use csv::{has_our_header, to_csv};
pub use pass::{JudgePass, PassOutcome};
pub use summary::JudgeSummary;
