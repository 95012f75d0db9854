//! What an attempt scores.
//!
//! The [`Scorer`] turns a task and an attempt's stored [`Evidence`] into a verdict: by the task's own `check`,
//! by `rules` where they are certain, and else by one of the `judges`.
//! [`Scoring::status`] then reads an attempt's status from what is stored,
//! and [`Accuracy`] adds statuses up. Those two call no model and write nothing.

mod accuracy;
mod check;
mod comparable;
mod evidence;
mod judges;
mod operation_code;
mod rules;
mod scorer;
mod status;

pub use accuracy::{Accuracy, Counts, MeanReward, mean_over_tasks};
pub use comparable::ScoringInUse;
pub use evidence::Evidence;
pub use judges::JudgeModel;
pub use rules::{decide_answer, decide_result, is_plainly_solved};
pub use scorer::{NoScore, Scorer};
pub use status::{AttemptStatus, ErrorPolicy, Scoring, valid_verdicts};
