//! The output folder. No other module knows its formats.

mod actions;
mod artifacts;
mod attempt;
mod claim;
mod downloads;
mod earlier;
mod exclusions;
mod export;
mod foreign;
mod history;
mod judge_lock;
mod layout;
mod ledger;
mod membership;
mod read;
mod records;
mod reply_models;
mod resume;
mod run_task;
mod scoring;
mod scratch;
mod sealed;
mod selections;
mod task_list;
mod time_limits;
mod trace_reader;
mod trace_writer;
mod truths;
mod verdicts;
mod write;

pub use actions::{action_history, chosen_on};
pub use attempt::{Attempt, AttemptOutcome};
pub use claim::AttemptClaim;
pub use exclusions::{ExcludedTask, exclusions};
pub use export::{ExportForm, export_online_mind2web};
pub use judge_lock::lock_for_judging;
pub use layout::{folder_name, is_run};
pub use read::*;
pub use records::*;
pub use resume::{
    Measurement, has_result, is_undated, refuse, results, settings_of_first_release, settled_tasks,
};
pub use run_task::RunTask;
pub use scoring::ScoringSettings;
pub use scratch::ScratchAttempt;
pub use sealed::{check_replaceable, write_sealed, write_with_seal_beside};
pub use trace_writer::TraceWriter;
pub use truths::TRUTHS;
pub use verdicts::{PaidReplies, PaidReply, fingerprint};
pub use write::{InvocationDetails, RunWriter, is_running};
