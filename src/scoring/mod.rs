//! What an attempt scores.
//!
//! The [`Scorer`] turns a task and an attempt's stored [`Evidence`] into a verdict: by the task's own `check`,
//! by `rules` where they are certain, and else by one of the `judges`.
//! [`Scoring::status`] then reads an attempt's status from what is stored,
//! and [`Accuracy`] adds statuses up. [`Failure`] says how a wrong attempt failed, and [`Corrections`] what was done
//! to a run afterwards. None of these four calls a model or writes anything.

mod accuracy;
mod check;
mod comparable;
mod corrections;
mod evidence;
mod failure;
mod judges;
mod misread;
mod near_miss;
mod operation_code;
mod rules;
mod same_answer;
mod scorer;
mod status;

pub use accuracy::{Accuracy, Counts, MeanReward, mean_over_tasks};
pub use comparable::ScoringInUse;
pub use corrections::{BestOf, Corrections};
pub use evidence::Evidence;
pub use failure::Failure;
pub use judges::JudgeModel;
pub use misread::misread_points;
pub use rules::{decide_answer, is_plainly_solved, status_by_rules, verdict_by_rules};
pub use same_answer::is_same_answer;
pub use scorer::{NoScore, Scorer};
pub use status::{AttemptStatus, ErrorPolicy, Scoring, valid_verdicts};
