//! The output folder. No other module knows its formats.

mod attempt;
mod claim;
mod export;
mod files;
mod judge_lock;
mod layout;
mod ledger;
mod locks;
mod membership;
mod python_harness;
mod read;
mod records;
mod resume;
mod scrub;
mod task_list;
mod trace_reader;
mod trace_writer;
mod truths;
mod verdicts;
mod webvoyager;
mod write;

pub use attempt::{Attempt, Outcome};
pub use claim::Claim;
pub use export::export_online_mind2web;
pub use files::{read_json, write_json, write_whole};
pub use judge_lock::JudgeLock;
use layout::folder_name;
pub use ledger::Totals;
pub use read::*;
pub use records::*;
pub use resume::Measurement;
pub use trace_writer::TraceWriter;
pub use truths::TRUTHS;
pub use verdicts::{PaidReplies, PaidReply, fingerprint};
pub use write::{Circumstances, RunWriter};
